//! Sums and normalisation of probabilities that are held as natural logs.

use crate::real::Real;
use crate::vector::{add_scaled, max, scale, sum};
use crate::vectorised;

/// In [`softmax_rows`], no log weight lies further below its row's largest. Products with smaller shares would be slow
/// subnormal numbers in `f32`, which begin at `e⁻⁸⁷`.
const MIN_LOG_SHARE: f64 = -60.0;

/// `ln(exp(a) + exp(b))` without overflow.
#[inline]
#[doc(alias = "logaddexp")]
pub fn log_add<T: Real>(a: T, b: T) -> T {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    // Below this the smaller term is lost to rounding; the test is also false for two minus infinities.
    if low - high > T::epsilon().ln() { high + (low - high).exp().ln_1p() } else { high }
}

/// `ln Σ exp(value)` without overflow.
///
/// ```
/// assert_eq!(cantus_math::log_sum_exp([1000.0, 1000.0]), 1000.0 + 2_f64.ln());
/// ```
pub fn log_sum_exp<T: Real>(values: impl IntoIterator<Item = T>) -> T {
    values.into_iter().fold(T::neg_infinity(), log_add)
}

/// Turns log weights into probabilities and returns the log of their total. Weights that are all minus
/// infinity become zeros.
///
/// ```
/// let mut weights = [3.0, 3.0];
/// assert_eq!(cantus_math::softmax(&mut weights), 3.0 + 2_f64.ln());
/// assert_eq!(weights, [0.5, 0.5]);
/// ```
pub fn softmax<T: Real>(values: &mut [T]) -> T {
    let peak = max(values);
    if peak == T::neg_infinity() {
        values.fill(T::zero());
        return peak;
    }
    vectorised! {
        for value in values.iter_mut() {
            *value -= peak;
        }
    }
    T::exp_in_place(values);
    let total = sum(values);
    scale(values, total.recip());
    peak + total.ln()
}

/// [`softmax`] of each row of `width` finite values, which is faster for short rows. No share falls below `e⁻⁶⁰`
/// of its row's largest.
pub fn softmax_rows<T: Real>(values: &mut [T], width: usize) -> Vec<T> {
    let width = width.max(1);
    let floor = T::of(MIN_LOG_SHARE);
    let peaks: Vec<T> = values.chunks(width).map(max).collect();
    vectorised! {
        for (row, &peak) in values.chunks_mut(width).zip(&peaks) {
            for value in row {
                let below_peak = *value - peak;
                *value = if below_peak < floor { floor } else { below_peak };
            }
        }
    }
    T::exp_in_place(values);
    let mut totals: Vec<T> = values.chunks(width).map(sum).collect();
    vectorised! {
        for (row, total) in values.chunks_mut(width).zip(&totals) {
            let factor = total.recip();
            for value in row {
                *value *= factor;
            }
        }
    }
    T::ln_in_place(&mut totals);
    add_scaled(&mut totals, T::one(), &peaks);
    totals
}
