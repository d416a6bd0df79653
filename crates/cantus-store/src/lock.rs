//! Makes programs that update one file take turns.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::Error;
use crate::destination::Destination;

/// Hold one from loading a file until saving it, and no other holder's change is lost. Readers need none, since
/// files are replaced whole. It ends when it is dropped or the program dies.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("log.txt");
/// # cantus_store::write_whole(&path, b"first\n")?;
/// let lock = cantus_store::UpdateLock::acquire(&path)?;
/// let mut bytes = cantus_store::read(&path, 1 << 20)?;
/// bytes.extend(b"second\n");
/// cantus_store::write_whole(&path, &bytes)?;
/// drop(lock);
/// # Ok::<(), cantus_store::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "the lock ends when it is dropped"]
pub struct UpdateLock {
    _locked: Option<File>,
}

impl UpdateLock {
    /// Waits until nobody else holds a lock for a file of the same folder. The file need not exist.
    ///
    /// # Errors
    /// The path is a folder, or its folder is missing or cannot be locked.
    pub fn acquire(path: &Path) -> Result<Self, Error> {
        let Destination::File(file) = Destination::of(path).map_err(|error| error.in_file(path))? else {
            return Ok(Self { _locked: None });
        };
        let locked = lock_folder_of(&file).map_err(|error| Error::from(error).in_file(path))?;
        Ok(Self { _locked: Some(locked) })
    }
}

/// A lock on the file itself would be lost when the file is replaced. Only Unix can lock a folder, so elsewhere a
/// hidden file stands in for it.
fn lock_folder_of(file: &Path) -> io::Result<File> {
    let handle = if cfg!(unix) {
        File::open(file.with_file_name("."))?
    } else {
        File::create(file.with_file_name(".cantus.lock"))?
    };
    handle.lock()?;
    Ok(handle)
}
