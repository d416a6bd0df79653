//! The data sets' indexes.

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

/// Reads a tab-separated file with a header.
pub fn table<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let reader = csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(path);
    reader.and_then(|mut reader| reader.deserialize().collect()).with_context(|| path.display().to_string())
}
