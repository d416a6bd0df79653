//! What is sung, and what may come between. All weights are natural logs.

use std::ops::Range;

use crate::Unit;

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

    /// The units of its first pronunciation.
    pub fn units(&self) -> &[usize] {
        self.pronunciations.first().map_or(&[], Vec::as_slice)
    }

    /// The fewest frames in which it can be sung.
    fn least_frames(&self, units: &[Unit], grammar: &Grammar) -> usize {
        let frames_of = |pronunciation: &Vec<usize>| {
            let states =
                pronunciation.iter().filter_map(|&unit| units.get(unit)).flat_map(|unit| &unit.states);
            let mut frames = states.filter(|state| state.skip.is_none()).count();
            if grammar.blank.is_some() {
                frames += pronunciation.array_windows().filter(|[first, second]| first == second).count();
            }
            frames
        };
        self.pronunciations.iter().map(frames_of).min().unwrap_or(0)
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

impl ScriptLine {
    /// The number of units in the words that are not optional.
    pub fn required_units(&self) -> usize {
        self.required_words().map(|word| word.units().len()).sum()
    }

    fn required_words(&self) -> impl Iterator<Item = &ScriptWord> {
        self.words.iter().filter(|word| !word.optional)
    }

    /// The fewest frames in which the words that are not optional can be sung.
    pub fn least_frames(&self, units: &[Unit], grammar: &Grammar) -> usize {
        if self.required_words().next().is_none() {
            // Passing over a line takes a frame on each side of it.
            return 2;
        }
        self.required_words().map(|word| word.least_frames(units, grammar)).sum()
    }

    /// The same line, with nothing that may be left out.
    pub fn mandatory(mut self) -> Self {
        self.skip = None;
        for word in &mut self.words {
            word.optional = false;
        }
        self
    }

    /// The line read backwards, unit by unit.
    pub fn reversed(mut self) -> Self {
        self.words.reverse();
        for units in self.words.iter_mut().flat_map(|word| &mut word.pronunciations) {
            units.reverse();
        }
        self
    }
}

/// The lines of a recording, in order. Its words are numbered from 0 through all lines.
#[derive(Debug, Clone, PartialEq, Default)]
#[doc(alias = "transcript")]
pub struct Script {
    /// The lines.
    pub lines: Vec<ScriptLine>,
}

impl Script {
    /// The words of all lines.
    pub fn words(&self) -> impl Iterator<Item = &ScriptWord> {
        self.lines.iter().flat_map(|line| &line.words)
    }

    /// The numbers of each line's words.
    pub fn line_words(&self) -> Vec<Range<usize>> {
        let mut ranges = Vec::with_capacity(self.lines.len());
        let mut first = 0;
        for line in &self.lines {
            ranges.push(first..first + line.words.len());
            first += line.words.len();
        }
        ranges
    }

    /// The fewest frames in which every line can be sung.
    pub fn least_frames(&self, units: &[Unit], grammar: &Grammar) -> usize {
        self.lines.iter().map(|line| line.least_frames(units, grammar)).sum()
    }

    /// The script read backwards. It has the same sounds, lengths and repeats, so it shows what wrong words score.
    pub fn reversed(&self) -> Self {
        Self { lines: self.lines.iter().rev().cloned().map(ScriptLine::reversed).collect() }
    }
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
}
