//! Nearest neighbours among mixtures (Mesaros, Virtanen and Klapuri, 2007).

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::supervised::rows_of_classes;
use crate::{Error, Fit, Gmm, GmmParams, MAX_CLASSES, Predict, require};

/// The rows of each recording that are kept to estimate divergences.
const KEPT_ROWS: usize = 1000;

/// Classifies a whole recording by the symmetric Kullback-Leibler divergence of its mixture from known ones. It is
/// estimated on the recordings' own frames: the mean of `ln p(x) - ln q(x)` over those of `p`, and the reverse.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DivergenceParams {
    /// The settings of every mixture.
    pub mixture: GmmParams,
}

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
        let step = frames.nrows().div_ceil(KEPT_ROWS).max(1);
        Ok(Self { mixture: params.fit(frames)?, frames: frames.slice(ndarray::s![..;step, ..]).to_owned() })
    }

    fn divergence_from(&self, other: &Self) -> Result<T, Error> {
        let gaps = self.mixture.log_likelihoods(self.frames.view())?
            - other.mixture.log_likelihoods(self.frames.view())?;
        gaps.mean().ok_or(Error::NoData)
    }
}

impl DivergenceParams {
    /// Fits a mixture to each group of each class, such as each song of a singer. [`Fit::fit`] fits one to a class.
    pub fn fit_groups<T: Real>(
        &self,
        frames: ArrayView2<T>,
        labels: &[usize],
        groups: &[usize],
    ) -> Result<Divergence<T>, Error> {
        require(groups.len() == labels.len(), "each row needs a group")?;
        let class = |mut rows: Vec<usize>| {
            rows.sort_by_key(|&row| groups[row]);
            let each = rows.chunk_by(|&a, &b| groups[a] == groups[b]);
            each.map(|rows| Example::new(&self.mixture, frames.select(Axis(0), rows).view())).collect()
        };
        let classes = rows_of_classes(frames, labels)?.into_iter().map(class).collect::<Result<_, _>>()?;
        Ok(Divergence { mixture: self.mixture, classes })
    }
}

impl<T: Real> Fit<T> for DivergenceParams {
    type Model = Divergence<T>;

    fn fit(&self, frames: ArrayView2<T>, labels: &[usize]) -> Result<Divergence<T>, Error> {
        self.fit_groups(frames, labels, labels)
    }
}

impl<T: Real> Predict<T> for Divergence<T> {
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        require(self.classes.len() <= MAX_CLASSES, "there must be at most 10000 classes")?;
        let mut scores = Array2::from_elem((frames.nrows(), self.classes.len()), T::min_value());
        for (mut column, examples) in scores.columns_mut().into_iter().zip(&self.classes) {
            for example in examples {
                column.zip_mut_with(&example.mixture.log_likelihoods(frames)?, |best, &score| {
                    *best = best.max(score)
                });
            }
        }
        Ok(scores)
    }

    fn joint_scores(&self, frames: ArrayView2<T>) -> Result<Array1<T>, Error> {
        let query = Example::new(&self.mixture, frames)?;
        let nearer = |best: T, known: &Example<T>| {
            Ok(best.max(-query.divergence_from(known)? - known.divergence_from(&query)?))
        };
        self.classes.iter().map(|examples| examples.iter().try_fold(T::min_value(), nearer)).collect()
    }
}
