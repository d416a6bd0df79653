//! Reads the words off a path.

use std::ops::Range;

use super::graph::{Graph, Origin};

/// A state for each frame.
#[derive(Debug, Clone, PartialEq)]
pub struct Path {
    /// The states.
    pub states: Vec<usize>,
    /// The sum of the frame scores and the arcs' weights.
    pub score: f64,
}

/// The frames of one unit of a word.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnitSpan {
    /// The index of the unit.
    pub unit: usize,
    /// Its frames.
    pub frames: Range<usize>,
}

/// The frames of a word, and the units that it was sung with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WordSpan {
    /// Its frames.
    pub frames: Range<usize>,
    /// Its units, in order.
    pub units: Vec<UnitSpan>,
}

impl WordSpan {
    /// A word that begins at `frame` and has no units yet.
    pub(super) fn starting_at(frame: usize) -> Self {
        Self { frames: frame..frame, units: Vec::new() }
    }

    /// Extends the word to the frame `end` with one more unit. A blank only lengthens the unit before it.
    pub(super) fn push(&mut self, origin: &Origin, end: usize) {
        match self.units.last_mut() {
            Some(before) if origin.is_blank => before.frames.end = end,
            _ => self.units.push(UnitSpan { unit: origin.unit, frames: self.frames.end..end }),
        }
        self.frames.end = end;
    }

    /// The same word, `frames` later.
    pub fn delayed(mut self, frames: usize) -> Self {
        let of_units = self.units.iter_mut().map(|unit| &mut unit.frames);
        for range in of_units.chain([&mut self.frames]) {
            *range = range.start + frames..range.end + frames;
        }
        self
    }
}

impl Graph {
    /// Each word that a path sings, with its number in the script, in the order of time. After a
    /// [detour](crate::Detours) a word may come more than once.
    pub fn sung_words(&self, path: &Path) -> Vec<(usize, WordSpan)> {
        let mut words = Vec::new();
        let mut previous_word = None;
        let mut frame = 0;
        for run in path.states.chunk_by(|&first, &second| self.origins.get(first) == self.origins.get(second))
        {
            let origin = self.origins.get(run[0]);
            let word = origin.and_then(|origin| origin.word);
            if let (Some(origin), Some(number)) = (origin, word) {
                if word != previous_word {
                    words.push((number, WordSpan::starting_at(frame)));
                }
                if let Some((_, span)) = words.last_mut() {
                    span.push(origin, frame + run.len());
                }
            }
            previous_word = word;
            frame += run.len();
        }
        words
    }

    /// Where each word of the script lies on a path through this graph; `None` for words left out.
    pub fn word_spans(&self, path: &Path) -> Vec<Option<WordSpan>> {
        let mut spans = vec![None; self.word_states.len()];
        for (word, span) in self.sung_words(path) {
            spans[word] = Some(span);
        }
        spans
    }
}
