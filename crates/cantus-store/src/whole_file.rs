//! Output that is written whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::Error;
use crate::destination::{Destination, duplicate};

/// Writes bytes through a [`WholeFile`].
///
/// ```
/// let folder = tempfile::tempdir()?;
/// cantus_store::write_whole(folder.path().join("song.lrc"), b"[00:01.00]La la\n")?;
/// # Ok::<(), cantus_store::Error>(())
/// ```
///
/// # Errors
/// The file cannot be written. The error names it.
pub fn write_whole(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    write_whole_with(path, |out| out.write_all(bytes))
}

/// As [`write_whole`], for content that is written piece by piece.
///
/// # Errors
/// The file cannot be written, or `write` fails.
pub fn write_whole_with(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let file = WholeFile::create(path)?;
    write(&mut file.file()).map_err(|error| Error::from(error).in_file(path))?;
    file.commit()
}

/// A file that takes its name only when it is committed, so that an old one survives a failure, a full disk or being
/// killed. On Linux it has no name at all until then, and nothing is left behind.
///
/// An old file's permissions are kept, and a link is written through. What cannot be replaced is appended to:
/// standard output for `-`, a pipe, a device, or an open descriptor such as `/dev/stdout`.
#[derive(Debug)]
pub struct WholeFile<'a> {
    path: &'a Path,
    sink: Sink,
}

#[derive(Debug)]
enum Sink {
    Stream(File),
    Replacement(AtomicWriteFile),
}

impl Sink {
    fn open(path: &Path) -> Result<Self, Error> {
        Ok(match Destination::of(path)? {
            Destination::StandardOutput => Self::Stream(duplicate(io::stdout())?),
            Destination::StandardError => Self::Stream(duplicate(io::stderr())?),
            Destination::Stream(stream) => Self::Stream(File::options().append(true).open(stream)?),
            Destination::File(file) => Self::Replacement(AtomicWriteFile::open(file)?),
        })
    }
}

impl<'a> WholeFile<'a> {
    /// Begins the file. A named pipe waits here for its reader.
    ///
    /// # Errors
    /// The path is a folder, its folder is missing, or it may not be written.
    pub fn create(path: &'a Path) -> Result<Self, Error> {
        let sink = Sink::open(path).map_err(|error| error.in_file(path))?;
        Ok(Self { path, sink })
    }

    /// Where its content goes.
    pub fn file(&self) -> &File {
        match &self.sink {
            Sink::Stream(file) => file,
            Sink::Replacement(file) => file.as_file(),
        }
    }

    /// Whether the content is appended as it is written. A writer must then not seek, even where seeking succeeds.
    pub fn is_stream(&self) -> bool {
        matches!(self.sink, Sink::Stream(_))
    }

    /// Gives the file its name.
    ///
    /// # Errors
    /// The disk is full, or the old file cannot be replaced.
    pub fn commit(self) -> Result<(), Error> {
        match self.sink {
            Sink::Stream(_) => Ok(()),
            Sink::Replacement(file) => file.commit().map_err(|error| Error::from(error).in_file(self.path)),
        }
    }
}
