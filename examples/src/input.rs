//! Reads texts and models. When a file turns out to be another kind of input, the error says so, since the usual
//! cause is swapped arguments.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Error, Result, anyhow};
use cantus::audio::Decoder;
use cantus::store::MAGIC;
use cantus::{Lyrics, Stored};

/// The bytes at a file's start that show its kind.
const HEAD_BYTES: u64 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Audio,
    Text,
    Model,
}

impl Kind {
    /// `None` for a pipe, whose bytes are gone by now.
    fn of(path: &Path) -> Option<Self> {
        if !path.is_file() {
            return None;
        }
        let mut head = Vec::new();
        File::open(path).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
        let is_text = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace();
        if head.is_empty() {
            None
        } else if head.iter().all(is_text) {
            Some(Self::Text)
        } else if head.starts_with(MAGIC) {
            Some(Self::Model)
        } else {
            Decoder::open(path).is_ok().then_some(Self::Audio)
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Audio => "audio",
            Self::Text => "text",
            Self::Model => "a Cantus model or index",
        }
    }
}

/// Replaces the error from reading a file if that file is not of the expected kind.
pub(crate) fn diagnosed(error: impl Into<Error>, path: &Path, expected: Kind) -> Error {
    match Kind::of(path) {
        Some(found) if found != expected => anyhow!(
            "{}: it is {}, not {}; check the order of the arguments",
            path.display(),
            found.name(),
            expected.name()
        ),
        _ => error.into(),
    }
}

/// Reads a text file, such as a list or a corpus, with a library's reader.
pub fn read_text_with<'a, T, E: Into<Error>>(
    path: &'a Path,
    read: impl FnOnce(&'a Path) -> Result<T, E>,
) -> Result<T> {
    read(path).map_err(|error| diagnosed(error, path, Kind::Text))
}

/// Reads a file of lyrics.
pub fn read_lyrics(path: &Path) -> Result<Lyrics> {
    read_text_with(path, cantus::read_lyrics)
}

/// Loads a stored model or index.
pub fn load<T: Stored>(path: &Path) -> Result<T> {
    T::load(path).map_err(|error| diagnosed(error, path, Kind::Model))
}
