use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use serde::{Deserialize, Serialize};

use crate::{BLOCK, Error, check_frames, require, training_mean};

/// The settings of k-means with k-means++ seeding (Arthur and Vassilvitskii, 2007).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
    pub fn fit<T: Real>(&self, frames: ArrayView2<T>) -> Result<KMeans<T>, Error> {
        require((1..=1 << 16).contains(&self.clusters), "there must be between 1 and 65536 clusters")?;
        training_mean(frames)?;
        let mut model = KMeans { centres: frames.select(Axis(0), &self.seed_rows(frames)) };
        let mut previous = Vec::new();
        for _ in 0..self.iterations {
            let labels = model.predict(frames)?;
            if labels == previous {
                break;
            }
            let (mut sums, mut counts) =
                (Array2::<f64>::zeros(model.centres.dim()), vec![0.0; self.clusters]);
            for (frame, &label) in frames.rows().into_iter().zip(&labels) {
                sums.row_mut(label).zip_mut_with(&frame, |sum, value| *sum += value.widen());
                counts[label] += 1.0;
            }
            for (label, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
                model
                    .centres
                    .row_mut(label)
                    .zip_mut_with(&sums.row(label), |centre, sum| *centre = T::of(sum / count));
            }
            previous = labels;
        }
        Ok(model)
    }

    /// Draws each centre with a chance proportional to its squared distance from the earlier ones.
    fn seed_rows<T: Real>(&self, frames: ArrayView2<T>) -> Vec<usize> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let columns = frames.t().as_standard_layout().into_owned();
        let mut chosen = vec![random.random_range(0..frames.nrows())];
        let mut nearest = Array1::from_elem(frames.nrows(), T::infinity());
        while chosen.len() < self.clusters {
            let mut distances = Array1::zeros(frames.nrows());
            for (column, &centre) in columns.rows().into_iter().zip(frames.row(chosen[chosen.len() - 1])) {
                distances
                    .zip_mut_with(&column, |sum: &mut T, &value| *sum += (value - centre) * (value - centre));
            }
            nearest.zip_mut_with(&distances, |nearest, &distance| *nearest = nearest.min(distance));
            let mut left =
                random.random::<f64>() * nearest.iter().map(|distance| distance.widen()).sum::<f64>();
            let drawn = nearest.iter().position(|distance| {
                left -= distance.widen();
                left < 0.0
            });
            chosen.push(drawn.unwrap_or(0));
        }
        chosen
    }
}

impl<T: Real> KMeans<T> {
    /// The centres, clusters by dimensions.
    pub fn centres(&self) -> ArrayView2<'_, T> {
        self.centres.view()
    }

    /// The nearest centre to each row.
    pub fn predict(&self, frames: ArrayView2<T>) -> Result<Vec<usize>, Error> {
        check_frames(frames, self.centres.ncols())?;
        // Centring keeps `x·c - |c|²/2` accurate for data far from the origin.
        let origin = training_mean(self.centres.view())?.mapv(T::of);
        let centres = &self.centres - &origin;
        let offsets = centres.map_axis(Axis(1), |centre| centre.dot(&centre) * T::of(0.5));
        let mut labels = Vec::with_capacity(frames.nrows());
        for block in frames.axis_chunks_iter(Axis(0), BLOCK) {
            let closeness = cantus_math::product((&block - &origin).view(), centres.t())? - &offsets;
            labels.extend(crate::best_columns(closeness.view()));
        }
        Ok(labels)
    }
}
