#![doc = include_str!("../README.md")]

mod deltas;
mod descriptors;
mod error;
mod extract;
mod framing;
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
pub use error::Error;
pub use extract::{Extract, Stream};
pub use framing::{StftConfig, Window};
pub use mel::{Compression, Mel, MelConfig};
pub use mel_bank::{MelBank, MelScale};
pub use mfcc::{FirstCoefficient, Mfcc, MfccConfig, cosine_basis};
pub use normalise::{Moments, SlidingNorm, normalise};
pub use onsets::{onset_strength, onsets};
pub use pitch::{Pitch, PitchTracker, PitchTransitions, Pyin, PyinStream, Yin, YinConfig};
pub use realfft::num_complex::Complex;
pub use smooth::{Smooth, SmoothStream};
pub use stft::Stft;
pub use texture::Texture;
