#![doc = include_str!("../README.md")]

mod files;
mod labels;
mod list;
mod material;
pub mod score;

use cantus::{Error, Lyrics, Recording};
use cantus_math::parallel;

pub use cantus_lyrics::LYRICS_EXTENSIONS;
pub use cantus_store::{files_in, files_under, has_extension};
pub use files::AUDIO_EXTENSIONS;
pub use labels::{parse_labels, read_labels};
pub use list::{ListRow, parse_list, read_list};
pub use material::{Labelled, labelled_files};
