//! Decompositions run in `f64` whatever the input, since they lose more digits than products do.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::{Error, Real};

#[cfg(feature = "lapack")]
mod backend {
    use ndarray::{Array1, Array2};
    use ndarray_linalg::{Cholesky, Diag, Eigh, SolveTriangular, UPLO, error::Result};

    pub fn cholesky(matrix: &Array2<f64>) -> Result<Array2<f64>> {
        matrix.cholesky(UPLO::Lower)
    }
    pub fn invert_lower(lower: &Array2<f64>) -> Result<Array2<f64>> {
        lower.solve_triangular(UPLO::Lower, Diag::NonUnit, &Array2::eye(lower.nrows()))
    }
    pub fn eigen(matrix: &Array2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
        matrix.eigh(UPLO::Lower)
    }
}

#[cfg(not(feature = "lapack"))]
mod backend {
    use linfa_linalg::triangular::{SolveTriangular, UPLO};
    use linfa_linalg::{Result, cholesky::Cholesky, eigh::Eigh};
    use ndarray::{Array1, Array2};

    pub fn cholesky(matrix: &Array2<f64>) -> Result<Array2<f64>> {
        matrix.cholesky()
    }
    pub fn invert_lower(lower: &Array2<f64>) -> Result<Array2<f64>> {
        lower.solve_triangular(&Array2::eye(lower.nrows()), UPLO::Lower)
    }
    pub fn eigen(matrix: &Array2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
        matrix.eigh()
    }
}

fn checked_square<T: Real>(matrix: ArrayView2<T>) -> Result<Array2<f64>, Error> {
    if !matrix.is_square() || matrix.is_empty() {
        return Err(Error::Shape(matrix.dim(), matrix.t().dim()));
    }
    if !matrix.iter().all(|value| value.is_finite()) {
        return Err(Error::NotFinite);
    }
    Ok(Array2::from_shape_fn(matrix.dim(), |index| matrix[index].widen()))
}

fn failed(cause: impl ToString) -> Error {
    Error::Decomposition(cause.to_string())
}

/// The lower triangular `L` with `L Lᵀ = matrix`, for a symmetric positive definite matrix.
pub fn cholesky<T: Real>(matrix: ArrayView2<T>) -> Result<Array2<T>, Error> {
    Ok(backend::cholesky(&checked_square(matrix)?).map_err(failed)?.mapv(T::of))
}

/// The inverse of a lower triangular matrix.
pub fn invert_lower<T: Real>(lower: ArrayView2<T>) -> Result<Array2<T>, Error> {
    let inverse = backend::invert_lower(&checked_square(lower)?).map_err(failed)?.mapv(T::of);
    if inverse.iter().all(|value| value.is_finite()) { Ok(inverse) } else { Err(failed("it is singular")) }
}

/// The eigenvalues of a symmetric matrix, largest first, and its unit eigenvectors as columns.
pub fn symmetric_eigen<T: Real>(matrix: ArrayView2<T>) -> Result<(Array1<T>, Array2<T>), Error> {
    let (values, vectors) = backend::eigen(&checked_square(matrix)?).map_err(failed)?;
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    Ok((values.select(Axis(0), &order).mapv(T::of), vectors.select(Axis(1), &order).mapv(T::of)))
}
