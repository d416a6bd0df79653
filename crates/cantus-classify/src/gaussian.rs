//! Classifiers with a density for each class.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis, array};
use serde::{Deserialize, Serialize};

use crate::classifier::{Classifier, Fit, Predict};
use crate::error::{Error, check_dimension_count};
use crate::frames::Scatter;
use crate::gmm::{Covariance, Gmm, GmmParams};
use crate::label::{Classes, Label};

/// A full Gaussian of this many dimensions has half a million terms.
const MAX_DISCRIMINANT_DIMENSIONS: usize = 1024;

/// A Gaussian mixture for each class, and equal priors.
///
/// ```
/// use cantus_classify::{Fit, MixturesParams, Predict};
/// use ndarray::array;
///
/// let frames = array![[-5.1], [-4.9], [4.9], [5.1], [-0.5], [0.5]];
/// let labels = ["outer", "outer", "outer", "outer", "inner", "inner"];
/// let classifier = MixturesParams::new(2).fit(frames.view(), &labels)?;
/// assert_eq!(classifier.predict(array![[-5.0], [0.4]].view())?, ["outer", "inner"]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MixturesParams {
    /// The mixtures' settings.
    pub mixture: GmmParams,
    /// If set, a universal background model (UBM) is fitted to all classes, and each adapts it as [`Gmm::adapted`]
    /// does. Otherwise each is fitted by maximum likelihood.
    pub relevance: Option<f64>,
}

/// One Gaussian for each class, with priors from the classes' sizes (Hastie, Tibshirani and Friedman, chapter 4.3).
///
/// ```
/// use cantus_classify::{Discriminant, Fit, Predict};
/// use ndarray::array;
///
/// let frames = array![[0.0], [1.0], [4.0], [5.0]];
/// let classifier = Discriminant::Linear.fit(frames.view(), &[false, false, true, true])?;
/// assert!(classifier.probabilities(array![[3.0]].view())?[[0, 1]] > 0.9);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Discriminant {
    /// The classes share their covariance.
    #[doc(alias = "LDA")]
    Linear,
    /// Each has its own.
    #[doc(alias = "QDA")]
    Quadratic,
}

/// Fitted mixtures or discriminants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "T: Real + Serialize", deserialize = "T: Real + Deserialize<'de>"))]
pub struct Densities<T> {
    /// Each class's mixture and the log of its prior.
    pub classes: Vec<(Gmm<T>, T)>,
}

impl MixturesParams {
    /// `components` diagonal Gaussians for each class, by maximum likelihood.
    pub const fn new(components: usize) -> Self {
        Self { mixture: GmmParams::new(components), relevance: None }
    }

    fn fit_classes<T: Real>(&self, frames: ArrayView2<T>, classes: &Classes) -> Result<Densities<T>, Error> {
        let adaptation = match self.relevance {
            Some(relevance) => Some((self.mixture.fit(frames)?, relevance)),
            None => None,
        };
        let mut densities = Vec::new();
        for rows in &classes.rows {
            let own_frames = frames.select(Axis(0), rows);
            let mixture = match &adaptation {
                Some((ubm, relevance)) => ubm.adapted(own_frames.view(), *relevance)?,
                None => self.mixture.fit(own_frames.view())?,
            };
            densities.push((mixture, T::zero()));
        }
        Ok(Densities { classes: densities })
    }
}

impl<T: Real, L: Label> Fit<T, L> for MixturesParams {
    type Model = Classifier<Densities<T>, L>;

    fn fit(&self, frames: ArrayView2<T>, labels: &[L]) -> Result<Self::Model, Error> {
        Classifier::fit_with(frames, labels, |classes| self.fit_classes(frames, classes))
    }
}

impl Discriminant {
    fn fit_classes<T: Real>(self, frames: ArrayView2<T>, classes: &Classes) -> Result<Densities<T>, Error> {
        check_dimension_count(frames.ncols(), MAX_DISCRIMINANT_DIMENSIONS)?;
        let mut scatters = Vec::new();
        let mut pooled = Array2::<f64>::zeros((frames.ncols(), frames.ncols()));
        for rows in &classes.rows {
            let scatter = Scatter::new(frames.select(Axis(0), rows).view())?;
            pooled += &scatter.matrix;
            scatters.push(scatter);
        }
        pooled /= frames.nrows() as f64;

        let ridge = ridge(frames)?;
        let mut densities = Vec::new();
        for (class, scatter) in scatters.into_iter().enumerate() {
            let covariance = match self {
                Self::Linear => &pooled + &ridge,
                Self::Quadratic => scatter.matrix / classes.rows[class].len() as f64 + &ridge,
            };
            let log_prior = T::of(classes.share(class).ln());
            densities.push((single_gaussian(scatter.mean, covariance)?, log_prior));
        }
        Ok(Densities { classes: densities })
    }
}

/// A diagonal matrix that keeps constant and repeated dimensions from making a covariance singular.
fn ridge<T: Real>(frames: ArrayView2<T>) -> Result<Array2<f64>, Error> {
    let share = T::epsilon().widen().sqrt() / 4.0;
    let rows = frames.nrows() as f64;
    let total = Scatter::new(frames)?.matrix;
    Ok(Array2::from_diag(&total.diag().mapv(|sum| if sum > 0.0 { share * sum / rows } else { 1.0 })))
}

fn single_gaussian<T: Real>(mean: Array1<f64>, covariance: Array2<f64>) -> Result<Gmm<T>, Error> {
    let as_row = |values: Array1<f64>| values.mapv(T::of).insert_axis(Axis(0));
    Gmm::new(Covariance::Full, array![T::one()], as_row(mean), as_row(covariance.into_flat()))
}

impl<T: Real, L: Label> Fit<T, L> for Discriminant {
    type Model = Classifier<Densities<T>, L>;

    fn fit(&self, frames: ArrayView2<T>, labels: &[L]) -> Result<Self::Model, Error> {
        Classifier::fit_with(frames, labels, |classes| self.fit_classes(frames, classes))
    }
}

impl<T: Real> Predict<T> for Densities<T> {
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        let mut scores = Array2::zeros((frames.nrows(), self.classes.len()));
        for (mut column, (mixture, log_prior)) in scores.columns_mut().into_iter().zip(&self.classes) {
            column.assign(&(mixture.log_likelihoods(frames)? + *log_prior));
        }
        Ok(scores)
    }
}
