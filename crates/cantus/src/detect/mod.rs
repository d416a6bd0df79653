//! Finds where somebody sings: voice activity detection (VAD).
//!
//! The shipped [`Detector`] is a network. [`DetectorParams`] trains a classifier on your recordings, or on your own
//! features of them.

mod classifier;
mod detector;
mod features;
mod segments;
mod train;

pub use self::detector::Detector;
pub use self::segments::{Segment, Segments};
pub use self::train::{DetectorParams, Smoothing};
