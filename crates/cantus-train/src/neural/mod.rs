//! Trains networks on an endless stream of song-like mixtures, so that no clip is heard twice.
//!
//! Each `train_` function takes a [`Studio`](crate::augment::Studio), a [`Schedule`] and a `checkpoint`, which is
//! handed the model every 250 steps and at the end.

mod architecture;
mod backward;
mod descent;
mod detector;
mod lfmmi;
mod loss;
mod optimiser;
mod phones;
mod voice;

pub use self::descent::{Checkpoint, Schedule};
pub use self::detector::{train_detector, untrained_detector};
pub use self::phones::{train_frames, train_sequences};
pub use self::voice::train_voice;
