//! The decompositions through LAPACK. The input is square and finite, so each can fail in only one way.

use ndarray::{Array1, Array2};
use ndarray_linalg::{Cholesky, Diag, Eigh, SolveTriangular, UPLO};

pub fn cholesky(matrix: &Array2<f64>) -> Option<Array2<f64>> {
    matrix.cholesky(UPLO::Lower).ok()
}

pub fn invert_lower(lower: &Array2<f64>) -> Option<Array2<f64>> {
    lower.solve_triangular(UPLO::Lower, Diag::NonUnit, &Array2::eye(lower.nrows())).ok()
}

pub fn eigen(matrix: &Array2<f64>) -> Option<(Array1<f64>, Array2<f64>)> {
    matrix.eigh(UPLO::Lower).ok()
}
