#![doc = include_str!("../README.md")]

mod album;
mod error;
mod labels;
mod list;
mod material;
mod names;
mod numbers;
pub mod score;
mod table;
mod text;

pub use album::{Album, Song};
pub use cantus_lyrics::LYRICS_EXTENSIONS;
pub use cantus_store::{files_in, files_under, has_extension};
pub use error::Error;
pub use labels::{parse_labels, read_labels};
pub use list::{ListRow, parse_list, read_list};
pub use material::{Labelled, labelled_files};
pub use names::AUDIO_EXTENSIONS;
