#![doc = include_str!("../README.md")]
#![no_std]

#[cfg(feature = "align")]
pub use cantus_models_align as align;
#[cfg(feature = "detect")]
pub use cantus_models_detect as detect;
#[cfg(feature = "language")]
pub use cantus_models_language as language;
#[cfg(feature = "transcribe")]
pub use cantus_models_transcribe as transcribe;
#[cfg(feature = "words")]
pub use cantus_models_words as words;
