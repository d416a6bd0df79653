#![doc = include_str!("../README.md")]

mod decompose;
mod dispatch;
mod error;
mod half;
mod layout;
pub mod parallel;
mod product;
mod real;
mod softmax;
mod vector;

pub use decompose::{cholesky, invert_lower, symmetric_eigen};
pub use dispatch::dispatch;
pub use error::Error;
pub use half::{from_half_bytes, to_half_bytes};
pub use layout::{flat, flat_mut, rows, rows_mut};
pub use product::{add_product, product, set_product};
pub use real::Real;
pub use softmax::{log_add, log_sum_exp, softmax, softmax_rows};
pub use vector::{add_scaled, all_finite, argmax, dot, max, scale, sum};
