use cantus_math::{Real, vectorised};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::supervised::rows_of_classes;
use crate::{Error, Fit, MAX_CLASSES, Predict, check_frames, require, training_mean};

/// Queries and examples that are compared in one product, which stays in the cache.
const QUERIES: usize = 24;
const EXAMPLES: usize = 1024;
/// Examples that are rejected with one comparison.
const STRETCH: usize = 64;
const LANES: usize = 16;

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
        let mut examples = Array2::zeros((frames.ncols() + 1, frames.nrows()));
        examples.slice_mut(s![..-1, ..]).assign(&frames.t());
        let (mut dimensions, mut halves) = examples.multi_slice_mut((s![..-1, ..], s![-1, ..]));
        for (mut values, &mean) in dimensions.rows_mut().into_iter().zip(&origin) {
            values -= mean;
            halves.zip_mut_with(&values, |half, &value| *half -= value * value * T::of(0.5));
        }
        Ok(Knn { neighbours: self.neighbours, origin, examples, labels: labels.to_vec() })
    }
}

/// A value that at least `count` of these reach. Starting from it spares most insertions.
#[inline(always)]
fn reached_by<T: Real>(count: usize, closeness: &[T]) -> T {
    let mut peaks = [T::neg_infinity(); LANES];
    for values in closeness.as_chunks::<LANES>().0 {
        for (peak, &value) in peaks.iter_mut().zip(values) {
            *peak = if value > *peak { value } else { *peak };
        }
    }
    let is_reached = |&peak: &T| peaks.iter().filter(|&&other| other >= peak).count() >= count;
    peaks.into_iter().filter(is_reached).fold(T::neg_infinity(), T::max)
}

/// Puts the closer of the examples from `first` on into `best`, which is sorted.
#[inline(always)]
fn keep_closest<T: Real>(best: &mut [(T, usize)], closeness: &[T], first: usize) {
    let last = best.len() - 1;
    if first == 0 {
        let reached = reached_by(best.len(), closeness);
        // A little less, so that the examples that reach it displace it.
        best.fill((reached - reached.abs() * T::epsilon() - T::min_positive_value(), 0));
    }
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
