//! The errors of this crate, and the checks that several metrics share.

use cantus_math::Real;

/// Why an estimate cannot be compared with its reference.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// They differ in length.
    #[error("the reference has {reference} values and the estimate {estimate}; both must cover the same")]
    Lengths {
        /// The reference's length.
        reference: usize,
        /// The estimate's length.
        estimate: usize,
    },
    /// There are no values.
    #[error("there is nothing to compare; check that the reference and the estimate are not empty")]
    Empty,
    /// The reference signal is all zeros, so no ratio is defined.
    #[error("the reference is silent; leave this recording out")]
    Silent,
    /// The value at this index is NaN or infinite.
    #[error("value {0} is NaN or infinite; remove it")]
    NotFinite(usize),
    /// The time at this index of a melody is no later than the one before it.
    #[error("time {0} is no later than the one before it; sort the rows by time and remove repeats")]
    Order(usize),
    /// There are more different labels than this limit.
    #[error("there are more than {0} different labels; check that they are classes and not scores")]
    TooManyClasses(usize),
    /// The item at this index has a label outside the given classes.
    #[error("item {0} has a label that is not among the classes; add it to them")]
    UnknownClass(usize),
    /// A sequence has more tokens than this limit.
    #[error("there are more than {0} tokens to compare; score each song by itself")]
    TooManyTokens(usize),
    /// The groups cannot fill the folds.
    #[error("{groups} groups cannot make {folds} folds; ask for between 2 and as many as there are groups")]
    Folds {
        /// The number of different groups.
        groups: usize,
        /// The number of folds asked for.
        folds: usize,
    },
    /// One source is silent or a filtered copy of the others.
    #[error("the sources cannot be told apart; leave out any that is silent or a copy of another")]
    DependentSources(#[source] cantus_math::Error),
}

pub(crate) fn check_finite(values: impl IntoIterator<Item = f64>) -> Result<(), Error> {
    match values.into_iter().position(|value| !value.is_finite()) {
        Some(index) => Err(Error::NotFinite(index)),
        None => Ok(()),
    }
}

/// Both must have the same length, which is not 0.
pub(crate) fn check_lengths<T>(reference: &[T], estimate: &[T]) -> Result<(), Error> {
    if reference.len() != estimate.len() {
        return Err(Error::Lengths { reference: reference.len(), estimate: estimate.len() });
    }
    if reference.is_empty() {
        return Err(Error::Empty);
    }
    Ok(())
}

/// As [`check_lengths`], and every difference must be finite.
pub(crate) fn check_pair<T: Real>(reference: &[T], estimate: &[T]) -> Result<(), Error> {
    check_lengths(reference, estimate)?;
    check_finite(reference.iter().zip(estimate).map(|(truth, guess)| truth.widen() - guess.widen()))
}
