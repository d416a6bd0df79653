//! Products with a small fixed matrix. A general matrix product allocates in every call, which a stream must not.

use std::ops::Range;

use cantus_math::{Real, vectorised};
use ndarray::{ArrayView1, ArrayView2, Axis};

/// The columns that are summed together, which fill the widest vector register.
const LANES: usize = 16;
/// The input rows that are multiplied together, so that the sums do not wait for each other.
const ROWS: usize = 4;

/// A matrix of inputs by outputs.
#[derive(Debug, Clone)]
pub struct Projection<T> {
    inputs: usize,
    outputs: usize,
    strips: Vec<Strip<T>>,
}

/// [`LANES`] columns of the matrix, without the zero rows at either end. Mel filters are mostly zeros.
#[derive(Debug, Clone)]
struct Strip<T> {
    inputs: Range<usize>,
    weights: Vec<[T; LANES]>,
}

impl<T: Real> Strip<T> {
    fn new(columns: ArrayView2<T>) -> Self {
        let is_used = |&input: &usize| columns.row(input).iter().any(|&weight| weight != T::zero());
        let first = (0..columns.nrows()).find(is_used).unwrap_or(0);
        let last = (0..columns.nrows()).rfind(is_used).unwrap_or(0);
        let padded =
            |row: ArrayView1<T>| std::array::from_fn(|lane| row.get(lane).copied().unwrap_or(T::zero()));
        let weights = (first..=last).map(|input| padded(columns.row(input))).collect();
        Self { inputs: first..last + 1, weights }
    }

    fn multiply(&self, rows: [&[T]; ROWS]) -> [[T; LANES]; ROWS] {
        let [a, b, c, d] = rows.map(|row| &row[self.inputs.clone()]);
        vectorised! {
            let mut sums = [[T::zero(); LANES]; ROWS];
            let columns = a.iter().zip(b).zip(c.iter().zip(d));
            for (weights, ((&a, &b), (&c, &d))) in self.weights.iter().zip(columns) {
                for (sums, value) in sums.iter_mut().zip([a, b, c, d]) {
                    *sums = std::array::from_fn(|lane| sums[lane] + value * weights[lane]);
                }
            }
            sums
        }
    }
}

impl<T: Real> Projection<T> {
    pub fn new(matrix: ArrayView2<T>) -> Self {
        let strips = matrix.axis_chunks_iter(Axis(1), LANES).map(Strip::new).collect();
        Self { inputs: matrix.nrows(), outputs: matrix.ncols(), strips }
    }

    /// Multiplies each row of `input` by the matrix. Both slices hold row after row.
    pub fn apply(&self, input: &[T], out: &mut [T]) {
        for (input, out) in input.chunks(ROWS * self.inputs).zip(out.chunks_mut(ROWS * self.outputs)) {
            // A short last group repeats its last row.
            let last = input.len() / self.inputs - 1;
            let rows = std::array::from_fn(|row| &input[row.min(last) * self.inputs..]);
            for (index, strip) in self.strips.iter().enumerate() {
                let first = index * LANES;
                let width = LANES.min(self.outputs - first);
                for (out, sums) in out.chunks_exact_mut(self.outputs).zip(&strip.multiply(rows)) {
                    out[first..first + width].copy_from_slice(&sums[..width]);
                }
            }
        }
    }
}
