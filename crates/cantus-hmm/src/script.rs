//! What is sung, and the models that spell it. All weights are natural logs.

use serde::{Deserialize, Serialize};

/// One state of a unit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// The column of the frame scores that it uses. States that share one are tied.
    pub column: usize,
    /// The weight of staying for another frame.
    pub stay: f32,
    /// The weight of moving on.
    pub leave: f32,
    /// The extra weight of passing over it, if that is allowed. A unit's first state is never passed over.
    pub skip: Option<f32>,
}

impl State {
    /// A state that stays for another frame with the given probability.
    pub fn new(column: usize, stay_probability: f32) -> Self {
        Self { column, stay: stay_probability.ln(), leave: (-stay_probability).ln_1p(), skip: None }
    }
}

/// The model of a phone or a pause: states passed from left to right.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// The states, in order.
    pub states: Vec<State>,
    /// Whether the first and last states are also joined in both directions, as in HTK's silence.
    pub connected: bool,
}

impl Unit {
    /// One state that stays and leaves at no cost.
    pub fn free(column: usize) -> Self {
        Self { states: vec![State { column, stay: 0.0, leave: 0.0, skip: None }], connected: false }
    }

    /// A left-to-right unit whose states all stay with the same probability.
    pub fn chain(columns: impl IntoIterator<Item = usize>, stay_probability: f32) -> Self {
        Self {
            states: columns.into_iter().map(|column| State::new(column, stay_probability)).collect(),
            connected: false,
        }
    }
}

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
