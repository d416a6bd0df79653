//! Exact nearest neighbours by brute force.
//!
//! The example `x` that is nearest to a query `q` has the largest closeness, `q·x - |x|²/2`. One matrix product
//! gives that for a block of queries and a block of examples, and each query keeps a sorted list of its best.

use cantus_math::{Real, vectorised};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::classifier::{Classifier, Fit, Predict};
use crate::error::{Error, check_class_count, check_model, check_setting};
use crate::frames::{check_frames, mean};
use crate::label::{Classes, Label, MAX_CLASSES};

/// The queries in one product. With [`EXAMPLE_BLOCK`], its result stays in the cache.
const QUERY_BLOCK: usize = 24;
/// The examples in one product.
const EXAMPLE_BLOCK: usize = 1024;
/// The examples that one vectorised comparison can reject together.
const REJECTION_BLOCK: usize = 64;
/// The values in the widest vector.
const LANES: usize = 16;
/// The share of the votes that a class without any is given, so that its logarithm is finite.
const LEAST_SHARE: f64 = 1e-3;

/// Exact k nearest neighbours by Euclidean distance, with equal votes.
///
/// ```
/// use cantus_classify::{Fit, KnnParams, Predict};
/// use ndarray::array;
///
/// let classifier = KnnParams::new(3).fit(array![[0.0], [1.0], [2.0], [9.0]].view(), &['a', 'a', 'b', 'b'])?;
/// let query = array![[1.8]];
/// assert_eq!(classifier.neighbours(query.view())?, array![[2, 1, 0]]);
/// assert_eq!(classifier.predict(query.view())?, ['a']);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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
    /// A column for each example: its values, then `-|x|²/2`. The product with `[query, 1]` is the closeness.
    examples: Array2<T>,
    /// The class of each example.
    labels: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Neighbour<T> {
    closeness: T,
    example: usize,
}

impl KnnParams {
    /// This many neighbours vote.
    pub const fn new(neighbours: usize) -> Self {
        Self { neighbours }
    }

    fn fit_classes<T: Real>(&self, frames: ArrayView2<T>, classes: &Classes) -> Knn<T> {
        let origin = mean(frames).mapv(T::of);
        let mut examples = Array2::zeros((frames.ncols() + 1, frames.nrows()));
        let (mut dimensions, mut offsets) = examples.multi_slice_mut((s![..-1, ..], s![-1, ..]));
        dimensions.assign(&frames.t());
        for (mut values, &mean) in dimensions.rows_mut().into_iter().zip(&origin) {
            values -= mean;
            offsets.zip_mut_with(&values, |offset, &value| *offset -= value * value * T::of(0.5));
        }
        Knn { neighbours: self.neighbours, origin, examples, labels: classes.of_row.clone() }
    }
}

impl<T: Real, L: Label> Fit<T, L> for KnnParams {
    type Model = Classifier<Knn<T>, L>;

    fn fit(&self, frames: ArrayView2<T>, labels: &[L]) -> Result<Self::Model, Error> {
        check_setting(self.neighbours > 0, "neighbours", "at least 1")?;
        Classifier::fit_with(frames, labels, |classes| Ok(self.fit_classes(frames, classes)))
    }
}

/// A value that at least `count` of these exceed. Starting the search from it spares most insertions.
#[inline(always)]
fn lower_bound<T: Real>(count: usize, closeness: &[T]) -> T {
    let mut peaks = [T::neg_infinity(); LANES];
    for values in closeness.as_chunks::<LANES>().0 {
        for (peak, &value) in peaks.iter_mut().zip(values) {
            *peak = if value > *peak { value } else { *peak };
        }
    }
    let is_reached = |&peak: &T| peaks.iter().filter(|&&other| other >= peak).count() >= count;
    let reached = peaks.into_iter().filter(is_reached).fold(T::neg_infinity(), T::max);
    reached - reached.abs() * T::epsilon() - T::min_positive_value()
}

/// Puts the closer of the examples from `first_example` on into `best`, which is sorted with the closest first.
#[inline(always)]
fn keep_closest<T: Real>(best: &mut [Neighbour<T>], closeness: &[T], first_example: usize) {
    let last = best.len() - 1;
    if first_example == 0 {
        best.fill(Neighbour { closeness: lower_bound(best.len(), closeness), example: 0 });
    }
    for (block, values) in closeness.chunks(REJECTION_BLOCK).enumerate() {
        let least = best[last].closeness;
        let any_is_closer = values.iter().fold(false, |any, &value| any | (value > least));
        if !any_is_closer {
            continue;
        }
        for (index, &value) in values.iter().enumerate() {
            if value > best[last].closeness {
                let place = best.partition_point(|kept| kept.closeness >= value);
                let example = first_example + block * REJECTION_BLOCK + index;
                best.copy_within(place..last, place + 1);
                best[place] = Neighbour { closeness: value, example };
            }
        }
    }
}

impl<T: Real> Knn<T> {
    /// For each row, the rows of the training data that are nearest to it, nearest first.
    ///
    /// # Errors
    ///
    /// As [`Predict`].
    pub fn neighbours(&self, frames: ArrayView2<T>) -> Result<Array2<usize>, Error> {
        check_frames(frames, self.origin.len())?;
        let count = self.neighbours.min(self.labels.len());
        check_model(count > 0 && self.examples.ncols() == self.labels.len(), "its examples are incomplete")?;
        let mut queries = Array2::ones((frames.nrows(), frames.ncols() + 1));
        queries.slice_mut(s![.., ..-1]).assign(&(&frames - &self.origin));

        let mut best = vec![Neighbour { closeness: T::neg_infinity(), example: 0 }; frames.nrows() * count];
        let mut closeness = Array2::zeros((QUERY_BLOCK, EXAMPLE_BLOCK));
        for (block, examples) in self.examples.axis_chunks_iter(Axis(1), EXAMPLE_BLOCK).enumerate() {
            let examples = examples.as_standard_layout();
            let query_blocks = queries.axis_chunks_iter(Axis(0), QUERY_BLOCK);
            for (queries, best) in query_blocks.zip(best.chunks_mut(QUERY_BLOCK * count)) {
                let used = closeness.slice_mut(s![..queries.nrows(), ..examples.ncols()]);
                cantus_math::set_product(queries, examples.view(), used)?;
                let rows = cantus_math::rows_mut(&mut closeness);
                vectorised! {
                    for (best, row) in best.chunks_exact_mut(count).zip(rows) {
                        keep_closest(best, &row[..examples.ncols()], block * EXAMPLE_BLOCK);
                    }
                }
            }
        }
        Ok(Array2::from_shape_fn((frames.nrows(), count), |(row, rank)| best[row * count + rank].example))
    }
}

impl<T: Real> Predict<T> for Knn<T> {
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        let nearest = self.neighbours(frames)?;
        let classes = self.labels.iter().max().map_or(0, |last| last.saturating_add(1));
        check_class_count(classes, MAX_CLASSES)?;
        let mut votes = Array2::<usize>::zeros((frames.nrows(), classes));
        for ((row, _), &example) in nearest.indexed_iter() {
            votes[[row, self.labels[example]]] += 1;
        }
        let voters = nearest.ncols() as f64;
        Ok(votes.mapv(|votes| T::of((votes as f64 / voters).max(LEAST_SHARE).ln())))
    }
}
