use cantus_math::Real;
use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

/// More values than this do not change the power.
const MOST_VALUES: usize = 5000;

/// `(u^lambda - 1) / lambda`, or `ln u`, of `u = (x + shift) / scale`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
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

fn raised(log: f64, lambda: f64) -> f64 {
    if lambda.abs() < 1e-9 { log } else { (lambda * log).min(15.0).exp_m1() / lambda }
}

impl Power {
    /// With the geometric mean at 1, the likeliest power is the one that leaves the least variance.
    pub(super) fn fit<T: Real>(column: ArrayView1<T>) -> Self {
        let (low, high) =
            column.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x.widen()), high.max(x.widen())));
        let shift = if low > 0.0 { 0.0 } else { 0.05 * (high - low).max(1e-6 * low.abs()).max(1e-20) - low };
        let sample = column.iter().step_by(column.len().div_ceil(MOST_VALUES));
        let mut logs: ndarray::Array1<f64> = sample.map(|x| (x.widen() + shift).ln()).collect();
        let centre = logs.mean().unwrap_or(0.0);
        logs -= centre;
        let variance = |lambda: f64| logs.mapv(|log| raised(log, lambda)).var(0.0);
        let (mut lambda, mut step) = (0.0, 1.5);
        for _ in 0..16 {
            lambda += if variance(lambda + 1e-5) < variance(lambda) { step } else { -step };
            step /= 2.0;
        }
        Self { lambda, shift, scale: centre.exp(), floor: 0.5 * (low + shift) / centre.exp() }
    }

    pub(super) fn apply(&self, x: f64) -> f64 {
        raised(((x + self.shift) / self.scale).max(self.floor).ln(), self.lambda)
    }
}
