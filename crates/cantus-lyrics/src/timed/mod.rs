//! Timed lyrics as a document: lines of words, with syllables, phones, voices and metadata.
//!
//! Times are seconds from the start of the audio. Each piece of text is held once: a line is spelled by its words,
//! and a syllable is a run of its word's characters. So an edit of a word's text shows in every format.

mod line;
mod phone_letters;
mod sections;
mod syllabify;
mod word;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::line::TimedLine;
pub use self::sections::Section;
pub use self::word::{Note, NoteKind, TimedPhone, TimedSyllable, TimedWord};
use crate::Language;

/// Neighbouring lines whose times are probably wrong.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DoubtfulStretch {
    /// Indexes into [`TimedLyrics::lines`].
    pub lines: Range<usize>,
    /// When it begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
}

/// What a file says about its song.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Metadata {
    /// The song's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Who performs it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artist: Option<String>,
    /// The album that it is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub album: Option<String>,
    /// The name of the audio file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audio: Option<String>,
    /// The other headers of an LRC or UltraStar file, such as `year` or `cover`, by their names in lower case.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub other: BTreeMap<String, String>,
}

/// Lyrics with times: the result of an alignment, or the content of a timed file.
///
/// An aligner's words follow each other without overlap, and each lasts at least 0.01 s. A file's lines may overlap,
/// and may have no timed words. With serde it has the form of [`Format::Json`](crate::Format::Json).
///
/// ```
/// use cantus_lyrics::{Format, TimedLyrics};
///
/// let mut timed = TimedLyrics::parse("[00:01.00]<00:01.00>Row <00:01.50>your <00:02.00>goat<00:03.00>")?;
/// timed.lines[0].words[2].text = "boat".into();
/// assert_eq!(timed.to_format(Format::Srt), "1\n00:00:01,000 --> 00:00:03,000\nRow your boat\n\n");
/// # Ok::<(), cantus_lyrics::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct TimedLyrics {
    /// Whether the lyrics seem not to be what is sung. The times then mean little.
    pub mismatch: bool,
    /// The lines, sung or not.
    pub lines: Vec<TimedLine>,
    /// The audio's duration. If a file does not give it, the end of its last line.
    pub duration: f64,
    /// The tag of the lyrics' language, such as `en` or `pt-BR`, if it is known.
    pub language: Option<String>,
    /// The stretches that a user should check, in order.
    pub doubtful: Vec<DoubtfulStretch>,
    /// The title, the artist and the like.
    pub metadata: Metadata,
}

impl TimedLyrics {
    /// Lines in audio of `duration` seconds, with no mismatch and no doubts. Words with phones are
    /// [split into syllables](TimedWord::split_syllables) by the spelling of `language`.
    pub fn new(mut lines: Vec<TimedLine>, duration: f64, language: Language) -> Self {
        for word in lines.iter_mut().flat_map(|line| &mut line.words) {
            word.split_syllables(language);
        }
        Self { lines, duration, language: Some(language.code().into()), ..Self::default() }
    }

    /// The timed words of all lines.
    pub fn words(&self) -> impl Iterator<Item = &TimedWord> {
        self.lines.iter().flat_map(|line| &line.words)
    }

    /// The lines that are sung.
    pub fn sung_lines(&self) -> impl Iterator<Item = &TimedLine> {
        self.lines.iter().filter(|line| line.sung)
    }

    /// The singers of the sung lines, in the order of their first lines.
    pub fn voices(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        self.sung_lines()
            .filter_map(|line| line.voice.as_deref())
            .filter(|&voice| seen.insert(voice))
            .collect()
    }
}
