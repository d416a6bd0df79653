//! Vectorised operations on slices.

use crate::real::Real;
use crate::vectorised;

/// The values in the widest vector register of `f32`.
const LANES: usize = 16;

/// Joins the terms of all pairs. It folds in a fixed number of lanes, so that the loop vectorises and rounds alike on
/// every processor.
#[inline(always)]
fn fold_pairs<T: Real>(a: &[T], b: &[T], start: T, term: impl Fn(T, T) -> T, join: impl Fn(T, T) -> T) -> T {
    let length = a.len().min(b.len());
    let (a, a_rest) = a[..length].as_chunks::<LANES>();
    let (b, b_rest) = b[..length].as_chunks::<LANES>();
    vectorised! {
        let mut lanes = [start; LANES];
        for (a, b) in a.iter().zip(b) {
            for lane in 0..LANES {
                lanes[lane] = join(lanes[lane], term(a[lane], b[lane]));
            }
        }
        // Joining the register's halves takes four steps instead of fifteen.
        let eight: [T; 8] = std::array::from_fn(|lane| join(lanes[lane], lanes[lane + 8]));
        let four: [T; 4] = std::array::from_fn(|lane| join(eight[lane], eight[lane + 4]));
        let all_lanes = join(join(four[0], four[2]), join(four[1], four[3]));
        a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).fold(all_lanes, &join)
    }
}

/// The sum of the values.
pub fn sum<T: Real>(values: &[T]) -> T {
    fold_pairs(values, values, T::zero(), |a, _| a, |a, b| a + b)
}

/// The inner product over the shorter length.
///
/// ```
/// assert_eq!(cantus_math::dot(&[1.0, 2.0], &[3.0, 4.0, 5.0]), 11.0);
/// ```
pub fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    fold_pairs(a, b, T::zero(), |a, b| a * b, |a, b| a + b)
}

/// The largest value, ignoring NaN; minus infinity if there is none.
pub fn max<T: Real>(values: &[T]) -> T {
    fold_pairs(values, values, T::neg_infinity(), |a, _| a, |a, b| if b > a { b } else { a })
}

/// The index of the first largest value, ignoring NaN.
///
/// ```
/// assert_eq!(cantus_math::argmax(&[1.0, f32::NAN, 3.0, 3.0]), Some(2));
/// ```
pub fn argmax<T: Real>(values: &[T]) -> Option<usize> {
    // A search that stops early does not vectorise, so whole blocks are ruled out first.
    const BLOCK: usize = 4 * LANES;
    let peak = max(values);
    let holds_peak = |block: &[T; BLOCK]| block.iter().fold(false, |holds, &value| holds | (value == peak));
    let (blocks, _) = values.as_chunks();
    let blocks_before = vectorised!(blocks.iter().take_while(|block| !holds_peak(block)).count());
    let start = blocks_before * BLOCK;
    values[start..].iter().position(|&value| value == peak).map(|offset| start + offset)
}

/// Whether no value is NaN or infinite.
pub fn all_finite<T: Real>(values: &[T]) -> bool {
    vectorised!(values.iter().fold(true, |finite, value| finite & value.is_finite()))
}

/// Multiplies each value by `factor`.
pub fn scale<T: Real>(values: &mut [T], factor: T) {
    vectorised! {
        for value in values {
            *value *= factor;
        }
    }
}

/// Adds `factor` times `values` to `target`, over the shorter length.
#[doc(alias = "axpy")]
pub fn add_scaled<T: Real>(target: &mut [T], factor: T, values: &[T]) {
    vectorised! {
        for (target, &value) in target.iter_mut().zip(values) {
            *target += factor * value;
        }
    }
}
