#![doc = include_str!("../README.md")]

mod container;
mod error;
mod folder;
mod read;
mod whole_file;

pub use container::{MAGIC, Stored};
pub use error::Error;
pub use folder::{entries, files_in, files_under, has_extension};
pub use read::read;
pub use whole_file::{WholeFile, write_whole, write_whole_with};
