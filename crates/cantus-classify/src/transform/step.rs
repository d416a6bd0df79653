//! The kinds of preparation, before and after fitting.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::box_cox::Power;
use super::project::{discriminant_axes, principal_axes};
use super::select::irmfsp;
use super::spread::Spread;
use crate::error::{Error, check_model, check_setting};
use crate::frames::{check_frames, check_training_frames, finite, inverse_deviations, mean, variances};
use crate::label::{Classes, Label};

/// A kind of preparation. One that asks for more dimensions than there are gives those there are.
///
/// ```
/// use cantus_classify::Step;
/// use ndarray::array;
///
/// let frames = array![[1.0, 10.0], [3.0, 11.0], [1.0, 20.0], [3.0, 21.0]];
/// let selection = Step::Irmfsp(1).fit(frames.view(), &["a", "a", "b", "b"])?;
/// assert_eq!(selection.apply(array![[2.0, 15.0]].view())?, array![[15.0]]);
///
/// let scaling = Step::Standardise.fit_unlabelled(frames.view())?;
/// assert_eq!(scaling.apply(array![[3.0, 15.5]].view())?, array![[1.0, 0.0]]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Step {
    /// Mean 0 and variance 1; a constant dimension becomes 0.
    #[doc(alias = "z-score")]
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
    /// For each dimension, what is subtracted from it and the factor after that.
    Scale(Vec<(T, T)>),
    /// Raises each dimension to a power.
    Powers(Vec<Power>),
    /// The number of dimensions that there are, and those that are kept, best first.
    Select(usize, Vec<usize>),
    /// Subtracts a mean, and multiplies by a matrix.
    Project(Array1<T>, Array2<T>),
}

impl Step {
    /// Fits the step. Only `Irmfsp` and `Lda` read the labels.
    ///
    /// # Errors
    ///
    /// As [`Fit::fit`](crate::Fit::fit), and [`Error::Constant`] if `Irmfsp` finds no dimension that varies.
    pub fn fit<T: Real, L: Label>(self, frames: ArrayView2<T>, labels: &[L]) -> Result<Transform<T>, Error> {
        let keeps_nothing = matches!(self, Self::Irmfsp(0) | Self::Pca(0) | Self::Lda(0));
        check_setting(!keeps_nothing, "dimensions", "at least 1")?;
        check_training_frames(frames)?;
        let spread = || {
            let (classes, _) = Classes::of_data(frames, labels)?;
            Spread::new(frames, &classes)
        };
        let projection = |axes: Array2<f64>| Transform::Project(mean(frames).mapv(T::of), axes.mapv(T::of));
        Ok(match self {
            Self::Standardise => standardisation(frames),
            Self::BoxCox => Transform::Powers(frames.columns().into_iter().map(Power::fit).collect()),
            Self::Irmfsp(count) => Transform::Select(frames.ncols(), irmfsp(spread()?, count)?),
            Self::Pca(count) => projection(principal_axes(frames, count)?),
            Self::Lda(count) => projection(discriminant_axes(spread()?, count)?),
        })
    }

    /// Fits a step that needs no labels.
    ///
    /// # Errors
    ///
    /// As [`Self::fit`]; `Irmfsp` and `Lda` give [`Error::Labels`].
    pub fn fit_unlabelled<T: Real>(self, frames: ArrayView2<T>) -> Result<Transform<T>, Error> {
        self.fit::<T, usize>(frames, &[])
    }
}

fn standardisation<T: Real>(frames: ArrayView2<T>) -> Transform<T> {
    let means = mean(frames);
    let factors = inverse_deviations::<T>(&variances(frames, &means), &means);
    Transform::Scale(means.iter().zip(factors).map(|(&mean, factor)| (T::of(mean), T::of(factor))).collect())
}

impl<T: Real> Transform<T> {
    /// The prepared rows.
    ///
    /// # Errors
    ///
    /// [`Error::Dimensions`] for frames of another width, [`Error::BadRow`] for values that are not finite, and
    /// [`Error::NotFinite`] if a result overflows.
    pub fn apply(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        check_frames(frames, self.input_dimensions())?;
        finite(match self {
            Self::Scale(scales) => Array2::from_shape_fn(frames.dim(), |(row, column)| {
                let (mean, factor) = scales[column];
                (frames[[row, column]] - mean) * factor
            }),
            Self::Powers(powers) => Array2::from_shape_fn(frames.dim(), |(row, column)| {
                T::of(powers[column].apply(frames[[row, column]].widen()))
            }),
            Self::Select(width, kept) => {
                check_model(kept.iter().all(|column| column < width), "a selected dimension does not exist")?;
                frames.select(Axis(1), kept)
            }
            Self::Project(mean, axes) => cantus_math::product((&frames - mean).view(), axes.view())?,
        })
    }

    fn input_dimensions(&self) -> usize {
        match self {
            Self::Scale(scales) => scales.len(),
            Self::Powers(powers) => powers.len(),
            Self::Select(width, _) => *width,
            Self::Project(mean, _) => mean.len(),
        }
    }
}
