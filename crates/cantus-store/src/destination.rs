//! What an output path leads to.
//!
//! Links are followed one at a time instead of with `canonicalize`, for two reasons. A link's target may not exist
//! yet. And `/dev/stdout` leads through `/proc/self/fd/1` to the file that the shell opened, which must be
//! written through that descriptor and never replaced.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::{Error, is_standard_stream};

/// The longest chain of links, as in Linux.
const MAX_LINKS: usize = 40;

pub enum Destination {
    StandardOutput,
    StandardError,
    /// A device, a pipe or another open descriptor.
    Stream(PathBuf),
    /// A regular file or a free name, as an absolute path without links.
    File(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> Result<Self, Error> {
        if is_standard_stream(path) {
            return Ok(Self::StandardOutput);
        }
        if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(Error::IsFolder);
        }
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let (folder, name) = path.parent().zip(path.file_name()).ok_or(Error::IsFolder)?;
            let folder = real_folder(folder)?;
            if lists_descriptors(&folder) {
                return Ok(Self::of_descriptor(&folder, name));
            }
            path = folder.join(name);
            match fs::symlink_metadata(&path) {
                Ok(entry) if entry.is_symlink() => path = folder.join(fs::read_link(&path)?),
                Ok(entry) if !entry.is_file() => return Ok(Self::Stream(path)),
                _ => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("its links form a loop").into())
    }

    fn of_descriptor(folder: &Path, number: &OsStr) -> Self {
        let is_ours =
            folder == "/dev/fd" || fs::canonicalize("/proc/self").is_ok_and(|us| folder.starts_with(us));
        match number.to_str() {
            Some("1") if is_ours => Self::StandardOutput,
            Some("2") if is_ours => Self::StandardError,
            _ => Self::Stream(folder.join(number)),
        }
    }
}

fn real_folder(folder: &Path) -> Result<PathBuf, Error> {
    fs::canonicalize(folder).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Error::MissingFolder(error),
        _ => error.into(),
    })
}

/// Linux has `/proc/PID/fd`, and macOS and the BSDs `/dev/fd`.
fn lists_descriptors(folder: &Path) -> bool {
    folder == "/dev/fd" || (folder.starts_with("/proc") && folder.ends_with("fd"))
}

/// A second handle to a standard stream. It shares the stream's position, which opening it anew would not.
#[cfg(not(windows))]
pub fn duplicate(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

/// A second handle to a standard stream.
#[cfg(windows)]
pub fn duplicate(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}
