#![doc = include_str!("../README.md")]

mod azimuth;
mod harmonic;
mod mask;
mod melody;
mod neural;
mod nmf;
mod notes;
mod salience;
mod sinusoidal;
mod spectrogram;

pub use azimuth::azimuth;
pub use cantus_store::Stored;
pub use mask::Mask;
pub use melody::Melody;
pub use neural::{Hearing, Rough, VoiceModel};
pub use nmf::{Cost, Nmf, NmfParams};
pub use notes::Note;
pub use salience::{PITCHES, pitch_bin, salience};
pub use sinusoidal::sinusoidal;
pub use spectrogram::Spectrogram;

/// Why a melody could not be tracked or a voice separated.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting, a shape or a value is out of range.
    #[error("invalid input: {0}")]
    Invalid(&'static str),
    /// Features could not be computed.
    #[error(transparent)]
    Features(#[from] cantus_features::Error),
    /// A network could not be run.
    #[error(transparent)]
    Network(#[from] cantus_nn::Error),
    /// A matrix operation failed.
    #[error(transparent)]
    Math(#[from] cantus_math::Error),
}

fn require(condition: bool, rule: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Invalid(rule)) }
}

/// The values of an array that this crate made in row order.
fn values<T>(array: &ndarray::Array2<T>) -> &[T] {
    array.as_slice().unwrap_or_default()
}

fn values_mut<T>(array: &mut ndarray::Array2<T>) -> &mut [T] {
    array.as_slice_mut().unwrap_or_default()
}
