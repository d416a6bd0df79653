#![doc = include_str!("../README.md")]

mod alignment;
mod classes;
mod melody;
mod recognition;
mod separation;
mod validation;

pub use alignment::{OnsetErrors, TOLERANCE, line_error, onset_errors};
pub use classes::Confusion;
pub use melody::{MelodyScores, melody_scores};
pub use recognition::{Edits, top_n};
pub use separation::{SourceScores, gnsdr, sdr, si_sdr, source_scores};
pub use validation::{Fold, cross_database, grouped_folds};

/// Why an estimate cannot be compared with its reference.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// They differ in length.
    #[error("the reference has {0} values and the estimate {1}; both must cover the same")]
    Lengths(usize, usize),
    /// There is nothing to compare, or a reference is silent.
    #[error("there is nothing to compare")]
    Empty,
    /// A value is NaN or infinite.
    #[error("value {0} is NaN or infinite")]
    NotFinite(usize),
    /// A melody's times do not rise.
    #[error("the times must rise")]
    Order,
    /// The input is past a limit.
    #[error("there are more than {0}")]
    TooMany(&'static str),
    /// The groups cannot fill the folds.
    #[error("{groups} groups cannot make {folds} folds; ask for between 2 and as many as there are groups")]
    Folds {
        /// The different groups.
        groups: usize,
        /// The folds asked for.
        folds: usize,
    },
    /// The references are too alike to tell apart.
    #[error(transparent)]
    Math(#[from] cantus_math::Error),
}

fn check_finite(values: impl IntoIterator<Item = f64>) -> Result<(), Error> {
    values
        .into_iter()
        .position(|value| !value.is_finite())
        .map_or(Ok(()), |index| Err(Error::NotFinite(index)))
}

fn check_pair<T: cantus_math::Real>(reference: &[T], estimate: &[T]) -> Result<(), Error> {
    if reference.len() != estimate.len() {
        return Err(Error::Lengths(reference.len(), estimate.len()));
    }
    check_finite(reference.iter().zip(estimate).map(|(a, b)| a.widen() - b.widen()))?;
    if reference.is_empty() { Err(Error::Empty) } else { Ok(()) }
}
