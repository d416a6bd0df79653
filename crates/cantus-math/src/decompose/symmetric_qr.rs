//! The symmetric QR algorithm (Golub and Van Loan, "Matrix Computations", section 8.3).
//!
//! Householder reflections make the matrix tridiagonal. Sweeps of Givens rotations then shrink what is beside the
//! diagonal until the diagonal holds the eigenvalues. The product of all those transforms holds the eigenvectors.

use ndarray::{Array1, Array2};

use crate::layout::{flat_mut, rows_mut};
use crate::vector::{add_scaled, dot, scale};

/// LAPACK's limit. Two or three are usual.
const MAX_SWEEPS_PER_VALUE: usize = 30;
/// In a matrix whose largest entry is 1, smaller values count as zero: their squares would underflow.
const TINY: f64 = 1e-150;

/// The eigenvalues in any order, and the eigenvectors as columns. Only the lower triangle is read.
pub fn eigen(matrix: &Array2<f64>) -> Option<(Array1<f64>, Array2<f64>)> {
    let largest = matrix.fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    let scaled = Array2::from_shape_fn(matrix.dim(), |(i, j)| matrix[[i.max(j), i.min(j)]] / largest);
    let mut form = Tridiagonal::of(scaled);
    form.diagonalise()?;
    Some((Array1::from(form.diagonal) * largest, form.basis.reversed_axes()))
}

/// A symmetric matrix as `basisᵀ T basis`, with a tridiagonal `T`.
struct Tridiagonal {
    diagonal: Vec<f64>,
    /// Entry `k` couples rows `k` and `k + 1`.
    off_diagonal: Vec<f64>,
    basis: Array2<f64>,
}

impl Tridiagonal {
    fn of(mut matrix: Array2<f64>) -> Self {
        let size = matrix.nrows();
        let mut basis = Array2::eye(size);
        let mut off_diagonal = Vec::with_capacity(size);
        for first in 1..size {
            // The reflection `I - 2 n nᵀ` turns the row above, from column `first`, into a multiple of (1, 0, 0…).
            let mut normal = flat_mut(&mut matrix)[(first - 1) * size..][first..size].to_vec();
            let length = dot(&normal, &normal).sqrt();
            if length < TINY {
                off_diagonal.push(0.0);
                continue;
            }
            // This sign avoids cancellation.
            let image = -length.copysign(normal[0]);
            off_diagonal.push(image);
            normal[0] -= image;
            let norm = dot(&normal, &normal).sqrt();
            scale(&mut normal, norm.recip());
            reflect_block(&mut matrix, first, &normal);
            reflect_rows(&mut basis, first, &normal);
        }
        Self { diagonal: matrix.diag().to_vec(), off_diagonal, basis }
    }

    fn is_negligible(&self, k: usize) -> bool {
        let neighbours = self.diagonal[k].abs() + self.diagonal[k + 1].abs();
        self.off_diagonal[k].abs() <= (f64::EPSILON * neighbours).max(TINY)
    }

    /// Splits off the last eigenvalue, again and again. `None` if one does not converge.
    fn diagonalise(&mut self) -> Option<()> {
        let mut sweeps_left = MAX_SWEEPS_PER_VALUE * self.diagonal.len();
        for last in (1..self.diagonal.len()).rev() {
            while !self.is_negligible(last - 1) {
                sweeps_left = sweeps_left.checked_sub(1)?;
                let first = (0..last).rfind(|&k| self.is_negligible(k)).map_or(0, |k| k + 1);
                self.sweep(first, last);
            }
        }
        Some(())
    }

    /// Wilkinson's shift: the eigenvalue of the last two rows that is nearer to the last entry.
    fn shift(&self, last: usize) -> f64 {
        let half_gap = 0.5 * (self.diagonal[last - 1] - self.diagonal[last]);
        let coupling = self.off_diagonal[last - 1];
        self.diagonal[last] - coupling * coupling / (half_gap + half_gap.hypot(coupling).copysign(half_gap))
    }

    /// One implicit QR step on rows `first..=last`. The first rotation puts a bulge outside the three diagonals, and
    /// each further one moves it a row down.
    fn sweep(&mut self, first: usize, last: usize) {
        let mut pivot = self.diagonal[first] - self.shift(last);
        let mut bulge = self.off_diagonal[first];
        for k in first..last {
            let length = pivot.hypot(bulge);
            let (cos, sin) = if length > 0.0 { (pivot / length, bulge / length) } else { (1.0, 0.0) };
            if k > first {
                self.off_diagonal[k - 1] = length;
            }
            let upper = self.diagonal[k];
            let lower = self.diagonal[k + 1];
            let coupling = self.off_diagonal[k];
            self.diagonal[k] = cos * cos * upper + 2.0 * cos * sin * coupling + sin * sin * lower;
            self.diagonal[k + 1] = sin * sin * upper - 2.0 * cos * sin * coupling + cos * cos * lower;
            self.off_diagonal[k] = cos * sin * (lower - upper) + (cos * cos - sin * sin) * coupling;
            pivot = self.off_diagonal[k];
            if k + 1 < last {
                bulge = sin * self.off_diagonal[k + 1];
                self.off_diagonal[k + 1] *= cos;
            }
            rotate_rows(&mut self.basis, k, cos, sin);
        }
    }
}

/// Reflects the symmetric block `B` from row and column `first` on both sides: `B - 2 n wᵀ - 2 w nᵀ`, where
/// `w = B n - (nᵀ B n) n`.
fn reflect_block(matrix: &mut Array2<f64>, first: usize, normal: &[f64]) {
    let mut w: Vec<f64> = rows_mut(matrix).skip(first).map(|row| dot(&row[first..], normal)).collect();
    let along_normal = dot(&w, normal);
    add_scaled(&mut w, -along_normal, normal);
    for (i, row) in rows_mut(matrix).skip(first).enumerate() {
        add_scaled(&mut row[first..], -2.0 * normal[i], &w);
        add_scaled(&mut row[first..], -2.0 * w[i], normal);
    }
}

/// Multiplies the rows from `first` by `I - 2 n nᵀ`.
fn reflect_rows(matrix: &mut Array2<f64>, first: usize, normal: &[f64]) {
    let mut projection = vec![0.0; matrix.ncols()];
    for (row, &weight) in rows_mut(matrix).skip(first).zip(normal) {
        add_scaled(&mut projection, weight, row);
    }
    for (row, &weight) in rows_mut(matrix).skip(first).zip(normal) {
        add_scaled(row, -2.0 * weight, &projection);
    }
}

/// Rotates rows `k` and `k + 1`.
fn rotate_rows(matrix: &mut Array2<f64>, k: usize, cos: f64, sin: f64) {
    let size = matrix.ncols();
    let (upper, lower) = flat_mut(matrix)[k * size..][..2 * size].split_at_mut(size);
    for (upper, lower) in upper.iter_mut().zip(lower) {
        let rotated_upper = cos * *upper + sin * *lower;
        *lower = cos * *lower - sin * *upper;
        *upper = rotated_upper;
    }
}
