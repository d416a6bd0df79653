use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::{Covariance, Gmm, GmmStats};
use crate::{BLOCK, Error, KMeansParams, require, training_mean};

/// The variance given to a dimension that never changes.
const LEAST_VARIANCE: f64 = 1e-10;

/// The settings of a fit by expectation maximisation (Dempster, Laird and Rubin, 1977), started from k-means.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct GmmParams {
    /// The number of components.
    pub components: usize,
    /// Their covariances' shape.
    pub covariance: Covariance,
    /// The most EM steps; reaching the limit is no error.
    pub iterations: usize,
    /// The fit ends when a step gains less log likelihood a frame than this.
    pub tolerance: f64,
    /// The least variance, as a share of the data's own in each dimension.
    pub variance_floor: f64,
    /// The seed of the k-means start.
    pub seed: u64,
}

impl GmmParams {
    /// `components` diagonal Gaussians, up to 100 steps, a tolerance of 0.001 and a floor of 0.0001.
    pub const fn new(components: usize) -> Self {
        Self {
            components,
            covariance: Covariance::Diagonal,
            iterations: 100,
            tolerance: 1e-3,
            variance_floor: 1e-4,
            seed: 0,
        }
    }

    /// Fits a mixture to the rows of `frames`.
    pub fn fit<T: Real>(&self, frames: ArrayView2<T>) -> Result<Gmm<T>, Error> {
        require(
            self.variance_floor > 0.0 && self.variance_floor <= 1.0,
            "variance_floor must be above 0 and at most 1",
        )?;
        let variance = crate::variances(frames, &training_mean(frames)?);
        let floor = variance.mapv(|variance| (variance * self.variance_floor).max(LEAST_VARIANCE));

        let mut model = self.start(frames, &(variance + &floor), &floor)?;
        let mut previous = f64::NEG_INFINITY;
        for _ in 0..self.iterations {
            let mut stats = GmmStats::new(&model);
            stats.add(&model, frames, None)?;
            model = stats.update(&model, floor.view())?;
            let score = stats.log_likelihood() / frames.nrows() as f64;
            if (score - std::mem::replace(&mut previous, score)).abs() < self.tolerance {
                break;
            }
        }
        Ok(model)
    }

    /// A Gaussian for each k-means cluster; one without frames gets the data's whole `variance`.
    fn start<T: Real>(
        &self,
        frames: ArrayView2<T>,
        variance: &Array1<f64>,
        floor: &Array1<f64>,
    ) -> Result<Gmm<T>, Error> {
        let clusters =
            KMeansParams { clusters: self.components, iterations: 10, seed: self.seed }.fit(frames)?;
        let spread: Vec<f64> = match self.covariance {
            Covariance::Diagonal => variance.to_vec(),
            Covariance::Full => Array2::from_diag(variance).into_iter().collect(),
        };
        let weights = Array1::from_elem(self.components, T::of(1.0 / self.components as f64));
        let covariances =
            Array2::from_shape_fn((self.components, spread.len()), |(_, index)| T::of(spread[index]));
        let model = Gmm::new(self.covariance, weights, clusters.centres().to_owned(), covariances)?;
        let mut stats = GmmStats::new(&model);
        for (block, labels) in
            frames.axis_chunks_iter(Axis(0), BLOCK).zip(clusters.predict(frames)?.chunks(BLOCK))
        {
            let mut shares = Array2::zeros((labels.len(), self.components));
            labels.iter().enumerate().for_each(|(row, &label)| shares[[row, label]] = T::one());
            stats.add_shares(model.terms.expand(block).view(), shares.view())?;
        }
        stats.update(&model, floor.view())
    }
}
