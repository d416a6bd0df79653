//! Classifiers with a density for each class.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis, array};
use serde::{Deserialize, Serialize};

use crate::supervised::{rows_of_classes, scatter};
use crate::{Covariance, Error, Fit, Gmm, GmmParams, Predict, require};

/// A Gaussian mixture for each class, and equal priors.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MixturesParams {
    /// The mixtures' settings.
    pub mixture: GmmParams,
    /// If set, one background model is fitted to all classes, and each adapts it as [`Gmm::adapted`] does.
    /// Otherwise each is fitted by maximum likelihood.
    pub relevance: Option<f64>,
}

/// One Gaussian for each class, with priors from the classes' sizes (Hastie, Tibshirani and Friedman, chapter 4.3).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Discriminant {
    /// The classes share their covariance.
    Linear,
    /// Each has its own.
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
}

impl<T: Real> Fit<T> for MixturesParams {
    type Model = Densities<T>;

    fn fit(&self, frames: ArrayView2<T>, labels: &[usize]) -> Result<Densities<T>, Error> {
        let classes = rows_of_classes(frames, labels)?;
        let background = self.relevance.map(|_| self.mixture.fit(frames)).transpose()?;
        let class = |rows: &Vec<usize>| {
            let own = frames.select(Axis(0), rows);
            let mixture = match background.as_ref().zip(self.relevance) {
                Some((background, relevance)) => background.adapted(own.view(), relevance),
                None => self.mixture.fit(own.view()),
            };
            Ok((mixture?, T::zero()))
        };
        Ok(Densities { classes: classes.iter().map(class).collect::<Result<_, Error>>()? })
    }
}

impl<T: Real> Fit<T> for Discriminant {
    type Model = Densities<T>;

    fn fit(&self, frames: ArrayView2<T>, labels: &[usize]) -> Result<Densities<T>, Error> {
        let (classes, count) = (rows_of_classes(frames, labels)?, labels.len() as f64);
        require(frames.ncols() <= 1024, "a discriminant takes at most 1024 dimensions")?;
        let own = classes
            .iter()
            .map(|rows| scatter(frames.select(Axis(0), rows).view()))
            .collect::<Result<Vec<_>, _>>()?;
        let pooled =
            own.iter().fold(Array2::<f64>::zeros(own[0].1.dim()), |sum, (_, scatter)| sum + scatter) / count;
        // Keeps constant and repeated dimensions from making a covariance singular.
        let share = T::epsilon().widen().sqrt() / 4.0;
        let ridge = Array2::from_diag(
            &scatter(frames)?.1.diag().mapv(|sum| if sum > 0.0 { share * sum / count } else { 1.0 }),
        );
        let class = |((mean, scatter), rows): (&(Array1<f64>, Array2<f64>), &Vec<usize>)| {
            let covariance =
                if *self == Self::Linear { &pooled + &ridge } else { scatter / rows.len() as f64 + &ridge };
            let row = |values: Array1<f64>| values.mapv(T::of).insert_axis(Axis(0));
            let gaussian =
                Gmm::new(Covariance::Full, array![T::one()], row(mean.clone()), row(covariance.into_flat()))?;
            Ok((gaussian, T::of((rows.len() as f64 / count).ln())))
        };
        Ok(Densities { classes: own.iter().zip(&classes).map(class).collect::<Result<_, Error>>()? })
    }
}

impl<T: Real> Predict<T> for Densities<T> {
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        let mut scores = Array2::zeros((frames.nrows(), self.classes.len()));
        for (mut column, (mixture, prior)) in scores.columns_mut().into_iter().zip(&self.classes) {
            column.assign(&(mixture.log_likelihoods(frames)? + *prior));
        }
        Ok(scores)
    }
}
