//! Matrix decompositions. They run in `f64` whatever the input, since they lose more digits than products do.

#[cfg(feature = "lapack")]
mod lapack;
#[cfg(not(feature = "lapack"))]
mod symmetric_qr;
#[cfg(not(feature = "lapack"))]
mod triangular;

use ndarray::{Array1, Array2, ArrayView2, Axis};

#[cfg(feature = "lapack")]
use self::{lapack as symmetric_qr, lapack as triangular};
use crate::error::Error;
use crate::real::Real;

fn checked_square<T: Real>(matrix: ArrayView2<T>) -> Result<Array2<f64>, Error> {
    if !matrix.is_square() || matrix.is_empty() {
        return Err(Error::NotSquare(matrix.nrows(), matrix.ncols()));
    }
    if !matrix.iter().all(|value| value.is_finite()) {
        return Err(Error::NotFinite);
    }
    Ok(Array2::from_shape_fn(matrix.dim(), |index| matrix[index].widen()))
}

/// The lower triangular `L` with `L Lᵀ = matrix`, for a symmetric positive definite matrix.
///
/// ```
/// use ndarray::array;
///
/// assert_eq!(cantus_math::cholesky(array![[4.0, 2.0], [2.0, 10.0]].view())?, array![[2.0, 0.0], [1.0, 3.0]]);
/// # Ok::<(), cantus_math::Error>(())
/// ```
///
/// # Errors
/// [`Error::NotSquare`], [`Error::NotFinite`] or [`Error::NotPositiveDefinite`].
pub fn cholesky<T: Real>(matrix: ArrayView2<T>) -> Result<Array2<T>, Error> {
    let lower = triangular::cholesky(&checked_square(matrix)?).ok_or(Error::NotPositiveDefinite)?;
    Ok(lower.mapv(T::of))
}

/// The inverse of a lower triangular matrix.
///
/// ```
/// use ndarray::array;
///
/// let inverse = cantus_math::invert_lower(array![[2.0, 0.0], [1.0, 1.0]].view())?;
/// assert_eq!(inverse, array![[0.5, 0.0], [-0.5, 1.0]]);
/// # Ok::<(), cantus_math::Error>(())
/// ```
///
/// # Errors
/// [`Error::NotSquare`], [`Error::NotFinite`] or [`Error::Singular`].
pub fn invert_lower<T: Real>(lower: ArrayView2<T>) -> Result<Array2<T>, Error> {
    let inverse = triangular::invert_lower(&checked_square(lower)?).ok_or(Error::Singular)?.mapv(T::of);
    if inverse.iter().all(|value| value.is_finite()) { Ok(inverse) } else { Err(Error::Singular) }
}

/// The eigenvalues of a symmetric matrix, largest first, and its unit eigenvectors as columns. Their signs are
/// arbitrary.
///
/// ```
/// let (values, vectors) = cantus_math::symmetric_eigen(ndarray::array![[2.0_f64, 1.0], [1.0, 2.0]].view())?;
/// assert!((values[0] - 3.0).abs() < 1e-12);
/// assert!((vectors[[0, 0]] - vectors[[1, 0]]).abs() < 1e-12);
/// # Ok::<(), cantus_math::Error>(())
/// ```
///
/// # Errors
/// [`Error::NotSquare`], [`Error::NotFinite`] or [`Error::NoConvergence`].
#[doc(alias = "eigh")]
pub fn symmetric_eigen<T: Real>(matrix: ArrayView2<T>) -> Result<(Array1<T>, Array2<T>), Error> {
    let (values, vectors) = symmetric_qr::eigen(&checked_square(matrix)?).ok_or(Error::NoConvergence)?;
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    Ok((values.select(Axis(0), &order).mapv(T::of), vectors.select(Axis(1), &order).mapv(T::of)))
}
