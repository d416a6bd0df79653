//! The shape that all classifiers share.
//!
//! Settings implement [`Fit`]. The algorithms number their classes from 0, and a [`Classifier`] pairs such a model
//! with the caller's labels.

use std::ops::Deref;

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::frames::best_columns;
use crate::label::{Classes, Label};

/// Settings from which a classifier is fitted.
///
/// ```
/// use cantus_classify::{Fit, KnnParams, Predict};
/// use ndarray::array;
///
/// let frames = array![[0.0], [0.2], [5.0], [5.2]];
/// let classifier = KnnParams::new(1).fit(frames.view(), &["low", "low", "high", "high"])?;
/// assert_eq!(classifier.predict(array![[4.0], [1.0]].view())?, ["high", "low"]);
/// assert_eq!(classifier.labels(), ["high", "low"]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
pub trait Fit<T: Real, L: Label = usize> {
    /// The fitted classifier.
    type Model: Predict<T, L>;

    /// Fits to rows with a label each.
    ///
    /// # Errors
    ///
    /// [`Error::Labels`] unless there is one for each row, [`Error::OneClass`] if all are the same,
    /// [`Error::NoData`] or [`Error::BadRow`] for unusable frames, and [`Error::Setting`].
    fn fit(&self, frames: ArrayView2<T>, labels: &[L]) -> Result<Self::Model, Error>;
}

/// A fitted classifier. Scores have a column for each class, in the sorted order of the labels.
///
/// Your own classifier needs only [`Self::scores`]. Its labels are then the columns' numbers, and
/// [`Classifier::new`] gives it others.
///
/// # Errors
///
/// Every method gives [`Error::Dimensions`] for frames of another width than in training, and [`Error::BadRow`] for
/// values that are not finite.
pub trait Predict<T: Real, L: Label = usize> {
    /// Rows by classes: the log of each class's probability, up to a constant for each row.
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error>;

    /// The label of each row.
    fn predict(&self, frames: ArrayView2<T>) -> Result<Vec<L>, Error> {
        let classes = best_columns(self.scores(frames)?.view());
        classes.into_iter().map(|class| L::from_class(class).ok_or(Error::NoLabel(class))).collect()
    }

    /// Rows by classes, each row summing to 1.
    fn probabilities(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        let mut scores = self.scores(frames)?;
        for row in cantus_math::rows_mut(&mut scores) {
            cantus_math::softmax(row);
        }
        Ok(scores)
    }

    /// A score for each class when all rows belong to one, such as the frames of a song. Higher is better.
    fn joint_scores(&self, frames: ArrayView2<T>) -> Result<Array1<T>, Error> {
        self.scores(frames)?.mean_axis(Axis(0)).ok_or(Error::NoData)
    }
}

/// A model of numbered classes, and the label of each. It dereferences to the model, for methods such as
/// [`Svm::decisions`](crate::Svm::decisions).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Classifier<M, L = usize> {
    model: M,
    labels: Vec<L>,
}

impl<M, L: Label> Classifier<M, L> {
    /// Gives class `i` of `model` the label `labels[i]`.
    pub fn new(model: M, labels: Vec<L>) -> Self {
        Self { model, labels }
    }

    /// Checks the training data, numbers its classes, and lets `fit` make the model.
    pub(crate) fn fit_with<T: Real>(
        frames: ArrayView2<T>,
        labels: &[L],
        fit: impl FnOnce(&Classes) -> Result<M, Error>,
    ) -> Result<Self, Error> {
        let (classes, labels) = Classes::of_data(frames, labels)?;
        Ok(Self::new(fit(&classes)?, labels))
    }

    /// The label of each column of the scores.
    #[doc(alias = "classes")]
    pub fn labels(&self) -> &[L] {
        &self.labels
    }

    /// The model alone, which predicts places in [`Self::labels`].
    pub fn into_model(self) -> M {
        self.model
    }
}

impl<M, L> Deref for Classifier<M, L> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.model
    }
}

impl<T: Real, M: Predict<T>, L: Label> Predict<T, L> for Classifier<M, L> {
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        self.model.scores(frames)
    }

    fn predict(&self, frames: ArrayView2<T>) -> Result<Vec<L>, Error> {
        let label = |class: usize| self.labels.get(class).cloned().ok_or(Error::NoLabel(class));
        self.model.predict(frames)?.into_iter().map(label).collect()
    }

    fn probabilities(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        self.model.probabilities(frames)
    }

    fn joint_scores(&self, frames: ArrayView2<T>) -> Result<Array1<T>, Error> {
        self.model.joint_scores(frames)
    }
}
