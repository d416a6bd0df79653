//! Recognition: a beam search over a tree of pronunciations, with a copy of the tree for each state of the
//! language model (Ney and Ortmanns, 2000).

mod lattice;
mod search;
mod tree;

pub use self::lattice::{Arc, Hypothesis, Lattice, RecognisedWord};
pub use self::tree::{Entry, LexiconTree};

/// What a decoder needs of a language model. Scores are natural logs.
pub trait LanguageModel {
    /// The state before the first word.
    fn start(&self) -> u32;
    /// A word's score in a state, and the state after it. Paths in the same state are merged.
    fn advance(&self, state: u32, word: u32) -> (f32, u32);
    /// A word's score without a history, which guides pruning until the word is complete.
    fn look_ahead(&self, word: u32) -> f32;
}

/// The settings of a beam search, in natural logs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Beam {
    /// The factor on the language model's scores.
    pub grammar_scale: f32,
    /// The cost of each word.
    pub insertion_penalty: f32,
    /// Paths further than this below the best are dropped.
    pub width: f32,
    /// The most units that are active in a frame.
    pub most_active: usize,
    /// The most histories that may begin a word in a frame.
    pub most_histories: usize,
}

impl Default for Beam {
    fn default() -> Self {
        Self {
            grammar_scale: 1.0,
            insertion_penalty: 0.0,
            width: 16.0,
            most_active: 2500,
            most_histories: 24,
        }
    }
}
