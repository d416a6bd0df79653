#![doc = include_str!("../README.md")]

mod chain;
mod divergence;
mod gaussian;
mod gmm;
mod kmeans;
mod knn;
mod supervised;
mod svm;
mod transform;

pub use chain::{Chain, ChainParams, Method};
pub use divergence::{Divergence, DivergenceParams};
pub use gaussian::{Densities, Discriminant, MixturesParams};
pub use gmm::{Covariance, Gmm, GmmBank, GmmParams, GmmStats};
pub use kmeans::{KMeans, KMeansParams};
pub use knn::{Knn, KnnParams};
pub use supervised::{Fit, MAX_CLASSES, Predict, median_smoothed};
pub use svm::{ClassWeights, Kernel, Svm, SvmParams};
pub use transform::{Power, Step, Transform};

/// Rows handled together, so that intermediate results stay in the cache.
const BLOCK: usize = 192;

/// Why a model could not be fitted, built or used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a model's parameter is out of range.
    #[error("invalid parameter: {0}")]
    Parameter(&'static str),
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
    #[error("there are {rows} rows but {labels} labels")]
    Labels {
        /// The rows.
        rows: usize,
        /// The labels.
        labels: usize,
    },
    /// All rows are in one class.
    #[error("all rows are in class {0}; at least two classes are needed")]
    OneClass(usize),
    /// A class below the highest has no rows.
    #[error("class {0} has no rows; number the classes from 0 without gaps")]
    EmptyClass(usize),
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

fn require(condition: bool, rule: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Parameter(rule)) }
}

fn check_frames<T: cantus_math::Real>(
    frames: ndarray::ArrayView2<T>,
    dimensions: usize,
) -> Result<(), Error> {
    if frames.ncols() != dimensions {
        return Err(Error::Dimensions { expected: dimensions, found: frames.ncols() });
    }
    // Leaves room for a square times a precision.
    let largest = T::max_value().powf(T::of(0.25));
    let fits = |fits: bool, value: &T| fits & (value.abs() < largest);
    if frames.fold(true, fits) {
        return Ok(());
    }
    Err(Error::BadRow(frames.rows().into_iter().take_while(|row| row.fold(true, fits)).count()))
}

/// The first best column of each row.
fn best_columns<T: cantus_math::Real>(scores: ndarray::ArrayView2<T>) -> impl Iterator<Item = usize> {
    (0..scores.nrows())
        .map(move |row| cantus_math::argmax(scores.row(row).as_standard_layout().as_slice()?))
        .map(Option::unwrap_or_default)
}

/// The variance of each dimension around its mean.
fn variances<T: cantus_math::Real>(
    frames: ndarray::ArrayView2<T>,
    mean: &ndarray::Array1<f64>,
) -> ndarray::Array1<f64> {
    let mut sums = ndarray::Array1::<f64>::zeros(mean.len());
    for frame in frames.rows() {
        ndarray::azip!((sum in &mut sums, x in frame, mean in mean) *sum += (x.widen() - mean).powi(2));
    }
    sums / frames.nrows() as f64
}

/// The mean row of data that is fit to train on.
fn training_mean<T: cantus_math::Real>(
    frames: ndarray::ArrayView2<T>,
) -> Result<ndarray::Array1<f64>, Error> {
    check_frames(frames, frames.ncols())?;
    if frames.is_empty() {
        return Err(Error::NoData);
    }
    Ok(frames.fold_axis(ndarray::Axis(0), 0.0, |sum, value| sum + value.widen()) / frames.nrows() as f64)
}
