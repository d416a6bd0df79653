//! Trains monophone GMM-HMMs: on clean speech from its transcripts, and on song-like mixtures from their labels.
//!
//! Both follow HTK's recipe: a flat start with one Gaussian a state, then rounds of mixture splitting and
//! re-estimation.

mod estimation;
mod songs;
mod speech;

pub use self::songs::train_on_songs;
pub use self::speech::{time_phones, train_on_speech};
