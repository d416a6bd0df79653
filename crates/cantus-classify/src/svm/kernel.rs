//! The Gaussian kernel's exponent is one product: `[x, -γ|x|², 1] · [2γy, 1, -γ|y|²]`.

use cantus_math::{Real, vectorised};
use ndarray::{Array2, ArrayView2, Axis, s};

use crate::{Error, require};

/// How alike two rows are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kernel {
    /// `x · y`.
    Linear,
    /// `exp(-gamma |x - y|²)`.
    Rbf {
        /// If `None`, one over the number of dimensions times the variance of all values, as in scikit-learn.
        gamma: Option<f64>,
    },
}

impl Kernel {
    pub(super) fn gamma<T: Real>(self, frames: ArrayView2<T>) -> Result<Option<f64>, Error> {
        let Self::Rbf { gamma } = self else { return Ok(None) };
        let scaled = || {
            let mean = frames.fold(0.0, |sum, value| sum + value.widen()) / frames.len() as f64;
            let spread =
                frames.fold(0.0, |sum, value| sum + (value.widen() - mean).powi(2)) / frames.nrows() as f64;
            if spread > 1e-20 { spread.recip() } else { 1.0 }
        };
        let gamma = gamma.unwrap_or_else(scaled);
        require(gamma > 0.0 && gamma <= 1e20, "gamma must be positive").map(|()| Some(gamma))
    }
}

/// A row for each `x`.
pub fn left<T: Real>(frames: ArrayView2<T>, gamma: f64) -> Array2<T> {
    let mut rows = Array2::ones((frames.nrows(), frames.ncols() + 2));
    rows.slice_mut(s![.., ..-2]).assign(&frames);
    rows.column_mut(frames.ncols()).assign(&frames.map_axis(Axis(1), |row| row.dot(&row) * T::of(-gamma)));
    rows
}

/// A column for each `y`.
pub fn right<T: Real>(frames: ArrayView2<T>, gamma: f64) -> Array2<T> {
    let mut columns = Array2::ones((frames.ncols() + 2, frames.nrows()));
    columns.slice_mut(s![..-2, ..]).assign(&(&frames.t() * T::of(2.0 * gamma)));
    columns
        .row_mut(frames.ncols() + 1)
        .assign(&frames.map_axis(Axis(1), |row| row.dot(&row) * T::of(-gamma)));
    columns
}

pub fn exponentiate<T: Real>(exponents: &mut [T]) {
    // Rounding may leave one above 0, and very low ones would give slow subnormal numbers.
    let (low, high) = (T::of(-60.0), T::zero());
    vectorised!(exponents.iter_mut().for_each(|x| *x = if *x < low {
        low
    } else if *x > high {
        high
    } else {
        *x
    }));
    T::exp_in_place(exponents);
}
