#![doc = include_str!("../README.md")]

mod decompose;
mod half;
mod layout;
pub mod parallel;
mod product;
mod real;
mod vector;

pub use decompose::{cholesky, invert_lower, symmetric_eigen};
pub use half::{from_half_bytes, to_half_bytes};
pub use layout::{flat, flat_mut, rows, rows_mut};
pub use product::{add_product, product, set_product};
pub use real::Real;
pub use vector::{
    add_scaled, all_finite, argmax, dispatch, dot, log_add, log_sum_exp, max, softmax, softmax_rows, sum,
};

/// Why a matrix operation has no result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operands' shapes do not fit together.
    #[error("the matrix shapes {0:?} and {1:?} do not fit together")]
    Shape((usize, usize), (usize, usize)),
    /// A value is NaN or infinite.
    #[error("the matrix holds NaN or infinite values")]
    NotFinite,
    /// The matrix is singular or not positive definite, or the iteration did not converge.
    #[error("the matrix cannot be decomposed: {0}")]
    Decomposition(String),
}
