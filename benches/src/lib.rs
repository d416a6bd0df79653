//! The recordings that accuracy is measured on.

mod edits;
mod karaoke;
mod report;
mod sets;
mod songs;

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

pub use self::edits::Edited;
pub use self::karaoke::{Clip, LABEL_SECONDS, mir_1k};
pub use self::report::{header, percent, row};
pub use self::sets::{Row, clips, decode};
pub use self::songs::{Song, Span, errors, line_error, songs};

/// Reads a tab-separated file with a header.
pub fn table<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let reader = csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(path);
    reader.and_then(|mut reader| reader.deserialize().collect()).with_context(|| path.display().to_string())
}

/// The mean of some figures.
pub fn mean(figures: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        figures.into_iter().fold((0.0, 0.0), |(sum, count), figure| (sum + figure, count + 1.0));
    sum / count
}
