//! The song browser (Mesaros, 2012, chapter 5.2).

use base64::prelude::{BASE64_STANDARD, Engine};

use super::escape::xml;
use super::pieces::{Detail, pieces};
use crate::{TimedLine, TimedLyrics};

const MISMATCH_WARNING: &str = r#"<p class="note warning">These lyrics do not seem to be what is sung.</p>"#;

/// The song's audio or video file, as a page plays it.
#[derive(Debug, Clone, Copy)]
pub enum Media<'a> {
    /// The file's bytes, which go into the page.
    Embedded(&'a [u8]),
    /// The file's address, for one too large to embed.
    Linked(&'a str),
}

impl TimedLyrics {
    /// A web page that plays the song, lights each word as it is sung and jumps to a word that is clicked.
    /// Without `media`, or if the browser cannot play it, the page asks for a file.
    pub fn to_page(&self, title: &str, media: Option<Media>) -> String {
        let mut media_attribute = String::new();
        let mut embedded = String::new();
        match media {
            Some(Media::Embedded(bytes)) => {
                media_attribute = format!(r#" data-type="{}""#, mime_type(bytes));
                embedded = BASE64_STANDARD.encode(bytes);
            }
            Some(Media::Linked(address)) => media_attribute = format!(r#" data-link="{}""#, xml(address)),
            None => {}
        }
        format!(
            include_str!("../../templates/browser.html"),
            language = xml(self.language.as_deref().unwrap_or("")),
            title = xml(title),
            style = include_str!("../../templates/browser.css"),
            duration = self.duration,
            warning = if self.mismatch { MISMATCH_WARNING } else { "" },
            sections = self.page_sections(),
            media_attribute = media_attribute,
            embedded = embedded,
            script = include_str!("../../templates/browser.js"),
        )
    }

    fn page_sections(&self) -> String {
        let mut out = String::new();
        for section in self.sections() {
            out += &format!("<section class=\"{}\">\n", if section.is_chorus { "chorus" } else { "verse" });
            for line in self.lines[section.lines].iter().filter(|line| line.sung) {
                out += &format!("<p>{}</p>\n", spans(line));
            }
            out += "</section>\n";
        }
        out
    }
}

/// A line whose words have no times lights up as a whole.
fn spans(line: &TimedLine) -> String {
    let span = |class: &str, start: f64, end: f64, text: &str| {
        let times = format!(r#"data-start="{start}" data-end="{end}""#);
        format!(r#"<span class="{class}" role="button" tabindex="0" {times}>{}</span>"#, xml(text))
    };
    let pieces = pieces(line, Detail::Words);
    if pieces.is_empty() {
        return span("word", line.start, line.end, &line.text());
    }
    let mut out = String::new();
    for piece in pieces {
        let class = if piece.word.is_doubtful() { "word doubtful" } else { "word" };
        out += &span(class, piece.start, piece.end, &piece.text);
        out += piece.space();
    }
    out
}

/// The MIME type as browsers know it; Safari plays nothing without one. It is empty for a format that is not known.
fn mime_type(bytes: &[u8]) -> &'static str {
    match crate::recording::recording_type(bytes).map_or("", |kind| kind.mime_type) {
        "audio/m4a" => "audio/mp4",
        "audio/opus" => "audio/ogg",
        "audio/x-flac" => "audio/flac",
        "audio/x-wav" => "audio/wav",
        "video/x-m4v" => "video/mp4",
        other => other,
    }
}
