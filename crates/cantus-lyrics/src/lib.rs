#![doc = include_str!("../README.md")]

mod error;
mod format;
mod guess;
mod language;
mod lyrics;
mod parse;
mod sound;
mod structure;
mod text;
mod timed;

pub use error::Error;
pub use format::{Format, Media};
pub use language::Language;
pub use lyrics::{Heading, Line, Lyrics, MAX_WORD_LENGTH, MAX_WORDS, Word, plain_word};
pub use sound::{Dictionary, LetterToSound, Lexicon, Node, Phone, Pronouncer, Pronunciation, Sound, fold};
pub use structure::Section;
pub use text::{MAX_TEXT_BYTES, decode_text, lines, parse_time};
pub use timed::{TimedLine, TimedLyrics, TimedPhone, TimedWord};
