//! Reads models and texts from files, as people keep them.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cantus_store::Stored;
use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;

use crate::error::Error;
use crate::model::Model;
use crate::text::MAX_BYTES;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Why a file could not be read. Every message names the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// It could not be opened or is too large, or a stored model in it is damaged.
    #[error(transparent)]
    Store(#[from] cantus_store::Error),
    /// It could not be unpacked.
    #[error("{}: the gzip data is damaged or cut off ({cause}); copy it again", path.display())]
    Gzip {
        /// The file.
        path: PathBuf,
        /// What the decoder found.
        #[source]
        cause: io::Error,
    },
    /// It is not text in a known encoding.
    #[error(
        "{}: it is not UTF-8 or UTF-16 text; save it as UTF-8, and unpack any compression but gzip",
        path.display()
    )]
    NotText {
        /// The file.
        path: PathBuf,
    },
    /// Its text is not a model.
    #[error("{}: {cause}", path.display())]
    Content {
        /// The file.
        path: PathBuf,
        /// What is wrong with the text.
        #[source]
        cause: Error,
    },
}

impl Model {
    /// Reads an ARPA file, or one that [`Stored::save`] wrote. Either may be gzipped, and `-` is standard input.
    ///
    /// ```
    /// use cantus_lm::{Model, ModelParams};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("lyrics.arpa");
    /// ModelParams::new(2).fit("row your boat")?.write_arpa(std::fs::File::create(&path)?)?;
    /// assert_eq!(Model::open(&path)?.sizes(), [6, 4]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`read_text`], and [`FileError::Content`] for a malformed ARPA file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let bytes = read_unpacked(path, MAX_BYTES)?;
        if bytes.starts_with(cantus_store::MAGIC) {
            return Ok(Self::from_bytes(&bytes).map_err(|error| error.in_file(path))?);
        }
        Self::from_arpa(&decode(bytes, path)?)
            .map_err(|cause| FileError::Content { path: path.into(), cause })
    }
}

/// Reads a text to estimate from or to score: UTF-8, or UTF-16 with a byte order mark. It may be gzipped, and `-` is
/// standard input.
///
/// # Errors
/// The file cannot be read or unpacked, is not text, or has more than [`MAX_BYTES`] once unpacked.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, FileError> {
    decode(read_unpacked(path.as_ref(), MAX_BYTES)?, path.as_ref())
}

fn read_unpacked(path: &Path, limit: usize) -> Result<Vec<u8>, FileError> {
    let bytes = cantus_store::read(path, limit)?;
    if !bytes.starts_with(&GZIP_MAGIC) {
        return Ok(bytes);
    }
    let mut unpacked = Vec::new();
    let mut bounded = MultiGzDecoder::new(&bytes[..]).take(limit as u64 + 1);
    bounded.read_to_end(&mut unpacked).map_err(|cause| FileError::Gzip { path: path.into(), cause })?;
    if unpacked.len() > limit {
        return Err(cantus_store::Error::TooLarge(limit >> 20).in_file(path).into());
    }
    Ok(unpacked)
}

fn decode(bytes: Vec<u8>, path: &Path) -> Result<String, FileError> {
    let text = match Encoding::for_bom(&bytes) {
        Some((encoding, _)) if encoding != UTF_8 => {
            encoding.decode_without_bom_handling_and_without_replacement(&bytes).map(String::from)
        }
        _ => String::from_utf8(bytes).ok(),
    };
    // UTF-16 without its mark is valid UTF-8 full of zeros.
    text.filter(|text| !text.contains('\0')).ok_or_else(|| FileError::NotText { path: path.into() })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;

    #[test]
    fn the_limit_applies_to_what_is_unpacked() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut encoder = GzEncoder::new(file.as_file(), Compression::fast());
        encoder.write_all(&[b'a'; 100_000]).unwrap();
        encoder.finish().unwrap();
        assert_eq!(read_unpacked(file.path(), 100_000).unwrap().len(), 100_000);
        let error = read_unpacked(file.path(), 99_999).unwrap_err();
        assert!(error.to_string().contains("more than"), "{error}");
    }
}
