//! Lloyd's algorithm: each row goes to its nearest centre, and each centre to the mean of its rows, until no row
//! moves.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_setting};
use crate::frames::{BLOCK, best_columns, check_frames, check_training_frames, mean};

/// The most clusters, and the most components of a mixture.
pub const MAX_CLUSTERS: usize = 1 << 16;

/// The settings of k-means with k-means++ seeding (Arthur and Vassilvitskii, 2007).
///
/// ```
/// use ndarray::array;
///
/// let frames = array![[0.0], [0.2], [5.0], [5.2]];
/// let clusters = cantus_classify::KMeansParams::new(2).fit(frames.view())?.predict(frames.view())?;
/// assert!(clusters[0] == clusters[1] && clusters[1] != clusters[2]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KMeansParams {
    /// The number of centres, from 1 to 65536. With fewer distinct rows than that, some centres coincide.
    pub clusters: usize,
    /// The most passes; reaching the limit is no error.
    pub iterations: usize,
    /// The seed of the random choices.
    pub seed: u64,
}

/// Fitted cluster centres.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KMeans<T> {
    centres: Array2<T>,
}

impl KMeansParams {
    /// `clusters` centres and up to 100 passes.
    pub fn new(clusters: usize) -> Self {
        Self { clusters, iterations: 100, seed: 0 }
    }

    /// Fits the centres to the rows of `frames`.
    ///
    /// # Errors
    ///
    /// [`Error::NoData`] or [`Error::BadRow`] for unusable frames, and [`Error::Setting`].
    pub fn fit<T: Real>(&self, frames: ArrayView2<T>) -> Result<KMeans<T>, Error> {
        check_setting((1..=MAX_CLUSTERS).contains(&self.clusters), "clusters", "from 1 to 65536")?;
        check_training_frames(frames)?;
        let mut model = KMeans { centres: frames.select(Axis(0), &self.seed_rows(frames)) };
        let mut previous = Vec::new();
        for _ in 0..self.iterations {
            let clusters = model.predict(frames)?;
            if clusters == previous {
                break;
            }
            model.move_centres(frames, &clusters);
            previous = clusters;
        }
        Ok(model)
    }

    /// Draws each centre with a chance proportional to its squared distance from the earlier ones.
    fn seed_rows<T: Real>(&self, frames: ArrayView2<T>) -> Vec<usize> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        // With a row for each dimension, the distances to all frames vectorise.
        let dimensions = frames.t().as_standard_layout().into_owned();
        let mut newest = rng.random_range(0..frames.nrows());
        let mut chosen = vec![newest];
        let mut nearest = Array1::from_elem(frames.nrows(), T::infinity());
        while chosen.len() < self.clusters {
            let distances = squared_distances(dimensions.view(), frames.row(newest));
            nearest.zip_mut_with(&distances, |nearest, &distance| *nearest = nearest.min(distance));
            newest = draw_weighted(&nearest, &mut rng);
            chosen.push(newest);
        }
        chosen
    }
}

/// The squared distance of each column of `dimensions` from `centre`.
fn squared_distances<T: Real>(dimensions: ArrayView2<T>, centre: ArrayView1<T>) -> Array1<T> {
    let mut distances = Array1::<T>::zeros(dimensions.ncols());
    for (values, &centre) in dimensions.rows().into_iter().zip(centre) {
        distances.zip_mut_with(&values, |sum, &value| *sum += (value - centre) * (value - centre));
    }
    distances
}

/// An index with a chance proportional to its weight, or 0 if all weights are 0.
fn draw_weighted<T: Real>(weights: &Array1<T>, rng: &mut Xoshiro256PlusPlus) -> usize {
    let total: f64 = weights.iter().map(|weight| weight.widen()).sum();
    let mut remaining = rng.random::<f64>() * total;
    for (index, weight) in weights.iter().enumerate() {
        remaining -= weight.widen();
        if remaining < 0.0 {
            return index;
        }
    }
    0
}

impl<T: Real> KMeans<T> {
    /// The centres, clusters by dimensions.
    pub fn centres(&self) -> ArrayView2<'_, T> {
        self.centres.view()
    }

    /// The nearest centre to each row.
    ///
    /// # Errors
    ///
    /// [`Error::Dimensions`] for frames of another width, and [`Error::BadRow`] for values that are not finite.
    pub fn predict(&self, frames: ArrayView2<T>) -> Result<Vec<usize>, Error> {
        check_frames(frames, self.centres.ncols())?;
        check_training_frames(self.centres.view())?;
        // The nearest centre has the largest `x·c - |c|²/2`. Centring keeps that accurate far from the origin.
        let origin = mean(self.centres.view()).mapv(T::of);
        let centres = &self.centres - &origin;
        let offsets = centres.map_axis(Axis(1), |centre| centre.dot(&centre) * T::of(0.5));
        let mut clusters = Vec::with_capacity(frames.nrows());
        for block in frames.axis_chunks_iter(Axis(0), BLOCK) {
            let closeness = cantus_math::product((&block - &origin).view(), centres.t())? - &offsets;
            clusters.extend(best_columns(closeness.view()));
        }
        Ok(clusters)
    }

    /// Moves each centre to the mean of its rows. One without rows stays.
    fn move_centres(&mut self, frames: ArrayView2<T>, clusters: &[usize]) {
        let mut sums = Array2::<f64>::zeros(self.centres.dim());
        let mut counts = vec![0.0; self.centres.nrows()];
        for (frame, &cluster) in frames.rows().into_iter().zip(clusters) {
            sums.row_mut(cluster).zip_mut_with(&frame, |sum, value| *sum += value.widen());
            counts[cluster] += 1.0;
        }
        for (cluster, &count) in counts.iter().enumerate() {
            if count > 0.0 {
                let mut centre = self.centres.row_mut(cluster);
                centre.zip_mut_with(&sums.row(cluster), |centre, sum| *centre = T::of(sum / count));
            }
        }
    }
}
