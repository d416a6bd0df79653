use cantus_math::{Real, vectorised};
use ndarray::{ArrayView2, ArrayViewMut2, Axis};

/// The columns that are summed together.
pub const LANES: usize = 16;
/// The rows that are, so that the sums do not wait for each other.
const ROWS: usize = 4;

/// A small fixed matrix to multiply rows by. A general matrix product allocates in every call, which a stream must not.
#[derive(Clone)]
pub struct Projection<T>(Vec<Vec<[T; LANES]>>);

impl<T: Real> Projection<T> {
    pub fn new(matrix: ArrayView2<T>) -> Self {
        let padded = |row: ndarray::ArrayView1<T>| {
            std::array::from_fn(|lane| row.get(lane).copied().unwrap_or_default())
        };
        Self(
            matrix
                .axis_chunks_iter(Axis(1), LANES)
                .map(|strip| strip.rows().into_iter().map(padded).collect())
                .collect(),
        )
    }

    /// Each row of `rows` and of `out` is contiguous.
    pub fn apply(&self, rows: ArrayView2<T>, mut out: ArrayViewMut2<T>) {
        for first in (0..rows.nrows()).step_by(ROWS) {
            let [a, b, c, d] = std::array::from_fn(|row| {
                rows.row((first + row).min(rows.nrows() - 1)).to_slice().unwrap_or_default()
            });
            for (strip, weights) in self.0.iter().enumerate() {
                let sums = vectorised! {
                    let mut sums = [[T::zero(); LANES]; ROWS];
                    for (weights, ((&a, &b), (&c, &d))) in weights.iter().zip(a.iter().zip(b).zip(c.iter().zip(d))) {
                        for (sums, value) in sums.iter_mut().zip([a, b, c, d]) {
                            *sums = std::array::from_fn(|lane| sums[lane] + value * weights[lane]);
                        }
                    }
                    sums
                };
                for (row, sums) in (first..rows.nrows()).zip(sums) {
                    let own = out.row_mut(row).into_slice().unwrap_or_default();
                    own.iter_mut().skip(strip * LANES).zip(sums).for_each(|(out, sum)| *out = sum);
                }
            }
        }
    }
}
