//! Writes down what is sung (Mesaros and Virtanen, 2010).

pub(crate) mod beams;
mod source;
mod transcriber;
mod transcript;

pub use self::source::ScoreSource;
pub use self::transcriber::{MAX_READINGS, Transcriber};
pub use self::transcript::{Passage, Reading, Token, Transcript};
