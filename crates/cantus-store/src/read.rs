//! Reads a file of bounded size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::Error;

/// Whether a path is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The bytes of a file or pipe, or of standard input for `-`.
///
/// ```
/// let manifest = cantus_store::read("Cargo.toml".as_ref(), 1 << 20)?;
/// assert!(!manifest.is_empty());
/// # Ok::<(), cantus_store::Error>(())
/// ```
///
/// # Errors
/// The file cannot be read, or has more than `limit` bytes; such a file is refused without being read. The error
/// names it.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    let bytes = if is_standard_stream(path) {
        read_stream(io::stdin().lock(), Vec::new(), limit)
    } else {
        read_file(path, limit)
    };
    bytes.map_err(|error| error.in_file(path))
}

fn read_file(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(Error::IsFolder);
    }
    if metadata.len() > limit as u64 {
        return Err(Error::TooLarge(limit >> 20));
    }
    read_stream(file, Vec::with_capacity(metadata.len() as usize), limit)
}

fn read_stream(stream: impl Read, mut bytes: Vec<u8>, limit: usize) -> Result<Vec<u8>, Error> {
    stream.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(Error::TooLarge(limit >> 20));
    }
    Ok(bytes)
}
