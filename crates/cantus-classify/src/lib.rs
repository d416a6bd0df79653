#![doc = include_str!("../README.md")]

mod gmm;
mod kmeans;

pub use gmm::{Covariance, Gmm, GmmBank, GmmParams, GmmStats};
pub use kmeans::{KMeans, KMeansParams};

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
    /// The data holds NaN or infinity, or values so large that their squares overflow.
    #[error("the data holds NaN, infinite or overflowing values")]
    NotFinite,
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
    if frames.fold(true, |fits, value| fits & (value.abs() < largest)) {
        Ok(())
    } else {
        Err(Error::NotFinite)
    }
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
