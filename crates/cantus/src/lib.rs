#![cfg_attr(feature = "default", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "default"), doc = "Understands the singing voice.")]
// The pipelines share their plumbing, of which a smaller build uses only a part.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused_imports))]

pub mod acoustic;
#[cfg(feature = "adapt")]
pub mod adapt;
#[cfg(feature = "align")]
mod align;
pub mod detect;
mod error;
mod files;
mod input;
#[cfg(feature = "language")]
pub mod language;
mod listen;
mod ranking;
mod recording;
mod rows;
#[cfg(feature = "search")]
pub mod search;
#[cfg(feature = "models")]
mod shipped;
#[cfg(feature = "singer")]
pub mod singer;
#[cfg(feature = "transcribe")]
pub mod transcribe;
#[cfg(feature = "separate")]
mod voice;

pub use cantus_audio::{self as audio, Audio};
pub use cantus_lyrics::{self as lyrics, Format, Language, Lyrics, TimedLyrics};
pub use {cantus_classify as classify, cantus_eval as eval, cantus_features as features, cantus_hmm as hmm};
pub use {cantus_lm as lm, cantus_math as math, cantus_nn as nn, cantus_separate as separate, ndarray};

#[cfg(feature = "align")]
pub use self::align::*;
pub use self::detect::Detector;
pub use self::error::{AlignmentError, Error, RecognitionError, TrainingError};
pub use self::files::{read_dictionary, read_lyrics, read_ngrams, with_corpus};
pub use self::input::Input;
pub use self::listen::{Heard, Listener};
pub use self::ranking::{Candidate, Ranking};
pub use self::recording::Recording;
#[cfg(feature = "models")]
pub use self::shipped::{phone_model, voice_model, word_model};
#[cfg(feature = "transcribe")]
pub use self::transcribe::Transcriber;
#[cfg(feature = "separate")]
pub use self::voice::{Method, Separator, Stems, solo_melody};
pub use cantus_audio::MAX_HOURS;
#[cfg(feature = "models")]
pub use cantus_lyrics::{language_of, pronouncer};
use cantus_math::parallel;
pub use cantus_store::{self as store, Stored};
