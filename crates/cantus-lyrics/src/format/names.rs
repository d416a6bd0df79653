//! The formats, their names and their file extensions.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Error;

/// A file format for timed lyrics.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Format {
    /// LRC with a time for each line.
    #[default]
    Lrc,
    /// Enhanced LRC, with a time for each word.
    #[doc(alias = "A2")]
    EnhancedLrc,
    /// Advanced SubStation Alpha with `\k` karaoke tags.
    Ass,
    /// SubRip, a cue for each line.
    Srt,
    /// WebVTT with a time for each word.
    WebVtt,
    /// TTML with a span for each word, as lyric players read it.
    Ttml,
    /// A Praat TextGrid with tiers of lines, words and phones.
    TextGrid,
    /// JSON, which holds all of a [`TimedLyrics`](crate::TimedLyrics).
    Json,
    /// The song browser, a self-contained web page. [`to_page`](crate::TimedLyrics::to_page) puts the song in it.
    Html,
    /// An UltraStar song file. [`to_ultrastar`](crate::TimedLyrics::to_ultrastar) gives its notes their pitches.
    UltraStar,
}

impl Format {
    /// All of them.
    pub const ALL: [Self; 10] = [
        Self::Lrc,
        Self::EnhancedLrc,
        Self::Ass,
        Self::Srt,
        Self::WebVtt,
        Self::Ttml,
        Self::TextGrid,
        Self::Json,
        Self::Html,
        Self::UltraStar,
    ];

    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Lrc => &["lrc"],
            Self::EnhancedLrc => &["elrc", "enhanced-lrc"],
            Self::Ass => &["ass", "ssa"],
            Self::Srt => &["srt"],
            Self::WebVtt => &["vtt", "webvtt"],
            Self::Ttml => &["ttml", "dfxp"],
            Self::TextGrid => &["TextGrid"],
            Self::Json => &["json"],
            Self::Html => &["html", "htm"],
            Self::UltraStar => &["ultrastar"],
        }
    }

    fn has_name(self, name: &str) -> bool {
        self.names().iter().any(|known| known.eq_ignore_ascii_case(name))
    }

    /// The usual file extension. Players look for enhanced LRC under `lrc` too.
    pub fn extension(self) -> &'static str {
        match self {
            Self::EnhancedLrc => "lrc",
            Self::UltraStar => "txt",
            _ => self.names()[0],
        }
    }

    /// The format that a file's extension names.
    pub fn of_path(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }
}

/// Takes a name such as `lrc`, `elrc` or `textgrid`, in any letter case.
impl std::str::FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|format| format.has_name(name)).ok_or_else(|| Error::Format(name.into()))
    }
}
