//! Lists the files of a folder.

use std::path::{Path, PathBuf};

use crate::Error;

/// What a folder holds, in order and without hidden files.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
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
