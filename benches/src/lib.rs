//! The songs that accuracy is measured on.

mod edits;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cantus::eval::{OnsetErrors, onset_errors};
use cantus::{Language, Lyrics, TimedLyrics};
use serde::{Deserialize, de::DeserializeOwned};

pub use self::edits::Edited;

/// A word's reference times, in seconds.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Span {
    /// When it begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
}

/// A song with reference times.
#[derive(Debug, Clone)]
pub struct Song {
    /// The file's name without its extension.
    pub name: String,
    /// The audio file.
    pub path: PathBuf,
    /// The lyrics' language.
    pub language: Language,
    /// The lyrics.
    pub lyrics: Lyrics,
    /// The times of each word.
    pub words: Vec<Span>,
}

/// Reads a tab-separated file with a header.
pub fn table<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let reader = csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(path);
    reader.and_then(|mut reader| reader.deserialize().collect()).with_context(|| path.display().to_string())
}

/// Reads the `songs` set of a data folder.
pub fn songs(data: &Path) -> Result<Vec<Song>> {
    #[derive(Deserialize)]
    struct Row {
        path: PathBuf,
        language: String,
    }
    let song = |row: Row| {
        let path = data.join("songs").join(&row.path);
        Ok(Song {
            name: row.path.with_extension("").display().to_string(),
            language: row.language.parse()?,
            lyrics: cantus::read_lyrics(path.with_extension("txt"))?,
            words: table(&path.with_extension("words.tsv"))?,
            path,
        })
    };
    table(&data.join("songs/index.tsv"))?.into_iter().map(song).collect()
}

/// The onset errors of an alignment.
pub fn errors(reference: &[Span], timed: &TimedLyrics) -> Result<OnsetErrors> {
    let starts: Vec<f64> = reference.iter().map(|word| word.start).collect();
    Ok(onset_errors(&starts, &timed.words().map(|word| word.start).collect::<Vec<_>>())?)
}

/// The mean of some figures.
pub fn mean(figures: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        figures.into_iter().fold((0.0, 0.0), |(sum, count), figure| (sum + figure, count + 1.0));
    sum / count
}
