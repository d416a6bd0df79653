#![doc = include_str!("../README.md")]

mod arpa;
mod counts;
mod error;
mod estimate;
#[cfg(feature = "files")]
mod file;
mod gram;
mod index;
mod marginals;
mod mix;
mod model;
mod params;
mod prune;
mod query;
mod stored;
mod text;
mod vocabulary;

pub use cantus_store::Stored;
pub use error::{ArpaProblem, Error};
#[cfg(feature = "files")]
pub use file::{FileError, read_text};
pub use gram::MAX_ORDER;
pub use model::Model;
pub use params::{ModelParams, Smoothing};
pub use query::{Perplexity, State};
pub use text::MAX_BYTES;
pub use vocabulary::Vocabulary;
