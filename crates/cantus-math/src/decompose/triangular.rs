//! The Cholesky factor and its inverse, row by row, so that the inner loops run over contiguous values.

use ndarray::Array2;

use crate::layout::flat_mut;
use crate::vector::{add_scaled, dot, scale};

/// `L[i][j] = (A[i][j] - Σ L[i][k] L[j][k]) / L[j][j]` over `k < j`, with a square root on the diagonal. `None` unless
/// the matrix is positive definite.
pub fn cholesky(matrix: &Array2<f64>) -> Option<Array2<f64>> {
    let size = matrix.nrows();
    let mut lower = Array2::<f64>::zeros((size, size));
    for i in 0..size {
        let (above, rest) = flat_mut(&mut lower).split_at_mut(i * size);
        let row = &mut rest[..size];
        for (j, earlier) in above.chunks_exact(size).enumerate() {
            row[j] = (matrix[[i, j]] - dot(&row[..j], earlier)) / earlier[j];
        }
        let pivot = matrix[[i, i]] - dot(&row[..i], row);
        if pivot <= 0.0 || pivot.is_nan() {
            return None;
        }
        row[i] = pivot.sqrt();
    }
    Some(lower)
}

/// Solves `L X = I` by forward substitution. `None` if the diagonal holds a zero.
pub fn invert_lower(lower: &Array2<f64>) -> Option<Array2<f64>> {
    if lower.diag().iter().any(|&pivot| pivot == 0.0) {
        return None;
    }
    let size = lower.nrows();
    let mut inverse = Array2::eye(size);
    for i in 0..size {
        let (above, rest) = flat_mut(&mut inverse).split_at_mut(i * size);
        let row = &mut rest[..=i];
        for (j, earlier) in above.chunks_exact(size).enumerate() {
            add_scaled(row, -lower[[i, j]], &earlier[..=j]);
        }
        scale(row, lower[[i, i]].recip());
    }
    Some(inverse)
}
