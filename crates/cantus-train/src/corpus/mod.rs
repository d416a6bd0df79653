//! Reads the training sets. Each is a folder whose `index.tsv` lists its recordings, under a header row.

mod espeak;
mod index;
mod singing;
mod speech;

pub(crate) use self::singing::{
    english_singing, instrument_notes, japanese_singing, stems, sung_vowels, unlabelled_singing,
    with_short_segments,
};
pub use self::singing::{is_held_out_song, sung_phones};
pub use self::speech::{Reading, Utterance, is_held_out, transcribed};
pub(crate) use self::speech::{prompts, pronounced};
