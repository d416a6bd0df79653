//! The crate's errors, and the checks that raise them.

/// Why a model could not be built, trained or searched.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A model or script is malformed.
    #[error("invalid model or script: {0}")]
    Invalid(&'static str),
    /// A setting is out of its range.
    #[error("{name} must be {range}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// The values that it may have.
        range: &'static str,
    },
    /// Two things that belong together differ in size.
    #[error("expected {expected} {what}, but found {found}")]
    Size {
        /// What was counted.
        what: &'static str,
        /// The number that the model needs.
        expected: usize,
        /// The number that was given.
        found: usize,
    },
    /// An index refers to a unit, state or column that does not exist.
    #[error("there is no {what} {index}; there are {count}, counted from 0")]
    Index {
        /// What the index refers to.
        what: &'static str,
        /// The index.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// The input is past a stated limit.
    #[error("there are more than {limit} {what}")]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
    },
    /// Start or transition probabilities are negative, or do not sum to 1.
    #[error("the start probabilities, and each row of the transitions, must be at least 0 and sum to 1")]
    NotProbabilities,
    /// The frames are too few, or too much alike, to estimate a model or transform from.
    #[error("the frames are too few or too much alike to learn from; give more")]
    TooLittleData,
    /// No sequence of states fits the frames.
    #[error("no path through the model fits the {0} frames")]
    NoPath(usize),
    /// A score is NaN, or too large to add up.
    #[error("a score in frame {0} is NaN or too large")]
    BadScore(usize),
    /// The scores have fewer columns than the model uses.
    #[error("the model needs {needed} columns of scores, but there are {found}")]
    Columns {
        /// The number that the model uses.
        needed: usize,
        /// The number that the scores have.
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

/// Fails with [`Error::Invalid`] unless `condition` holds.
pub(crate) fn require(condition: bool, rule: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Invalid(rule)) }
}

/// Fails with [`Error::Setting`] unless `is_in_range`.
pub(crate) fn check_setting(is_in_range: bool, name: &'static str, range: &'static str) -> Result<(), Error> {
    if is_in_range { Ok(()) } else { Err(Error::Setting { name, range }) }
}

/// Fails with [`Error::Size`] unless the sizes are equal.
pub(crate) fn check_size(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Size { what, expected, found }) }
}

/// Fails with [`Error::Index`] unless `index` is below `count`.
pub(crate) fn check_index(what: &'static str, index: usize, count: usize) -> Result<(), Error> {
    if index < count { Ok(()) } else { Err(Error::Index { what, index, count }) }
}

/// Fails with [`Error::TooMany`] if `count` is above `limit`.
pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooMany { what, limit }) }
}
