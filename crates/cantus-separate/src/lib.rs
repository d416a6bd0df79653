#![doc = include_str!("../README.md")]

mod azimuth;
mod error;
mod harmonic;
mod mask;
mod melody;
#[cfg(feature = "midi")]
mod midi;
mod neural;
mod nmf;
mod notes;
#[cfg(feature = "plot")]
mod plot;
mod salience;
mod sinusoidal;
mod spectrogram;
mod tracking;

pub use azimuth::azimuth;
pub use cantus_features::Pitch;
pub use cantus_features::song::{MidSide, RATE};
pub use cantus_store::Stored;
pub use error::Error;
pub use mask::Mask;
pub use melody::Melody;
pub use neural::{CoarseEstimate, VoiceEstimate, VoiceModel};
pub use nmf::{Cost, Nmf, NmfParams};
pub use notes::Note;
#[cfg(feature = "plot")]
pub use plot::{Plot, PlotPiece};
pub use salience::{PITCHES, pitch_bin, salience};
pub use sinusoidal::sinusoidal;
pub use spectrogram::Spectrogram;
