//! Reads and writes timed lyrics.
//!
//! Each format's file holds its reader and its writer. Writers take a line apart with [`pieces`] and keep its text
//! from being read as markup with [`escape`]; readers put a line together with [`builder`] and undo those escapes.

mod ass;
mod builder;
mod clock;
mod cues;
mod escape;
mod json;
pub(crate) mod lrc;
mod names;
mod page;
mod pieces;
mod textgrid;
mod ttml;
mod ultrastar;

pub use self::names::Format;
pub use self::page::Media;
pub use self::pieces::Detail;
use crate::text::{self, MAX_TEXT_BYTES, decode_text};
use crate::{Error, TimedLyrics};

impl Format {
    /// The timed format that a text is in, if any. Both kinds of LRC are [`Format::Lrc`].
    pub fn of_text(text: &str) -> Option<Self> {
        let text = text::trim(text);
        let any_line = |test: fn(&str) -> bool| text::lines(text).any(|(_, line)| test(line));
        if json::is_json(text) {
            Some(Self::Json)
        } else if ttml::is_ttml(text) {
            Some(Self::Ttml)
        } else if text.starts_with(cues::WEBVTT_SIGNATURE) {
            Some(Self::WebVtt)
        } else if text.starts_with(textgrid::SIGNATURE) {
            Some(Self::TextGrid)
        } else if text.starts_with('#') && any_line(ultrastar::is_note) {
            Some(Self::UltraStar)
        } else if text.contains("Dialogue:") && any_line(ass::is_event) {
            Some(Self::Ass)
        } else if text.contains("-->") && any_line(cues::is_timing) {
            Some(Self::Srt)
        } else if text.contains('[') && any_line(lrc::is_stamped) {
            Some(Self::Lrc)
        } else {
            None
        }
    }
}

impl TimedLyrics {
    /// Reads any format that is written, except the page. The format is told from the content.
    ///
    /// ```
    /// let timed = cantus_lyrics::TimedLyrics::parse("1\n00:00:01,000 --> 00:00:03,500\n<i>Row your boat</i>")?;
    /// assert_eq!(timed.lines[0].text(), "Row your boat");
    /// assert_eq!(timed.lines[0].end, 3.5);
    /// # Ok::<(), cantus_lyrics::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NotTimed`] if the text is in no such format; [`Error::Syntax`], [`Error::Xml`] or [`Error::Json`] if it
    /// breaks its format's rules; [`Error::TooLong`] past 16 MB.
    pub fn parse(text: &str) -> Result<Self, Error> {
        text::check_size(text)?;
        Self::parse_as(text, Format::of_text(text).ok_or(Error::NotTimed)?)
    }

    /// Reads the bytes of a file in UTF-8, or in UTF-16 with its byte-order mark.
    ///
    /// # Errors
    ///
    /// Those of [`decode_text`] and of [`parse`](Self::parse).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::parse(&decode_text(bytes, MAX_TEXT_BYTES)?)
    }

    pub(crate) fn parse_as(text: &str, format: Format) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        let mut lyrics = match format {
            Format::Lrc | Format::EnhancedLrc => lrc::read(text)?,
            Format::Ass => ass::read(text)?,
            Format::Srt | Format::WebVtt => cues::read(text)?,
            Format::Ttml => ttml::read(text)?,
            Format::TextGrid => textgrid::read(text)?,
            Format::Json => json::read(text)?,
            Format::UltraStar => ultrastar::read(text)?,
            Format::Html => return Err(Error::NotTimed),
        };
        if lyrics.duration == 0.0 {
            lyrics.duration = lyrics.lines.iter().map(|line| line.end).fold(0.0, f64::max);
        }
        Ok(lyrics)
    }

    /// The text of a file in `format`. Only JSON holds the lines that are not sung.
    pub fn to_format(&self, format: Format) -> String {
        self.to_format_with(format, Detail::Words)
    }

    /// As [`to_format`](Self::to_format), with a choice between words and syllables in the formats that have one:
    /// enhanced LRC, ASS, WebVTT, TTML and TextGrid.
    pub fn to_format_with(&self, format: Format, detail: Detail) -> String {
        match format {
            Format::Lrc => lrc::write(self, None),
            Format::EnhancedLrc => lrc::write(self, Some(detail)),
            Format::Ass => ass::write(self, detail),
            Format::Srt => cues::write_srt(self),
            Format::WebVtt => cues::write_webvtt(self, detail),
            Format::Ttml => ttml::write(self, detail),
            Format::TextGrid => textgrid::write(self, detail),
            Format::Json => json::write(self),
            Format::Html => self.to_page(self.metadata.title.as_deref().unwrap_or("Lyrics"), None),
            Format::UltraStar => {
                self.to_ultrastar(self.metadata.audio.as_deref().unwrap_or("song.mp3"), |_| None)
            }
        }
    }
}
