#![doc = include_str!("../README.md")]

mod deltas;
mod descriptors;
mod extract;
mod mel;
mod mel_bank;
mod mfcc;
mod normalise;
mod onsets;
mod pitch;
mod projection;
mod smooth;
pub mod song;
mod stft;
mod texture;

pub use deltas::Deltas;
pub use descriptors::{Descriptor, Descriptors};
pub use extract::{Extract, Stream};
pub use mel::{Compression, Mel, MelConfig};
pub use mel_bank::{MelBank, MelScale};
pub use mfcc::{FirstCoefficient, Mfcc, MfccConfig, cosine_basis};
pub use normalise::{Moments, SlidingNorm, normalise};
pub use onsets::{onset_strength, onsets};
pub use pitch::{Pitch, PitchMoves, PitchTracker, Pyin, PyinStream, Yin, YinConfig};
pub use realfft::num_complex::Complex;
pub use smooth::{Smooth, SmoothStream};
pub use stft::{Stft, StftConfig, Window};
pub use texture::Texture;

/// Why features could not be planned or computed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("invalid setting: {0}")]
    Config(&'static str),
    /// The input holds NaN or infinity, or values so large that the result would.
    #[error("the input holds NaN, infinite or overflowing values")]
    NotFinite,
    /// The input has the wrong number of columns.
    #[error("expected {expected} columns, found {found}")]
    Columns {
        /// What the plan needs.
        expected: usize,
        /// What was given.
        found: usize,
    },
}

impl From<cantus_math::Error> for Error {
    fn from(error: cantus_math::Error) -> Self {
        match error {
            cantus_math::Error::Shape(expected, found) => {
                Self::Columns { expected: expected.1, found: found.1 }
            }
            _ => Self::NotFinite,
        }
    }
}

fn require(condition: bool, rule: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Config(rule)) }
}

fn require_finite<T: cantus_math::Real>(values: &[T]) -> Result<(), Error> {
    if cantus_math::all_finite(values) { Ok(()) } else { Err(Error::NotFinite) }
}

/// Views whole rows of `values` as a matrix.
fn rows_mut<T>(values: &mut [T], columns: usize) -> ndarray::ArrayViewMut2<'_, T> {
    let rows = values.len() / columns;
    ndarray::ArrayViewMut2::from_shape((rows, columns), values).expect("the rows fit, by the division above")
}
