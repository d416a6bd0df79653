//! Acoustic models: from sound to a score for each frame and class.
//!
//! Every search sees a model only through [`FrameScorer`], so the shipped network, Gaussian mixtures and your own
//! model all serve alignment, transcription, search and language identification. A [`Listener`](crate::Listener)
//! runs the model over the audio piece by piece, and joins its scores into [`Emissions`], which can be inspected
//! and stored. [`Classes`] says what the columns mean.

mod classes;
mod emissions;
mod labels;
mod mixtures;
mod model;
mod neural;
mod scorer;

pub use cantus_features::song::{Cepstra, MidSide, RATE, Spectra};

pub use self::classes::{Classes, ScoreKind, Spelling};
pub use self::emissions::Emissions;
pub use self::model::AcousticModel;
pub use self::neural::NeuralModel;
pub use self::scorer::FrameScorer;
