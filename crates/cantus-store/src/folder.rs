//! Lists the files of a folder.

use std::io;
use std::path::{Path, PathBuf};

use crate::Error;

struct Entry {
    path: PathBuf,
    /// False for a link to a folder.
    is_folder: bool,
}

fn visible_entries(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            entries.push(Entry { path: entry.path(), is_folder: entry.file_type()?.is_dir() });
        }
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

fn listing(folder: &Path) -> Result<Vec<Entry>, Error> {
    visible_entries(folder).map_err(|error| match error.kind() {
        io::ErrorKind::NotADirectory => Error::NotFolder.in_file(folder),
        _ => Error::from(error).in_file(folder),
    })
}

/// What a folder holds, in order and without hidden files.
///
/// # Errors
/// The folder cannot be read.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    Ok(listing(folder)?.into_iter().map(|entry| entry.path).collect())
}

/// Whether a path ends in one of the extensions, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// The files in a folder that have one of the extensions, in order and without hidden ones.
///
/// ```
/// let manifests = cantus_store::files_in(".".as_ref(), &["toml"])?;
/// assert!(manifests[0].ends_with("Cargo.toml"));
/// # Ok::<(), cantus_store::Error>(())
/// ```
///
/// # Errors
/// The folder cannot be read.
pub fn files_in(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, Error> {
    let is_wanted = |entry: &Entry| !entry.is_folder && has_extension(&entry.path, extensions);
    Ok(listing(folder)?.into_iter().filter(is_wanted).map(|entry| entry.path).collect())
}

/// As [`files_in`], with those of the folders inside it. Links to folders are not followed, since they may loop.
///
/// # Errors
/// One of the folders cannot be read.
pub fn files_under(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for entry in listing(folder)? {
        if entry.is_folder {
            files.extend(files_under(&entry.path, extensions)?);
        } else if has_extension(&entry.path, extensions) {
            files.push(entry.path);
        }
    }
    Ok(files)
}
