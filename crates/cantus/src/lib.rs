#![cfg_attr(all(feature = "align", feature = "separate", feature = "decode", feature = "models"), doc = include_str!("../README.md"))]
#![cfg_attr(
    not(all(feature = "align", feature = "separate", feature = "decode", feature = "models")),
    doc = "Understands the singing voice."
)]

#[cfg(feature = "align")]
pub mod acoustic;
#[cfg(feature = "align")]
mod align;
mod error;
mod files;
#[cfg(any(feature = "align", feature = "separate"))]
mod input;
#[cfg(any(feature = "align", feature = "separate"))]
mod parallel;
#[cfg(feature = "models")]
mod shipped;
mod stored;
#[cfg(feature = "separate")]
mod voice;

pub use cantus_audio::{self as audio, Audio};
pub use cantus_lyrics::{self as lyrics, Format, Language, Lyrics, TimedLyrics};
pub use {cantus_classify as classify, cantus_eval as eval, cantus_features as features, cantus_hmm as hmm};
pub use {cantus_math as math, cantus_nn as nn, cantus_separate as separate, ndarray};

#[cfg(feature = "align")]
pub use self::align::{Aligner, Heard, Options, Pin};
pub use self::error::Error;
pub use self::files::{read_dictionary, read_lyrics, write_whole};
#[cfg(any(feature = "align", feature = "separate"))]
pub use self::input::{Input, MAX_HOURS};
#[cfg(feature = "models")]
pub use self::shipped::{pronouncer, voice_model};
pub use self::stored::Stored;
#[cfg(feature = "separate")]
pub use self::voice::{Method, Separator, Stems, solo_melody};
