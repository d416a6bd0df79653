//! The song browser (Mesaros, 2012, chapter 5.2).

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::{Section, TimedLyrics};

/// The song's audio or video file, as a page plays it.
#[derive(Debug, Clone, Copy)]
pub enum Media<'a> {
    /// The file's bytes, which go into the page.
    Embedded(&'a [u8]),
    /// The file's address, for one too large to embed.
    Linked(&'a str),
}

#[derive(Template)]
#[template(path = "browser.html")]
struct Page<'a> {
    title: &'a str,
    lyrics: &'a TimedLyrics,
    sections: Vec<Section>,
    embedded: String,
    link: &'a str,
}

impl TimedLyrics {
    /// A web page that plays the song, lights each word as it is sung and jumps to a word that is clicked.
    /// Without `media`, or if the browser cannot play it, the page asks for a file.
    pub fn to_page(&self, title: &str, media: Option<Media>) -> String {
        let (embedded, link) = match media {
            Some(Media::Embedded(bytes)) => (BASE64_STANDARD.encode(bytes), ""),
            Some(Media::Linked(address)) => (String::new(), address),
            None => (String::new(), ""),
        };
        Page { title, lyrics: self, sections: self.sections(), embedded, link }.to_string()
    }
}
