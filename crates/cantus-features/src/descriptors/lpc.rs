//! Linear prediction (LPC) by the autocorrelation method, and its cepstrum (Makhoul, 1975).

use cantus_math::Real;

/// Reflection coefficients stay inside ±1, where the predictor is stable.
const MAX_REFLECTION: f64 = 0.999_999;

/// Turns normalised autocorrelations from lag 1 into cepstra from order 1. `scratch` holds twice as many values.
pub fn to_cepstra<T: Real>(values: &mut [T], scratch: &mut [f64]) {
    let (predictor, previous) = scratch[..2 * values.len()].split_at_mut(values.len());
    levinson_durbin(values, predictor, previous);
    // Counting from 1, `c[n] = a[n] + Σ (k / n) c[k] a[n - k]` over `k < n`.
    for n in 0..values.len() {
        let terms = (0..n).map(|k| (k + 1) as f64 * values[k].widen() * predictor[n - 1 - k]);
        values[n] = T::of(predictor[n] + terms.sum::<f64>() / (n + 1) as f64);
    }
}

/// Solves for the predictor one order at a time. `previous` is room for that of the order before.
fn levinson_durbin<T: Real>(correlations: &[T], predictor: &mut [f64], previous: &mut [f64]) {
    // A trace of white noise at lag 0 keeps the error of a pure tone above zero.
    let mut error = 1.0 + 8.0 * T::epsilon().widen();
    for order in 0..correlations.len() {
        let terms = predictor[..order].iter().zip(correlations[..order].iter().rev());
        let predicted: f64 = terms.map(|(weight, correlation)| weight * correlation.widen()).sum();
        let reflection = (correlations[order].widen() - predicted) / error;
        let reflection = reflection.clamp(-MAX_REFLECTION, MAX_REFLECTION);

        previous[..order].copy_from_slice(&predictor[..order]);
        for (weight, mirrored) in predictor.iter_mut().zip(previous[..order].iter().rev()) {
            *weight -= reflection * mirrored;
        }
        predictor[order] = reflection;
        error *= 1.0 - reflection * reflection;
    }
}
