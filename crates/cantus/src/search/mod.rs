//! Finds a song from a sung or typed piece of its lyrics.
//!
//! The phones that may have been sung pick a shortlist from the [`Index`]. Each song on it is then scored against the
//! audio itself, so that no misheard word is final.

mod evidence;
mod searcher;
mod trigrams;

pub use cantus_index::{Index, MAX_INDEXED_WORDS, Match};

pub use self::evidence::SearchWeights;
pub use self::searcher::Searcher;
