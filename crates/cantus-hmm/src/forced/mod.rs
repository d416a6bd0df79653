//! Forced alignment: finds known words in frame scores.

mod graph;
mod occupancy;
mod script;
#[cfg(test)]
mod tests;
mod viterbi;
mod window;

pub use self::graph::{Graph, UnitSpan, WordSpan};
pub use self::occupancy::Occupancy;
pub use self::script::{Filler, Grammar, Script, ScriptLine, ScriptWord};
pub use self::viterbi::{Path, Search};
