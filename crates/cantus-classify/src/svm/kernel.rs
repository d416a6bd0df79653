//! Kernels as matrix products. The Gaussian kernel's exponent is `[x, -γ|x|², 1] · [2γy, 1, -γ|y|²]`.

use cantus_math::{Real, vectorised};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_setting};

/// Lower exponents would give slow subnormal numbers.
const LEAST_EXPONENT: f64 = -60.0;
/// Beyond this, the exponent's terms overflow in `f32`.
const MAX_GAMMA: f64 = 1e20;

/// How alike two rows are.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kernel {
    /// `x · y`.
    Linear,
    /// `exp(-gamma |x - y|²)`.
    #[doc(alias = "Gaussian")]
    Rbf {
        /// If `None`, one over the number of dimensions times the variance of all values, as in scikit-learn.
        gamma: Option<f64>,
    },
}

impl Kernel {
    /// The Gaussian kernel's gamma for this data, or `None` for the linear kernel.
    pub(super) fn gamma<T: Real>(self, frames: ArrayView2<T>) -> Result<Option<f64>, Error> {
        let Self::Rbf { gamma } = self else { return Ok(None) };
        let gamma = gamma.unwrap_or_else(|| default_gamma(frames));
        check_setting(gamma > 0.0 && gamma <= MAX_GAMMA, "gamma", "positive and at most 1e20")?;
        Ok(Some(gamma))
    }
}

fn default_gamma<T: Real>(frames: ArrayView2<T>) -> f64 {
    let mean = frames.fold(0.0, |sum, value| sum + value.widen()) / frames.len() as f64;
    let squares = frames.fold(0.0, |sum, value| sum + (value.widen() - mean).powi(2));
    let squares_per_row = squares / frames.nrows() as f64;
    if squares_per_row > MAX_GAMMA.recip() { squares_per_row.recip() } else { 1.0 }
}

/// `-γ|x|²` for each row.
fn scaled_norms<T: Real>(frames: ArrayView2<T>, gamma: f64) -> Array1<T> {
    frames.map_axis(Axis(1), |row| row.dot(&row) * T::of(-gamma))
}

/// The exponent's left factor: a row for each `x`.
pub fn left_factor<T: Real>(frames: ArrayView2<T>, gamma: f64) -> Array2<T> {
    let mut rows = Array2::ones((frames.nrows(), frames.ncols() + 2));
    rows.slice_mut(s![.., ..-2]).assign(&frames);
    rows.column_mut(frames.ncols()).assign(&scaled_norms(frames, gamma));
    rows
}

/// The exponent's right factor: a column for each `y`.
pub fn right_factor<T: Real>(frames: ArrayView2<T>, gamma: f64) -> Array2<T> {
    let mut columns = Array2::ones((frames.ncols() + 2, frames.nrows()));
    columns.slice_mut(s![..-2, ..]).assign(&(&frames.t() * T::of(2.0 * gamma)));
    columns.row_mut(frames.ncols() + 1).assign(&scaled_norms(frames, gamma));
    columns
}

/// Turns the product of the two factors into the kernel's values.
pub fn exponentiate<T: Real>(exponents: &mut [T]) {
    let least = T::of(LEAST_EXPONENT);
    vectorised! {
        for exponent in exponents.iter_mut() {
            let floored = if *exponent < least { least } else { *exponent };
            // Rounding may leave an exponent above 0.
            *exponent = if floored > T::zero() { T::zero() } else { floored };
        }
    }
    T::exp_in_place(exponents);
}
