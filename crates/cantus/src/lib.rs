#![cfg_attr(feature = "default", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "default"), doc = "Understands the singing voice.")]

pub mod acoustic;
#[cfg(feature = "adapt")]
pub mod adapt;
#[cfg(feature = "align")]
mod align;
mod analysis;
pub mod detect;
mod error;
mod files;
mod input;
#[cfg(feature = "language")]
pub mod language;
mod listen;
#[cfg(any(feature = "transcribe", feature = "language"))]
mod ngram_decoder;
mod pass;
mod progress;
mod ranking;
mod recording;
#[cfg(feature = "search")]
pub mod search;
#[cfg(feature = "separate")]
mod separator;
#[cfg(feature = "models")]
mod shipped;
#[cfg(feature = "singer")]
pub mod singer;
mod training;
#[cfg(feature = "transcribe")]
pub mod transcribe;
mod vad;

pub use cantus_audio::{self as audio, Audio};
pub use cantus_lyrics::{self as lyrics, Format, Language, Lyrics, TimedLyrics};
pub use {cantus_classify as classify, cantus_features as features, cantus_hmm as hmm};
pub use {cantus_lm as lm, cantus_math as math, cantus_nn as nn, ndarray};

#[cfg(feature = "align")]
pub use self::align::{Aligner, EndPin, Options, Pin, Pins, SongWeights};
pub use self::analysis::{Analysis, Findings};
pub use self::detect::Detector;
pub use self::error::{AcousticError, AlignmentError, Error, PinProblem, RecognitionError, TrainingError};
pub use self::files::{read_dictionary, read_lyrics};
pub use self::input::Input;
pub use self::listen::{Heard, Listener};
pub use self::progress::ProgressCallback;
pub use self::ranking::{Candidate, Plausibility, Ranking};
pub use self::recording::Recording;
#[cfg(feature = "separate")]
pub use self::separator::{Method, Separator, Stems, solo_melody};
#[cfg(all(feature = "models", any(feature = "language", feature = "transcribe")))]
pub use self::shipped::phone_model;
#[cfg(all(feature = "models", feature = "transcribe"))]
pub use self::shipped::word_model;
#[cfg(feature = "transcribe")]
pub use self::transcribe::Transcriber;
pub use cantus_audio::MAX_HOURS;
#[cfg(feature = "score")]
pub use cantus_eval as eval;
#[cfg(feature = "models")]
pub use cantus_lyrics::{language_of, pronouncer};
#[cfg(feature = "separate")]
pub use cantus_separate as separate;
pub use cantus_store::{self as store, Stored};
