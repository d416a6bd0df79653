use cantus_math::Real;

/// Turns normalised autocorrelations from lag 1 into cepstra from order 1. `scratch` holds twice as many values.
pub fn to_cepstra<T: Real>(values: &mut [T], scratch: &mut [f64]) {
    let (predictor, earlier) = scratch[..2 * values.len()].split_at_mut(values.len());
    // Levinson-Durbin. The trace of white noise keeps a pure tone's predictor stable.
    let mut error = 1.0 + 8.0 * T::epsilon().widen();
    for order in 0..values.len() {
        let predicted: f64 =
            predictor[..order].iter().zip(values[..order].iter().rev()).map(|(a, r)| a * r.widen()).sum();
        let reflection = ((values[order].widen() - predicted) / error).clamp(-0.999_999, 0.999_999);
        earlier[..order].copy_from_slice(&predictor[..order]);
        predictor
            .iter_mut()
            .zip(earlier[..order].iter().rev())
            .for_each(|(a, mirrored)| *a -= reflection * mirrored);
        predictor[order] = reflection;
        error *= 1.0 - reflection * reflection;
    }
    for n in 0..values.len() {
        let terms = (0..n).map(|k| (k + 1) as f64 * values[k].widen() * predictor[n - 1 - k]);
        values[n] = T::of(predictor[n] + terms.sum::<f64>() / (n + 1) as f64);
    }
}
