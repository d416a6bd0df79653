//! TTML, as subtitle programs and as lyric players use it.
//!
//! Each `<p>` is a line, and each timed `<span>` in it a word or a syllable. By the standard, an element's times count
//! from its parent's start. Apple Music and the players that follow it count all times from the start of the song, and
//! need a key on each line. The writer follows the players, and the reader takes both.

mod read;
mod time;
mod write;

pub use self::read::{is_ttml, read};
pub use self::write::write;
