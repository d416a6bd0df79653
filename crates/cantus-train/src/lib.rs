#![doc = include_str!("../README.md")]

pub mod augment;
pub mod corpus;
mod error;
mod files;
pub mod gmm;
pub mod lexicon;
pub mod neural;
mod recipe;
mod rng;
pub mod take;
mod text;

pub use error::Error;
pub use recipe::{FalseAlarms, Recipe, Stage};
pub use rng::Rng;

/// Receives a line of progress now and then.
pub type Report<'a> = &'a (dyn Fn(&str) + Sync);
