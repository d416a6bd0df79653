#![doc = include_str!("../README.md")]

mod adapt;
mod beam;
mod error;
mod forced;
mod general;
mod phone_loop;
mod phones;
mod repeats;
mod scores;
mod spot;
mod trigram;
mod unit;

pub use adapt::{Adaptation, AdaptationData, Classes, Shape};
pub use beam::{Beam, Entry, Hypothesis, LanguageModel, Lattice, LexiconTree, RecognisedWord, WordArc};
pub use cantus_classify::Covariance;
pub use error::Error;
pub use forced::{
    Anchor, Arrangement, Detours, Edge, Evidence, Filler, FillerCost, Grammar, Graph, Occupancy, Path,
    PlacedLine, PlacedWord, Placement, Refinement, Script, ScriptLine, ScriptWord, Search, SongLine,
    SongModel, SongPin, SongSearch, SongWeights, UnitSpan, VoiceTrust, WordSpan,
};
pub use general::{GaussianHmm, GaussianHmmParams, Hmm, Posteriors};
pub use phone_loop::PhoneLoop;
pub use phones::{PhoneModels, PhoneScorer, PhoneStats};
pub use repeats::MergedRepeats;
pub use scores::FrameScores;
pub use spot::{Hit, Spotter};
pub use trigram::UnitTrigram;
pub use unit::{Arrival, State, Unit};
