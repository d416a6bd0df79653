#![cfg_attr(all(feature = "decode", feature = "models"), doc = include_str!("../README.md"))]
#![cfg_attr(not(all(feature = "decode", feature = "models")), doc = "Understands the singing voice.")]

#[cfg(feature = "align")]
pub mod acoustic;
#[cfg(feature = "align")]
mod align;
mod error;
mod files;
#[cfg(feature = "models")]
mod shipped;
mod stored;

pub use cantus_audio::{self as audio, Audio};
pub use cantus_lyrics::{self as lyrics, Format, Language, Lyrics, TimedLyrics};
pub use {cantus_classify as classify, cantus_eval as eval, cantus_features as features, cantus_hmm as hmm};
pub use {cantus_math as math, cantus_nn as nn, ndarray};

#[cfg(feature = "align")]
pub use self::align::{Aligner, Heard, MAX_HOURS, Options, Pin};
pub use self::error::Error;
pub use self::files::{read_dictionary, read_lyrics, write_whole};
#[cfg(feature = "models")]
pub use self::shipped::pronouncer;
pub use self::stored::Stored;
