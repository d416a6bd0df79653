use cantus_math::{Real, flat_mut, vectorised};
use ndarray::Array2;

/// Lower logits than minus this are raised to it, so that no share is a slow subnormal number.
const MAX_EXPONENT: f32 = 30.0;

/// The logistic function `1 / (1 + exp(-x))` of each logit.
pub fn sigmoid(mut logits: Array2<f32>) -> Array2<f32> {
    let values = flat_mut(&mut logits);
    vectorised! {
        for value in values.iter_mut() {
            *value = (-*value).min(MAX_EXPONENT);
        }
    }
    f32::exp_in_place(values);
    vectorised! {
        for value in values {
            *value = (1.0 + *value).recip();
        }
    }
    logits
}
