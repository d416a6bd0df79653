#![doc = include_str!("../README.md")]

mod adapt;
mod beam;
mod forced;
mod general;
mod phone_models;
mod scorer;
mod scores;
mod spot;
mod unit;

pub use adapt::{Adaptation, AdaptationData, Classes, Shape};
pub use beam::{Arc, Beam, Entry, Hypothesis, LanguageModel, Lattice, LexiconTree, RecognisedWord};
pub use forced::*;
pub use general::{Hmm, Posteriors};
pub use phone_models::{PhoneModels, PhoneStats};
pub use scorer::PhoneScorer;
pub use scores::FrameScores;
pub use spot::{Sighting, Spotter};
pub use unit::{State, Unit};

/// Why a model could not be built, trained or searched.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A model, script or setting is malformed.
    #[error("invalid model or script: {0}")]
    Invalid(&'static str),
    /// No sequence of states fits the frames.
    #[error("no path through the model fits the {0} frames")]
    NoPath(usize),
    /// A score is NaN, or too large to add up.
    #[error("a score in frame {0} is NaN or too large")]
    BadScore(usize),
    /// The scores have fewer columns than the model uses.
    #[error("the model needs {needed} columns of scores, but there are {found}")]
    Columns {
        /// The model's.
        needed: usize,
        /// The scores'.
        found: usize,
    },
    /// The caller stopped the search.
    #[error("the search was cancelled")]
    Cancelled,
    /// A mixture could not be scored or updated.
    #[error(transparent)]
    Mixture(#[from] cantus_classify::Error),
    /// A matrix operation failed.
    #[error(transparent)]
    Math(#[from] cantus_math::Error),
}

fn require(condition: bool, rule: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Invalid(rule)) }
}

/// The index and value of the first largest value.
fn best<T: cantus_math::Real>(values: impl IntoIterator<Item = T>) -> (usize, T) {
    values
        .into_iter()
        .enumerate()
        .fold((0, T::neg_infinity()), |best, next| if next.1 > best.1 { next } else { best })
}
