use std::path::Path;

use cantus_lyrics::{Dictionary, Lyrics, MAX_TEXT_BYTES, decode_text};

use crate::{Error, Stored};

/// Hands `parse` a file's bytes, and names the file in any error. At most one byte past `limit` is read, so
/// that a huge file is refused quickly.
pub(crate) fn read_with<T>(
    path: &Path,
    limit: usize,
    parse: impl Fn(&[u8]) -> Result<T, Error>,
) -> Result<T, Error> {
    let bytes = cantus_store::read(path, limit)?;
    parse(&bytes).map_err(|error| error.in_file(path))
}

/// Reads a file of lyrics, as [`Lyrics::from_bytes`] does.
pub fn read_lyrics(path: impl AsRef<Path>) -> Result<Lyrics, Error> {
    read_with(path.as_ref(), MAX_TEXT_BYTES, |bytes| Ok(Lyrics::from_bytes(bytes)?))
}

/// Reads a pronouncing dictionary in the format of [`Dictionary::parse`].
pub fn read_dictionary(path: impl AsRef<Path>) -> Result<Dictionary, Error> {
    read_with(path.as_ref(), MAX_TEXT_BYTES, |bytes| {
        Ok(Dictionary::parse(&decode_text(bytes, MAX_TEXT_BYTES)?)?)
    })
}

/// Hands `work` a text file of up to 1 GB, and names the file in any error.
pub fn with_corpus<T>(
    path: impl AsRef<Path>,
    work: impl Fn(&str) -> Result<T, cantus_lm::Error>,
) -> Result<T, Error> {
    read_with(path.as_ref(), cantus_lm::MAX_BYTES, |bytes| {
        Ok(work(&decode_text(bytes, cantus_lm::MAX_BYTES)?)?)
    })
}

/// Reads a language model from an ARPA file, or from one that [`Stored::save`] wrote.
pub fn read_ngrams(path: impl AsRef<Path>) -> Result<cantus_lm::Model, Error> {
    read_with(path.as_ref(), cantus_lm::MAX_BYTES, |bytes| match bytes.starts_with(cantus_store::MAGIC) {
        true => Ok(cantus_lm::Model::from_bytes(bytes)?),
        false => Ok(cantus_lm::Model::from_arpa(&decode_text(bytes, cantus_lm::MAX_BYTES)?)?),
    })
}
