#![doc = include_str!("../README.md")]

mod container;
#[cfg(feature = "write")]
mod destination;
mod error;
mod folder;
#[cfg(feature = "write")]
mod lock;
mod read;
#[cfg(feature = "write")]
mod whole_file;

pub use container::{MAGIC, Stored, decode};
pub use error::Error;
pub use folder::{entries, files_in, files_under, has_extension};
#[cfg(feature = "write")]
pub use lock::UpdateLock;
pub use read::{is_standard_stream, read};
#[cfg(feature = "write")]
pub use whole_file::{WholeFile, write_whole, write_whole_with};
