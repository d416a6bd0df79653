//! UltraStar song files: a note for each sung syllable.
//!
//! After headers such as `#TITLE:` come notes: a kind, a start and a length in beats, a pitch in semitones from middle C,
//! and the text with its spaces. `-` ends a line, `~` holds a vowel over a further note, and `P1` and `P2` begin the
//! parts of a duet. The beats are quarters of those that `#BPM` counts, and the first is `#GAP` milliseconds in.

mod notes;
mod read;
mod write;

pub use self::notes::is_note;
pub use self::read::read;
