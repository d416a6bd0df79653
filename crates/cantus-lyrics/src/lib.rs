#![doc = include_str!("../README.md")]

mod error;
mod format;
mod guess;
mod language;
mod lyrics;
mod parse;
#[cfg(feature = "models")]
mod shipped;
mod sound;
mod structure;
mod text;
mod timed;

pub use cantus_store::Stored;
pub use error::Error;
pub use format::{Format, Media};
pub use language::Language;
pub use lyrics::{Line, Lyrics, MAX_WORD_LENGTH, MAX_WORDS, Word, plain_word};
#[cfg(feature = "models")]
pub use shipped::{language_of, pronouncer};
pub use sound::{Dictionary, LetterToSound, Lexicon, Node, Phone, Pronouncer, Pronunciation, Sound, fold};
pub use structure::Section;
pub use text::{LYRICS_EXTENSIONS, MAX_TEXT_BYTES, decode_text, lines, parse_time};
pub use timed::{DoubtfulStretch, TimedLine, TimedLyrics, TimedPhone, TimedWord};
