//! Why a recipe stops.

use std::path::{Path, PathBuf};

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a recipe stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file of the training material is missing or malformed.
    #[error("cannot read {}; the README of cantus-train says what the data and work folders hold", path.display())]
    Material {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        source: Cause,
    },
    /// A data set's index lacks a column.
    #[error("{} has no column `{column}`", index.display())]
    MissingColumn {
        /// The index file.
        index: PathBuf,
        /// The column's name.
        column: &'static str,
    },
    /// The stored phone times belong to other speech.
    #[error("{} times {timed} utterances, but there are {found}; delete it to time them again", path.display())]
    StalePhoneTimes {
        /// The file of times.
        path: PathBuf,
        /// The utterances that it holds.
        timed: usize,
        /// The utterances in the data sets.
        found: usize,
    },
    /// One kind of material is empty.
    #[error("there are no {0} to train on")]
    NoMaterial(&'static str),
    /// Some speech is in a language for which no pronouncer was given.
    #[error("some speech is in the language `{0}`; add its pronouncer")]
    NoPronouncer(&'static str),
    /// The MIDI synthesiser refused its settings.
    #[error("the synthesiser cannot start")]
    Synthesiser(#[source] Cause),
    /// One of the libraries failed.
    #[error(transparent)]
    Library(cantus::Error),
}

impl Error {
    pub(crate) fn material(path: &Path, cause: impl Into<Cause>) -> Self {
        Self::Material { path: path.into(), source: cause.into() }
    }
}

impl<E: Into<cantus::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Library(error.into())
    }
}
