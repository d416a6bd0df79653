//! Steps that prepare features. Each is fitted to training data alone.

mod box_cox;
mod project;
mod select;

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

pub use self::box_cox::Power;
use crate::{Error, check_frames, require, training_mean};

/// A kind of preparation. One that asks for more dimensions than there are gives those there are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Mean 0 and variance 1; a constant dimension becomes 0.
    Standardise,
    /// The power that makes each dimension most Gaussian (Box and Cox, 1964), after a shift to positive values.
    BoxCox,
    /// This many dimensions by inertia ratio maximisation with feature space projection (Peeters, 2003).
    Irmfsp(usize),
    /// This many principal components.
    Pca(usize),
    /// This many of Fisher's discriminant directions, fewer than the classes, with variance 1 within classes.
    Lda(usize),
}

/// A fitted [`Step`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Transform<T> {
    /// Subtracts from each dimension, and multiplies it.
    Scale(Vec<(T, T)>),
    /// Raises each dimension to a power.
    Powers(Vec<Power>),
    /// Keeps some of a number of dimensions, best first.
    Select(usize, Vec<usize>),
    /// Subtracts a mean, and multiplies by a matrix.
    Project(Array1<T>, Array2<T>),
}

impl Step {
    /// Fits the step. Only `Irmfsp` and `Lda` read the labels.
    pub fn fit<T: Real>(self, frames: ArrayView2<T>, labels: &[usize]) -> Result<Transform<T>, Error> {
        require(
            !matches!(self, Self::Irmfsp(0) | Self::Pca(0) | Self::Lda(0)),
            "at least one dimension must be kept",
        )?;
        let mean = training_mean(frames)?;
        let axes = match self {
            Self::Standardise => {
                let scales =
                    inverse_deviations(&crate::variances(frames, &mean), &mean, T::epsilon().widen());
                return Ok(Transform::Scale(
                    mean.iter().zip(scales).map(|(&mean, scale)| (T::of(mean), T::of(scale))).collect(),
                ));
            }
            Self::BoxCox => {
                return Ok(Transform::Powers(frames.columns().into_iter().map(Power::fit).collect()));
            }
            Self::Irmfsp(count) => {
                return Ok(Transform::Select(frames.ncols(), select::irmfsp(frames, labels, count)?));
            }
            Self::Pca(count) => project::principal(frames, count)?,
            Self::Lda(count) => project::discriminant(frames, labels, count)?,
        };
        Ok(Transform::Project(mean.mapv(T::of), axes.mapv(T::of)))
    }
}

/// 0 for a dimension that varies only by rounding.
fn inverse_deviations(variances: &Array1<f64>, mean: &Array1<f64>, epsilon: f64) -> Array1<f64> {
    let inverse = |(variance, mean): (&f64, &f64)| {
        if variance.sqrt() > (4.0 * epsilon * mean.abs()).max(1e-20) { variance.sqrt().recip() } else { 0.0 }
    };
    variances.iter().zip(mean).map(inverse).collect()
}

impl<T: Real> Transform<T> {
    /// The prepared rows.
    pub fn apply(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        let each = |width, value: &dyn Fn(usize, T) -> T| {
            check_frames(frames, width)
                .map(|()| Array2::from_shape_fn(frames.dim(), |at| value(at.1, frames[at])))
        };
        let result = match self {
            Self::Scale(scales) => {
                each(scales.len(), &|column, x| (x - scales[column].0) * scales[column].1)?
            }
            Self::Powers(powers) => each(powers.len(), &|column, x| T::of(powers[column].apply(x.widen())))?,
            Self::Select(width, kept) => {
                require(kept.iter().all(|column| column < width), "a selected dimension does not exist")?;
                check_frames(frames, *width)?;
                frames.select(Axis(1), kept)
            }
            Self::Project(mean, axes) => {
                check_frames(frames, mean.len())?;
                cantus_math::product((&frames - mean).view(), axes.view())?
            }
        };
        if result.iter().all(|value| value.is_finite()) { Ok(result) } else { Err(Error::NotFinite) }
    }
}
