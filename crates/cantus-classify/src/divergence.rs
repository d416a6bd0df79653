//! Nearest neighbours among mixtures (Mesaros, Virtanen and Klapuri, 2007).

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::classifier::{Classifier, Fit, Predict};
use crate::error::{Error, check_class_count, check_setting};
use crate::gmm::{Gmm, GmmParams};
use crate::label::{Label, MAX_CLASSES};

/// The most rows of each recording that are kept to estimate divergences, which bounds the model's size.
const KEPT_ROWS: usize = 1000;

/// Classifies a whole recording by the symmetric Kullback-Leibler divergence of its mixture from known ones.
///
/// The divergence is estimated on the recordings' own frames: the mean of `ln p(x) - ln q(x)` over those of `p`,
/// plus the reverse.
///
/// ```
/// use cantus_classify::{DivergenceParams, Fit, GmmParams, Predict};
/// use ndarray::array;
///
/// let frames = array![[-0.1], [0.1], [-4.0], [4.0]];
/// let labels = ["narrow", "narrow", "wide", "wide"];
/// let classifier = DivergenceParams::new(GmmParams::new(1)).fit(frames.view(), &labels)?;
/// let scores = classifier.joint_scores(array![[-3.0], [0.0], [5.0]].view())?;
/// assert!(scores[1] > scores[0]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "KL")]
pub struct DivergenceParams {
    /// The settings of every mixture.
    pub mixture: GmmParams,
}

/// A recording's mixture, and a sample of its frames.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "T: Real + Serialize", deserialize = "T: Real + Deserialize<'de>"))]
struct Example<T> {
    mixture: Gmm<T>,
    frames: Array2<T>,
}

/// Mixtures of known classes. [`Predict::joint_scores`] gives each class's least divergence, negated; single rows
/// get their highest likelihood.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "T: Real + Serialize", deserialize = "T: Real + Deserialize<'de>"))]
pub struct Divergence<T> {
    mixture: GmmParams,
    classes: Vec<Vec<Example<T>>>,
}

impl<T: Real> Example<T> {
    fn new(params: &GmmParams, frames: ArrayView2<T>) -> Result<Self, Error> {
        let mixture = params.fit(frames)?;
        let step = frames.nrows().div_ceil(KEPT_ROWS);
        Ok(Self { mixture, frames: frames.slice(s![..;step, ..]).to_owned() })
    }

    fn divergence_from(&self, other: &Self) -> Result<T, Error> {
        let own_scores = self.mixture.log_likelihoods(self.frames.view())?;
        let other_scores = other.mixture.log_likelihoods(self.frames.view())?;
        (own_scores - other_scores).mean().ok_or(Error::NoData)
    }
}

impl DivergenceParams {
    /// Compares mixtures with these settings.
    pub const fn new(mixture: GmmParams) -> Self {
        Self { mixture }
    }

    /// Fits a mixture to each group of each class, such as each song of a singer. [`Fit::fit`] fits one to a class.
    ///
    /// # Errors
    ///
    /// As [`Fit::fit`].
    pub fn fit_groups<T: Real, L: Label>(
        &self,
        frames: ArrayView2<T>,
        labels: &[L],
        groups: &[usize],
    ) -> Result<Classifier<Divergence<T>, L>, Error> {
        check_setting(groups.len() == labels.len(), "groups", "one for each row")?;
        Classifier::fit_with(frames, labels, |classes| {
            let examples = classes.rows.iter().map(|rows| self.examples(frames, rows, groups));
            Ok(Divergence { mixture: self.mixture, classes: examples.collect::<Result<_, _>>()? })
        })
    }

    /// An example for each group among some rows.
    fn examples<T: Real>(
        &self,
        frames: ArrayView2<T>,
        rows: &[usize],
        groups: &[usize],
    ) -> Result<Vec<Example<T>>, Error> {
        let mut rows = rows.to_vec();
        rows.sort_by_key(|&row| groups[row]);
        rows.chunk_by(|&a, &b| groups[a] == groups[b])
            .map(|group| Example::new(&self.mixture, frames.select(Axis(0), group).view()))
            .collect()
    }
}

impl<T: Real, L: Label> Fit<T, L> for DivergenceParams {
    type Model = Classifier<Divergence<T>, L>;

    fn fit(&self, frames: ArrayView2<T>, labels: &[L]) -> Result<Self::Model, Error> {
        self.fit_groups(frames, labels, &vec![0; labels.len()])
    }
}

impl<T: Real> Predict<T> for Divergence<T> {
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        check_class_count(self.classes.len(), MAX_CLASSES)?;
        let mut scores = Array2::from_elem((frames.nrows(), self.classes.len()), T::min_value());
        for (mut column, examples) in scores.columns_mut().into_iter().zip(&self.classes) {
            for example in examples {
                let likelihoods = example.mixture.log_likelihoods(frames)?;
                column.zip_mut_with(&likelihoods, |best, &score| *best = best.max(score));
            }
        }
        Ok(scores)
    }

    fn joint_scores(&self, frames: ArrayView2<T>) -> Result<Array1<T>, Error> {
        let query = Example::new(&self.mixture, frames)?;
        let mut scores = Array1::from_elem(self.classes.len(), T::min_value());
        for (best, examples) in scores.iter_mut().zip(&self.classes) {
            for known in examples {
                let divergence = query.divergence_from(known)? + known.divergence_from(&query)?;
                *best = best.max(-divergence);
            }
        }
        Ok(scores)
    }
}
