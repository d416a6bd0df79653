//! N-grams as the nodes of a trie.
//!
//! A model numbers its n-grams, shortest first, and unigram `i` is word `i`. An n-gram's *history* is the n-gram without
//! its last word, and its *suffix* is the n-gram without its first, to which it backs off.

/// The longest n-grams that are estimated or read.
pub const MAX_ORDER: usize = 5;
/// The number of the empty history. It is past the end of every list of n-grams, so `get` gives `None` for it.
pub const ROOT: u32 = u32::MAX;
/// The base-10 logarithm that stands for a probability of zero, as in other toolkits.
pub const LOG10_ZERO: f32 = -99.0;
/// A file with a logarithm this far from zero is damaged. The bound keeps all sums finite.
pub const MAX_ABS_LOG10: f32 = 1e4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Gram {
    pub history: u32,
    pub word: u32,
    /// The word's log probability after the history.
    pub log10: f32,
    /// The log weight of the words that have no n-gram with this one as its history.
    pub backoff: f32,
}

impl Gram {
    /// An n-gram with a back-off weight of 1.
    pub fn new(history: u32, word: u32, log10: f32) -> Self {
        Self { history, word, log10, backoff: 0.0 }
    }
}

/// A history and a word as one number, which sorts by history first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Key {
    #[inline]
    pub const fn new(history: u32, word: u32) -> Self {
        Self((history as u64) << 32 | word as u64)
    }

    pub fn history(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn word(self) -> u32 {
        self.0 as u32
    }
}

pub fn log10(probability: f64) -> f32 {
    (probability.log10() as f32).max(LOG10_ZERO)
}

pub fn probability(log10: f32) -> f64 {
    (f64::from(log10) * std::f64::consts::LN_10).exp()
}
