#![doc = include_str!("../README.md")]

mod error;
#[cfg(feature = "models")]
mod folder;
mod index;
mod query;
mod shortlist;
mod text;

use cantus_math::parallel;

pub use cantus_store::Stored;
pub use error::Error;
pub use index::{Index, MAX_INDEXED_WORDS};
pub use query::{Match, Query};
pub use shortlist::{TRIGRAMS, trigram};
