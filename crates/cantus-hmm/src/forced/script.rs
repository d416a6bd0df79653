//! What is sung, and the models that spell it. All weights are natural logs.

/// A word as the units that may spell it.
#[derive(Debug, Clone, PartialEq)]
pub struct ScriptWord {
    /// The alternatives, each a sequence of indexes into the units.
    pub pronunciations: Vec<Vec<usize>>,
    /// Whether it may be left out, together with its optional neighbours in the line.
    pub optional: bool,
}

impl ScriptWord {
    /// A word that must be sung.
    pub fn new(pronunciations: Vec<Vec<usize>>) -> Self {
        Self { pronunciations, optional: false }
    }
}

/// A line of words.
#[derive(Debug, Clone, PartialEq)]
pub struct ScriptLine {
    /// The words, in order.
    pub words: Vec<ScriptWord>,
    /// The weight of leaving the whole line out, if that is allowed. It needs a filler between lines.
    pub skip: Option<f32>,
}

/// The lines of a recording, in order.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Script {
    /// The lines.
    pub lines: Vec<ScriptLine>,
}

/// A unit that may fill the time between words.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Filler {
    /// The index of the unit.
    pub unit: usize,
    /// The weight of entering it.
    pub entry: f32,
    /// An extra weight for each frame that it stays.
    pub per_frame: f32,
}

impl Filler {
    /// A filler with no extra weights.
    pub fn free(unit: usize) -> Self {
        Self { unit, entry: 0.0, per_frame: 0.0 }
    }
}

/// What may come between the words of a script (Mesaros, 2012, figure 4.3).
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Grammar {
    /// Optional between the words of a line, in any order.
    pub between_words: Vec<Filler>,
    /// Optional before, between and after lines, in any order.
    pub between_lines: Vec<Filler>,
    /// The blank of a CTC model: optional between the units of a word, and required between equal ones.
    pub blank: Option<usize>,
    /// Whether the first word must begin in the first frame.
    pub starts_at_once: bool,
}
