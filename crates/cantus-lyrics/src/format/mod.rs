//! Writes timed lyrics. Each writer keeps the lyrics from being read as its own markup.

mod json;
mod lrc;
mod page;
mod subtitles;
mod textgrid;
mod ultrastar;

use std::path::Path;

pub use self::page::Media;
use crate::{Error, TimedLyrics};

/// A file format for timed lyrics.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Format {
    /// LRC with a time for each line.
    #[default]
    Lrc,
    /// Enhanced LRC, with a time for each word.
    EnhancedLrc,
    /// Advanced SubStation Alpha with `\k` karaoke tags.
    Ass,
    /// SubRip, a cue for each line.
    Srt,
    /// WebVTT with a time for each word.
    WebVtt,
    /// TTML with a span for each word.
    Ttml,
    /// A Praat TextGrid with tiers of lines, words and phones.
    TextGrid,
    /// JSON with lines, words, confidences and the mismatch flag.
    Json,
    /// The song browser, a self-contained web page. [`TimedLyrics::to_page`] puts the song in it.
    Html,
    /// An UltraStar song file. [`TimedLyrics::to_ultrastar`] gives its notes their pitches.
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
        let known = Self::ALL
            .into_iter()
            .find(|format| format.names().iter().any(|known| known.eq_ignore_ascii_case(name)));
        known.ok_or_else(|| Error::Format(name.into()))
    }
}

impl TimedLyrics {
    /// The text of a file in `format`.
    pub fn to_format(&self, format: Format) -> String {
        match format {
            Format::Lrc => lrc::write(self, false),
            Format::EnhancedLrc => lrc::write(self, true),
            Format::Ass => subtitles::ass(self),
            Format::Srt => subtitles::srt(self),
            Format::WebVtt => subtitles::web_vtt(self),
            Format::Ttml => subtitles::ttml(self),
            Format::TextGrid => textgrid::write(self),
            Format::Json => json::write(self),
            Format::Html => self.to_page("Lyrics", None),
            Format::UltraStar => self.to_ultrastar("song.mp3", |_| None),
        }
    }
}

fn hundredths(seconds: f64) -> u64 {
    (seconds * 100.0).round() as u64
}

/// Hours, minutes, seconds and hundredths.
fn clock(seconds: f64) -> [u64; 4] {
    let total = hundredths(seconds);
    [total / 360_000, total / 6_000 % 60, total / 100 % 60, total % 100]
}

/// Has no width. Formats without escapes get it inside whatever would be markup, which then reads as text.
const WORD_JOINER: char = '\u{2060}';

/// The text on one line, with `replacement` in place of the characters for which it gives one.
fn escaped(text: &str, replacement: impl Fn(char) -> Option<String>) -> String {
    let plain = |letter: char| {
        if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') { ' ' } else { letter }
    };
    text.chars().map(|letter| replacement(letter).unwrap_or_else(|| plain(letter).into())).collect()
}
