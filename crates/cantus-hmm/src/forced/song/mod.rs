//! Forced alignment of a whole song to lyrics as people write them.
//!
//! The work has two steps, so that a caller can pin lines by their place in the result:
//!
//! 1. [`SongSearch::arrange`] decides which lines are sung, and in what order (`unsung`, `order`, `repeats`,
//!    `proposal`).
//! 2. [`SongSearch::place`] times them. It searches again with the lyrics' stamps and the caller's pins as anchors
//!    (`stamps`, `pins`), keeps each line together (`tempo`), and then weighs all the paths near the best one
//!    (`refine`), learning from each pass how this song sounds (`confusions`, `renditions`). Last, it judges how far
//!    the result can be trusted (`fit`, `mismatch`, `evidence`, `confidence`).
//!
//! All steps work on a list of `Slot`s, one for each line of the result.

mod arrange;
mod confidence;
mod confusions;
mod evidence;
mod fit;
mod left_out;
mod mismatch;
mod model;
mod order;
mod pins;
mod place;
mod posteriorgram;
mod progress;
mod proposal;
mod refine;
mod renditions;
mod repeats;
mod scores;
mod search;
mod slot;
mod stamps;
mod tempo;
mod unsung;
mod weights;

pub use self::arrange::Arrangement;
pub use self::confidence::Evidence;
pub use self::model::SongModel;
pub use self::pins::SongPin;
pub use self::place::{PlacedLine, PlacedWord, Placement};
pub use self::search::SongSearch;
pub use self::slot::SongLine;
pub use self::weights::{FillerCost, Refinement, SongWeights, VoiceTrust};
