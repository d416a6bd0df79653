//! Output that is written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::Error;

/// Writes a file whole or not at all: an old one survives a failure, a full disk or being killed.
pub fn write_whole(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    write_whole_with(path, |out| out.write_all(bytes))
}

/// As [`write_whole`], for content that is written piece by piece.
pub fn write_whole_with(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let file = WholeFile::create(path.as_ref())?;
    file.named(write(&mut file.file()))?;
    file.commit()
}

enum Destination {
    /// A device or a pipe, which cannot be replaced.
    Direct(File),
    /// On Linux it has no name until it is whole, so a killed program leaves nothing behind.
    Replacing(AtomicWriteFile),
}

/// A file that takes its name only when it is committed.
pub struct WholeFile<'a> {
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
        AtomicWriteFile::open(target).map(Self::Replacing)
    }
}

impl<'a> WholeFile<'a> {
    /// Begins the file.
    pub fn create(path: &'a Path) -> Result<Self, Error> {
        Ok(Self {
            path,
            destination: Destination::of(path).map_err(|error| Error::from(error).in_file(path))?,
        })
    }

    /// Where its content goes.
    pub fn file(&self) -> &File {
        match &self.destination {
            Destination::Direct(file) => file,
            Destination::Replacing(file) => file.as_file(),
        }
    }

    /// Names this file in an error.
    fn named<T>(&self, result: Result<T, impl Into<Error>>) -> Result<T, Error> {
        result.map_err(|error| error.into().in_file(self.path))
    }

    /// Gives the file its name.
    pub fn commit(self) -> Result<(), Error> {
        let Destination::Replacing(file) = self.destination else { return Ok(()) };
        file.commit().map_err(|error| Error::from(error).in_file(self.path))
    }
}
