//! The power transform of Box and Cox (1964).

use cantus_math::Real;
use ndarray::{Array1, ArrayView1};
use serde::{Deserialize, Serialize};

/// The most values that the power is fitted to; more do not change it.
const MOST_VALUES: usize = 5000;
/// The power is sought between this and its negative.
const LARGEST_POWER: f64 = 3.0;
/// They leave the power within 0.0001.
const BISECTIONS: usize = 16;
/// The change of power over which the slope of the variance is measured.
const SLOPE_STEP: f64 = 1e-5;
/// Where values must be shifted, the lowest ends up at this share of their range.
const SHIFT_MARGIN: f64 = 0.05;
/// The natural log of the largest `u^lambda`, so that an outlier cannot overflow later steps.
const LARGEST_LOG: f64 = 15.0;

/// `(u^lambda - 1) / lambda`, or `ln u`, of `u = (x + shift) / scale`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Power {
    /// The power, from -3 to 3.
    pub lambda: f64,
    /// 0 if all training values were positive.
    pub shift: f64,
    /// Their geometric mean, which keeps the result near 0.
    pub scale: f64,
    /// The least `u`: half that in training.
    pub floor: f64,
}

/// The transform of the value whose natural log is `log`.
fn box_cox(log: f64, lambda: f64) -> f64 {
    if lambda.abs() < 1e-9 { log } else { (lambda * log).min(LARGEST_LOG).exp_m1() / lambda }
}

/// With the geometric mean at 1, the likeliest power is the one that leaves the least variance.
fn likeliest_power(centred_logs: &Array1<f64>) -> f64 {
    let variance = |lambda: f64| centred_logs.mapv(|log| box_cox(log, lambda)).var(0.0);
    let mut lambda = 0.0;
    let mut step = LARGEST_POWER / 2.0;
    for _ in 0..BISECTIONS {
        let is_falling = variance(lambda + SLOPE_STEP) < variance(lambda);
        lambda += if is_falling { step } else { -step };
        step /= 2.0;
    }
    lambda
}

impl Power {
    pub(super) fn fit<T: Real>(values: ArrayView1<T>) -> Self {
        let lowest = values.fold(f64::MAX, |lowest, value| lowest.min(value.widen()));
        let highest = values.fold(f64::MIN, |highest, value| highest.max(value.widen()));
        // Even a constant must become positive.
        let range = (highest - lowest).max(1e-6 * lowest.abs()).max(1e-20);
        let shift = if lowest > 0.0 { 0.0 } else { SHIFT_MARGIN * range - lowest };

        let sample = values.iter().step_by(values.len().div_ceil(MOST_VALUES));
        let logs: Array1<f64> = sample.map(|value| (value.widen() + shift).ln()).collect();
        let mean_log = logs.sum() / logs.len() as f64;
        let scale = mean_log.exp();
        let lambda = likeliest_power(&(logs - mean_log));
        Self { lambda, shift, scale, floor: 0.5 * (lowest + shift) / scale }
    }

    pub(super) fn apply(&self, value: f64) -> f64 {
        let positive = ((value + self.shift) / self.scale).max(self.floor);
        box_cox(positive.ln(), self.lambda)
    }
}
