use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use cantus_lyrics::{Dictionary, Lyrics, MAX_TEXT_BYTES, decode_text};
use tempfile::NamedTempFile;

use crate::Error;

/// Hands `parse` a file's bytes, and names the file in any error. At most one byte past `limit` is read, so
/// that a huge file is refused quickly.
pub(crate) fn read_with<T>(
    path: &Path,
    limit: usize,
    parse: impl Fn(&[u8]) -> Result<T, Error>,
) -> Result<T, Error> {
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
    read_with(path.as_ref(), MAX_TEXT_BYTES, |bytes| Ok(Dictionary::parse(&decode_text(bytes)?)?))
}

/// Writes a file whole or not at all: an old one survives a failure, a full disk or being killed.
pub fn write_whole(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    let file = WholeFile::create(path.as_ref())?;
    file.named(file.file().write_all(bytes))?;
    file.commit()
}

enum Destination {
    /// A device or a pipe, which cannot be replaced.
    Direct(File),
    /// A temporary file beside the one that it will replace.
    Replacing(NamedTempFile, PathBuf),
}

/// A file that takes its name only when it is committed.
pub(crate) struct WholeFile<'a> {
    path: &'a Path,
    destination: Destination,
}

impl Destination {
    fn of(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return File::create(path).map(Self::Direct);
        }
        let target = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        let folder = target.parent().unwrap_or(Path::new("."));
        // `create_new` gives the usual permissions, where a plain temporary file would be private.
        let file =
            tempfile::Builder::new().prefix(".cantus-").make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self::Replacing(file, target))
    }
}

impl<'a> WholeFile<'a> {
    pub fn create(path: &'a Path) -> Result<Self, Error> {
        Ok(Self {
            path,
            destination: Destination::of(path).map_err(|error| Error::from(error).in_file(path))?,
        })
    }

    pub fn file(&self) -> &File {
        match &self.destination {
            Destination::Direct(file) => file,
            Destination::Replacing(file, _) => file.as_file(),
        }
    }

    /// Names this file in an error.
    pub fn named<T>(&self, result: Result<T, impl Into<Error>>) -> Result<T, Error> {
        result.map_err(|error| error.into().in_file(self.path))
    }

    pub fn commit(self) -> Result<(), Error> {
        let Destination::Replacing(file, target) = self.destination else { return Ok(()) };
        let replaced = file.as_file().sync_data().and_then(|()| Ok(file.persist(target).map(drop)?));
        replaced.map_err(|error| Error::from(error).in_file(self.path))
    }
}
