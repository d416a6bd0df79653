//! Forced alignment: finds known words in frame scores.
//!
//! A [`Script`] says what is sung, a [`Graph`] spells it out as states, and a search finds a [`Path`] through them.
//! [`SongSearch`] builds on these for whole songs, whose lyrics are seldom written exactly as they are sung.

mod anchor;
mod builder;
mod corridor;
mod detour;
mod graph;
mod occupancy;
mod posterior;
mod script;
mod song;
mod spans;
#[cfg(test)]
mod tests;
mod viterbi;
mod window;

pub use self::anchor::{Anchor, Edge};
pub use self::detour::Detours;
pub use self::graph::Graph;
pub use self::occupancy::Occupancy;
pub use self::script::{Filler, Grammar, Script, ScriptLine, ScriptWord};
pub use self::song::{
    Arrangement, Evidence, FillerCost, PlacedLine, PlacedWord, Placement, Refinement, SongLine, SongModel,
    SongPin, SongSearch, SongWeights, VoiceTrust,
};
pub use self::spans::{Path, UnitSpan, WordSpan};
pub use self::viterbi::Search;
