/// Why a matrix operation has no result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operands' shapes do not fit together.
    #[error("the matrix shapes {0:?} and {1:?} do not fit together")]
    Shape((usize, usize), (usize, usize)),
    /// A decomposition was given a matrix with these rows and columns.
    #[error("a matrix of {0} by {1} cannot be decomposed; it must be square and not empty")]
    NotSquare(usize, usize),
    /// A value is NaN or infinite.
    #[error("the matrix holds NaN or infinite values")]
    NotFinite,
    /// The matrix has an eigenvalue of zero or less.
    #[error("the matrix is not positive definite; a covariance needs more data, or a floor on its diagonal")]
    NotPositiveDefinite,
    /// The matrix has no inverse.
    #[error("the matrix is singular, so it has no inverse")]
    Singular,
    /// The iteration for the eigenvalues did not end.
    #[error("the eigenvalues did not converge")]
    NoConvergence,
}
