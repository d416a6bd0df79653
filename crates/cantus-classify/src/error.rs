//! The crate's errors, and the checks that raise them.

/// Why a model could not be fitted, built or used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or an argument is out of range.
    #[error("`{name}` must be {rule}")]
    Setting {
        /// The field or argument.
        name: &'static str,
        /// The values that it may have.
        rule: &'static str,
    },
    /// The parts of a model, as given or as stored, contradict each other.
    #[error("the model is not valid: {0}")]
    InvalidModel(&'static str),
    /// Statistics were used with another model than the one that they were gathered with.
    #[error("the statistics belong to another model; gather them again with this one")]
    ForeignStatistics,
    /// A name is not one of [`Method::NAMES`](crate::Method::NAMES).
    #[error(
        "the classifier {0:?} is not known; use gmm, gmm-map, knn, svm, svm-linear, lda, qda, kl or kl-song"
    )]
    UnknownMethod(String),
    /// There are no rows or no columns to fit.
    #[error("there is no data to fit")]
    NoData,
    /// A row, counted from 0, holds NaN or infinity, or values so large that their squares overflow.
    #[error("row {0} holds NaN, infinite or overflowing values")]
    BadRow(usize),
    /// A result overflowed.
    #[error("the values are too large for the model; standardise them")]
    NotFinite,
    /// No dimension varies.
    #[error("every dimension is constant, so there is nothing to select")]
    Constant,
    /// The labels are not one for each row.
    #[error("there are {rows} rows but {labels} labels; give one for each")]
    Labels {
        /// The rows, or the recordings.
        rows: usize,
        /// The labels.
        labels: usize,
    },
    /// All rows have the same label.
    #[error("all rows have the same label; at least two classes are needed")]
    OneClass,
    /// There are more different labels than the classifier takes.
    #[error("there are more than {limit} different labels; check that they name classes")]
    TooManyClasses {
        /// The most that it takes.
        limit: usize,
    },
    /// A classifier chose a class, counted from 0, for which it has no label.
    #[error("the classifier has no label for class {0}")]
    NoLabel(usize),
    /// The data is too wide for a full covariance matrix.
    #[error("the data has {found} dimensions; select at most {limit}")]
    TooManyDimensions {
        /// The most that the method takes.
        limit: usize,
        /// The data's.
        found: usize,
    },
    /// The data's width is not the model's.
    #[error("the model has {expected} dimensions, the data {found}")]
    Dimensions {
        /// The model's.
        expected: usize,
        /// The data's.
        found: usize,
    },
    /// A matrix operation failed.
    #[error(transparent)]
    Math(#[from] cantus_math::Error),
}

pub(crate) fn check_setting(is_valid: bool, name: &'static str, rule: &'static str) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::Setting { name, rule }) }
}

pub(crate) fn check_model(is_valid: bool, problem: &'static str) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::InvalidModel(problem)) }
}

pub(crate) fn check_class_count(classes: usize, limit: usize) -> Result<(), Error> {
    if classes <= limit { Ok(()) } else { Err(Error::TooManyClasses { limit }) }
}

pub(crate) fn check_dimension_count(found: usize, limit: usize) -> Result<(), Error> {
    if found <= limit { Ok(()) } else { Err(Error::TooManyDimensions { limit, found }) }
}
