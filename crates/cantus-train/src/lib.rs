#![doc = include_str!("../README.md")]

pub mod augment;
pub mod corpus;
mod dice;
pub mod gmm;
pub mod lexicon;
pub mod neural;
mod recipe;
pub mod take;
mod text;

pub use dice::Dice;
pub use recipe::Recipe;

/// Why a recipe stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The training material is missing or malformed.
    #[error("{0}")]
    Data(String),
    /// One of the libraries failed.
    #[error(transparent)]
    Library(cantus::Error),
}

impl<E: Into<cantus::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Library(error.into())
    }
}

/// Hears a line about each step of a recipe.
pub type Report<'a> = &'a (dyn Fn(&str) + Sync);

fn in_file(path: &std::path::Path, cause: impl std::fmt::Display) -> Error {
    Error::Data(format!("{}: {cause}", path.display()))
}

fn read_text(path: &std::path::Path) -> Result<String, Error> {
    std::fs::read_to_string(path).map_err(|cause| in_file(path, cause))
}
