#![cfg_attr(feature = "decode", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "decode"), doc = "Resamples, mixes down and writes audio.")]

mod audio;
mod checks;
mod damage;
#[cfg(feature = "decode")]
mod decode;
mod error;
mod layout;
mod limits;
mod resample;
mod stream;
mod write;

pub use audio::Audio;
pub use checks::check_seconds;
pub use damage::{Damage, DamageCause};
#[cfg(feature = "decode")]
pub use decode::{Decoder, read};
pub use error::Error;
pub use layout::{Layout, Speaker};
pub use limits::{MAX_CHANNELS, MAX_HOURS, RATES};
pub use resample::Resampler;
pub use stream::Decode;
pub use write::{Encoding, Writer};
