#![doc = include_str!("../README.md")]

mod bag_of_words;
mod content;
mod error;
#[cfg(feature = "models")]
mod folder;
mod index;
mod merge;
mod packed;
mod query;
mod shortlist;
mod text;
mod version_1;

pub use cantus_store::Stored;
pub use error::Error;
pub use index::{Index, MAX_INDEXED_WORDS};
pub use query::{Match, Query};
pub use shortlist::{TRIGRAMS, trigram};
