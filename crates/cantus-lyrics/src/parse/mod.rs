//! Finds what could be sung in a text: the parser proposes, and the audio decides.
//!
//! Markup is taken out, since it is never sung. Any other line is kept, and gets the probability that nobody sings it.

mod chords;
mod furniture;
mod html;
mod item;
mod labels;
mod names;
mod numbering;
mod priors;
mod repeats;
mod source;
mod stanzas;
mod tags;
mod title;

use crate::lyrics::is_too_long;
use crate::text::{self, MAX_TEXT_BYTES, decode_text};
use crate::{Error, Lyrics};

impl Lyrics {
    /// Reads lyrics as people paste them: with section tags, repeat marks, chords, singers' labels or a web page's
    /// markup. Any format that [`TimedLyrics::parse`](crate::TimedLyrics::parse) reads works too.
    ///
    /// ```
    /// let lyrics = cantus_lyrics::Lyrics::parse("[Verse 1: Ann]\n[G]Rock &amp; [D7]roll<br>Submit Corrections")?;
    /// let [sung, footer] = lyrics.lines() else { panic!() };
    /// assert_eq!(sung.text, "Rock & roll");
    /// assert_eq!(sung.voice.as_deref(), Some("Ann"));
    /// assert!(footer.unsung_prior > 0.9);
    /// # Ok::<(), cantus_lyrics::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NoWords`] if there is only markup, [`Error::TooLong`] past a limit, and the errors of a timed file
    /// that breaks its format's rules.
    pub fn parse(text: &str) -> Result<Self, Error> {
        text::check_size(text)?;
        let mut rows = source::rows(text)?;
        chords::remove(&mut rows);
        let mut items = tags::items(rows);
        numbering::remove(&mut items);
        labels::take_voices(&mut items);
        let mut stanzas = stanzas::group(items);
        priors::assign(&mut stanzas);
        let mut lines = stanzas::write_out(&stanzas)?;
        // A long web address is no reason to refuse the song.
        lines.retain(|line| line.is_probably_sung() || !line.words.iter().any(is_too_long));
        lines.try_into()
    }

    /// Reads the bytes of a file in UTF-8, or in UTF-16 with its byte-order mark.
    ///
    /// # Errors
    ///
    /// Those of [`decode_text`] and of [`parse`](Self::parse).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::parse(&decode_text(bytes, MAX_TEXT_BYTES)?)
    }
}
