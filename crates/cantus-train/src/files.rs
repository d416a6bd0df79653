//! Reads files of the training material, naming them in errors.

use std::path::{Path, PathBuf};

use cantus::acoustic::RATE;
use cantus_audio::{Audio, Decoder};

use crate::Error;

pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|cause| Error::material(path, cause))
}

pub fn read_text(path: &Path) -> Result<String, Error> {
    std::fs::read_to_string(path).map_err(|cause| Error::material(path, cause))
}

/// A recording at the models' rate.
pub fn decode(path: &Path) -> Result<Audio, Error> {
    Decoder::open(path)
        .and_then(|decoder| decoder.resampled(RATE)?.read_to_end())
        .map_err(|cause| Error::material(path, cause))
}

/// What a folder holds, sorted so that no result depends on the file system.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let unreadable = |cause| Error::material(folder, cause);
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(unreadable)? {
        paths.push(entry.map_err(unreadable)?.path());
    }
    paths.sort();
    Ok(paths)
}
