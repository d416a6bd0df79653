#![doc = include_str!("../README.md")]

mod error;
mod format;
mod guess;
mod language;
mod lyrics;
mod parse;
mod phone;
mod recording;
mod script;
#[cfg(feature = "models")]
mod shipped;
mod sound;
mod text;
mod timed;

pub use cantus_store::Stored;
pub use error::Error;
pub use format::{Detail, Format, Media};
pub use language::Language;
pub use lyrics::{Line, Lyrics, MAX_WORD_LENGTH, MAX_WORDS, Word};
pub use phone::{Phone, Pronunciation, UnknownPhone};
#[cfg(feature = "models")]
pub use shipped::{language_of, pronouncer};
pub use sound::{Dictionary, LetterToSound, Lexicon, Node, Pronouncer, Sound};
pub use text::{LYRICS_EXTENSIONS, MAX_TEXT_BYTES, decode_text, fold, lines, parse_time, plain_word};
pub use timed::{
    DoubtfulStretch, Metadata, Note, NoteKind, Section, TimedLine, TimedLyrics, TimedPhone, TimedSyllable,
    TimedWord,
};
