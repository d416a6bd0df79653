use cantus_math::{Real, vectorised};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::supervised::rows_of_classes;
use crate::{Error, Fit, MAX_CLASSES, Predict, check_frames, require, training_mean};

/// Queries and examples that are compared in one product, which stays in the cache.
const QUERIES: usize = 96;
const EXAMPLES: usize = 1024;
/// Examples that are rejected with one comparison.
const STRETCH: usize = 64;

/// Exact k nearest neighbours by Euclidean distance, with equal votes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KnnParams {
    /// The neighbours that vote. With fewer examples than that, all do.
    pub neighbours: usize,
}

/// The examples. A class's score is the log of its share of the votes, and a little for those without any.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Knn<T> {
    neighbours: usize,
    /// Subtracted from every row, which keeps the products accurate.
    origin: Array1<T>,
    /// A column for each example: its values, then `-|x|²/2`. The product with `[query, 1]` is largest for the nearest.
    examples: Array2<T>,
    labels: Vec<usize>,
}

impl<T: Real> Fit<T> for KnnParams {
    type Model = Knn<T>;

    fn fit(&self, frames: ArrayView2<T>, labels: &[usize]) -> Result<Knn<T>, Error> {
        require(self.neighbours > 0, "at least one neighbour must vote")?;
        rows_of_classes(frames, labels)?;
        let origin = training_mean(frames)?.mapv(T::of);
        let (centred, mut examples) =
            (&frames - &origin, Array2::zeros((frames.ncols() + 1, frames.nrows())));
        examples.slice_mut(s![..-1, ..]).assign(&centred.t());
        examples
            .row_mut(frames.ncols())
            .assign(&centred.map_axis(Axis(1), |row| row.dot(&row) * T::of(-0.5)));
        Ok(Knn { neighbours: self.neighbours, origin, examples, labels: labels.to_vec() })
    }
}

/// Puts the closer of the examples from `first` on into `best`, which is sorted.
#[inline(always)]
fn keep_closest<T: Real>(best: &mut [(T, usize)], closeness: &[T], first: usize) {
    let last = best.len() - 1;
    for (stretch, values) in closeness.chunks(STRETCH).enumerate() {
        let least = best[last].0;
        if !values.iter().fold(false, |any, &value| any | (value > least)) {
            continue;
        }
        for (index, &value) in values.iter().enumerate() {
            if value > best[last].0 {
                let place = best.partition_point(|kept| kept.0 >= value);
                best.copy_within(place..last, place + 1);
                best[place] = (value, first + stretch * STRETCH + index);
            }
        }
    }
}

impl<T: Real> Knn<T> {
    /// For each row, the rows of the training data that are nearest to it, nearest first.
    pub fn neighbours(&self, frames: ArrayView2<T>) -> Result<Array2<usize>, Error> {
        check_frames(frames, self.origin.len())?;
        let count = self.neighbours.min(self.labels.len());
        require(count > 0 && self.examples.ncols() == self.labels.len(), "the examples are incomplete")?;
        let mut best = vec![(T::neg_infinity(), 0); frames.nrows() * count];
        let mut queries = Array2::ones((frames.nrows(), frames.ncols() + 1));
        queries.slice_mut(s![.., ..-1]).assign(&(&frames - &self.origin));
        let mut closeness = Array2::zeros((QUERIES, EXAMPLES));
        for (block, examples) in self.examples.axis_chunks_iter(Axis(1), EXAMPLES).enumerate() {
            let examples = examples.as_standard_layout();
            for (queries, best) in
                queries.axis_chunks_iter(Axis(0), QUERIES).zip(best.chunks_mut(QUERIES * count))
            {
                cantus_math::set_product(
                    queries,
                    examples.view(),
                    closeness.slice_mut(s![..queries.nrows(), ..examples.ncols()]),
                )?;
                let rows = closeness.as_slice().unwrap_or_default().chunks_exact(EXAMPLES);
                vectorised! {
                    for (best, row) in best.chunks_exact_mut(count).zip(rows) {
                        keep_closest(best, &row[..examples.ncols()], block * EXAMPLES);
                    }
                }
            }
        }
        Ok(Array2::from_shape_fn((frames.nrows(), count), |(row, rank)| best[row * count + rank].1))
    }
}

impl<T: Real> Predict<T> for Knn<T> {
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        let (nearest, last) = (self.neighbours(frames)?, self.labels.iter().copied().max().unwrap_or(0));
        require(last < MAX_CLASSES, "there must be at most 10000 classes")?;
        let mut votes = Array2::<usize>::zeros((frames.nrows(), last + 1));
        nearest.indexed_iter().for_each(|((row, _), &example)| votes[[row, self.labels[example]]] += 1);
        Ok(votes.mapv(|votes| T::of((votes as f64 / nearest.ncols() as f64).max(1e-3).ln())))
    }
}
