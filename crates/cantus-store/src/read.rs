//! Reads a file of bounded size.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::Error;

/// The bytes of a file, which may have up to `limit` of them. A larger one is refused without being read.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    let too_large = || Error::TooLarge(limit >> 20).in_file(path);
    if fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > limit as u64) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    let outcome = File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    outcome.map_err(|error| Error::from(error).in_file(path))?;
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}
