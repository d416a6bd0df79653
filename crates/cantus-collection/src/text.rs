//! Reads text files.

use std::path::Path;

use cantus_lyrics::{MAX_TEXT_BYTES, decode_text};

use crate::Error;

/// Hands `parse` the text of a file, and names the file in any error.
pub fn read_text<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, Error>) -> Result<T, Error> {
    let bytes = cantus_store::read(path, MAX_TEXT_BYTES)?;
    let text = decode_text(&bytes, MAX_TEXT_BYTES).map_err(Error::from);
    text.and_then(|text| parse(&text)).map_err(|error| error.in_file(path))
}
