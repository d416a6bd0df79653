use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use cantus_lyrics::{Dictionary, Lyrics, MAX_TEXT_BYTES, decode_text};

use crate::{Error, Stored};

/// Hands `parse` a file's bytes, and names the file in any error. At most one byte past `limit` is read, so
/// that a huge file is refused quickly.
pub(crate) fn read_with<T>(
    path: &Path,
    limit: usize,
    parse: impl Fn(&[u8]) -> Result<T, Error>,
) -> Result<T, Error> {
    if fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > limit as u64) {
        return Err(Error::TooLarge(limit >> 20).in_file(path));
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    read.map_err(Error::from).and_then(|_| parse(&bytes)).map_err(|error| error.in_file(path))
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
    read_with(path.as_ref(), cantus_lm::MAX_BYTES, |bytes| match bytes.starts_with(crate::stored::MAGIC) {
        true => cantus_lm::Model::from_bytes(bytes),
        false => Ok(cantus_lm::Model::from_arpa(&decode_text(bytes, cantus_lm::MAX_BYTES)?)?),
    })
}

/// The extensions of the audio files that are looked for in folders.
pub const AUDIO_EXTENSIONS: [&str; 16] = [
    "wav", "aif", "aiff", "aifc", "caf", "flac", "mp3", "aac", "m4a", "mp4", "ogg", "oga", "opus", "webm",
    "mka", "mkv",
];

/// Those of lyrics files.
pub const LYRICS_EXTENSIONS: [&str; 2] = ["lrc", "txt"];

/// What a folder holds, in order and without hidden files.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let listing = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|error| Error::Io(error).in_file(folder))?;
    paths.retain(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    paths.sort();
    Ok(paths)
}

/// Whether a path ends in one of the extensions, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// The files in a folder that have one of the extensions, in order and without hidden ones.
pub fn files_in(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, Error> {
    Ok(entries(folder)?.into_iter().filter(|path| has_extension(path, extensions)).collect())
}

/// As [`files_in`], with those of the folders inside it. Links to folders are not followed.
pub fn files_under(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in entries(folder)? {
        if path.symlink_metadata().is_ok_and(|entry| entry.is_dir()) {
            files.extend(files_under(&path, extensions)?);
        } else if has_extension(&path, extensions) {
            files.push(path);
        }
    }
    Ok(files)
}
