//! Fits a mixture from scratch.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::model::Gmm;
use super::parameters::Covariance;
use super::stats::GmmStats;
use crate::error::{Error, check_setting};
use crate::frames::{BLOCK, check_training_frames, mean, variances};
use crate::kmeans::{KMeansParams, MAX_CLUSTERS};

/// The variance given to a dimension that never changes.
const LEAST_VARIANCE: f64 = 1e-10;
/// The passes of k-means. EM moves the centres anyway, so they need not have settled.
const START_ITERATIONS: usize = 10;

/// The settings of a fit by expectation maximisation (Dempster, Laird and Rubin, 1977), started from k-means.
///
/// ```
/// use cantus_classify::{Covariance, GmmParams};
/// use ndarray::array;
///
/// let mut params = GmmParams::new(2);
/// params.covariance = Covariance::Full;
/// let mixture = params.fit(array![[0.0, 0.1], [0.2, 0.0], [5.0, 5.1], [5.2, 4.9]].view())?;
/// assert_eq!(mixture.weights(), array![0.5, 0.5]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[doc(alias = "EM")]
#[non_exhaustive]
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
    ///
    /// # Errors
    ///
    /// [`Error::NoData`] or [`Error::BadRow`] for unusable frames, and [`Error::Setting`].
    pub fn fit<T: Real>(&self, frames: ArrayView2<T>) -> Result<Gmm<T>, Error> {
        check_setting((1..=MAX_CLUSTERS).contains(&self.components), "components", "from 1 to 65536")?;
        let is_share = self.variance_floor > 0.0 && self.variance_floor <= 1.0;
        check_setting(is_share, "variance_floor", "above 0 and at most 1")?;
        check_training_frames(frames)?;
        let variances = variances(frames, &mean(frames));
        let floor = variances.mapv(|variance| (variance * self.variance_floor).max(LEAST_VARIANCE));

        let mut model = self.start(frames, &(variances + &floor), &floor)?;
        let mut previous_score = f64::NEG_INFINITY;
        for _ in 0..self.iterations {
            let mut stats = GmmStats::new(&model);
            stats.add(&model, frames, None)?;
            model = stats.update(&model, floor.view())?;
            let score = stats.log_likelihood() / frames.nrows() as f64;
            if (score - previous_score).abs() < self.tolerance {
                break;
            }
            previous_score = score;
        }
        Ok(model)
    }

    /// A Gaussian for each k-means cluster; one without frames gets the data's whole `variances`.
    fn start<T: Real>(
        &self,
        frames: ArrayView2<T>,
        variances: &Array1<f64>,
        floor: &Array1<f64>,
    ) -> Result<Gmm<T>, Error> {
        let params =
            KMeansParams { clusters: self.components, iterations: START_ITERATIONS, seed: self.seed };
        let kmeans = params.fit(frames)?;
        let broad = self.broad_mixture(kmeans.centres().to_owned(), variances)?;

        // One M step, in which each frame belongs wholly to its cluster.
        let clusters = kmeans.predict(frames)?;
        let mut stats = GmmStats::new(&broad);
        for (block, clusters) in frames.axis_chunks_iter(Axis(0), BLOCK).zip(clusters.chunks(BLOCK)) {
            let mut responsibilities = Array2::zeros((clusters.len(), self.components));
            for (row, &cluster) in clusters.iter().enumerate() {
                responsibilities[[row, cluster]] = T::one();
            }
            stats.add_terms(broad.terms.expand(block).view(), responsibilities.view())?;
        }
        stats.update(&broad, floor.view())
    }

    /// Components of equal weight, all with the same variances.
    fn broad_mixture<T: Real>(&self, means: Array2<T>, variances: &Array1<f64>) -> Result<Gmm<T>, Error> {
        let covariance = match self.covariance {
            Covariance::Diagonal => variances.clone(),
            Covariance::Full => Array2::from_diag(variances).into_flat(),
        };
        let weights = Array1::from_elem(self.components, T::of(1.0 / self.components as f64));
        let shape = (self.components, covariance.len());
        let covariances = Array2::from_shape_fn(shape, |(_, index)| T::of(covariance[index]));
        Gmm::new(self.covariance, weights, means, covariances)
    }
}
