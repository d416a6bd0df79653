//! Reads a user's text files, and names them in any error.

use std::path::Path;

use cantus_lyrics::{Dictionary, Lyrics, MAX_TEXT_BYTES, decode_text};

use crate::Error;

/// Hands `parse` a file's bytes, of which there may be up to `limit`.
pub(crate) fn read_with<T>(
    path: &Path,
    limit: usize,
    parse: impl Fn(&[u8]) -> Result<T, Error>,
) -> Result<T, Error> {
    let bytes = cantus_store::read(path, limit)?;
    parse(&bytes).map_err(|error| error.in_file(path))
}

/// Reads a file of lyrics, as [`Lyrics::from_bytes`] does.
///
/// # Errors
///
/// [`Error::File`] if it cannot be read, has more than 16 MB, is not text or holds no words.
pub fn read_lyrics(path: impl AsRef<Path>) -> Result<Lyrics, Error> {
    read_with(path.as_ref(), MAX_TEXT_BYTES, |bytes| Ok(Lyrics::from_bytes(bytes)?))
}

/// Reads a pronouncing dictionary in the format of [`Dictionary::parse`].
///
/// # Errors
///
/// [`Error::File`] if it cannot be read, has more than 16 MB, is not text or has a malformed line.
pub fn read_dictionary(path: impl AsRef<Path>) -> Result<Dictionary, Error> {
    read_with(path.as_ref(), MAX_TEXT_BYTES, |bytes| {
        let text = decode_text(bytes, MAX_TEXT_BYTES)?;
        Ok(Dictionary::parse(&text)?)
    })
}
