use crate::Real;

/// Runs `work` with the widest vector instructions that this processor has. Use it through [`vectorised!`].
///
/// [`vectorised!`]: crate::vectorised
#[inline(always)]
pub fn dispatch<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// Compiles the enclosed loops once per instruction set, and picks one at run time.
///
/// ```
/// let mut values = vec![1.0_f32; 100];
/// cantus_math::vectorised!(values.iter_mut().for_each(|value| *value *= 2.0));
/// assert_eq!(values[99], 2.0);
/// ```
#[macro_export]
macro_rules! vectorised {
    ($($body:tt)*) => {
        $crate::dispatch(#[inline(always)] || { $($body)* })
    };
}

const LANES: usize = 16;

/// Folds in a fixed number of lanes, so that the loop vectorises and rounds alike on every processor.
#[inline(always)]
fn fold_pairs<T: Real>(a: &[T], b: &[T], start: T, term: impl Fn(T, T) -> T, join: impl Fn(T, T) -> T) -> T {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<LANES>(), b[..length].as_chunks::<LANES>());
    vectorised! {
        let mut lanes = [start; LANES];
        for (a, b) in a.iter().zip(b) {
            for lane in 0..LANES {
                lanes[lane] = join(lanes[lane], term(a[lane], b[lane]));
            }
        }
        let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b));
        let halves: [T; LANES / 2] = std::array::from_fn(|lane| join(lanes[lane], lanes[lane + LANES / 2]));
        let [a, b, c, d]: [T; 4] = std::array::from_fn(|lane| join(halves[lane], halves[lane + 4]));
        rest.fold(join(join(a, c), join(b, d)), &join)
    }
}

/// The sum of the values.
pub fn sum<T: Real>(values: &[T]) -> T {
    fold_pairs(values, values, T::zero(), |a, _| a, |a, b| a + b)
}

/// The inner product over the shorter length.
pub fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    fold_pairs(a, b, T::zero(), |a, b| a * b, |a, b| a + b)
}

/// The largest value, ignoring NaN; minus infinity if there is none.
pub fn max<T: Real>(values: &[T]) -> T {
    fold_pairs(values, values, T::neg_infinity(), |a, _| a, |a, b| if b > a { b } else { a })
}

/// The place of the first largest value, ignoring NaN.
pub fn argmax<T: Real>(values: &[T]) -> Option<usize> {
    const STRETCH: usize = 4 * LANES;
    let peak = max(values);
    let holds_peak =
        |stretch: &[T; STRETCH]| stretch.iter().fold(false, |holds, &value| holds | (value == peak));
    let start =
        STRETCH * vectorised!(values.as_chunks().0.iter().take_while(|stretch| !holds_peak(stretch)).count());
    values[start..].iter().position(|&value| value == peak).map(|place| start + place)
}

/// Whether no value is NaN or infinite.
pub fn all_finite<T: Real>(values: &[T]) -> bool {
    vectorised!(values.iter().fold(true, |finite, value| finite & value.is_finite()))
}

/// Adds `scale` times `values` to `target`, over the shorter length.
pub fn add_scaled<T: Real>(target: &mut [T], scale: T, values: &[T]) {
    vectorised!(target.iter_mut().zip(values).for_each(|(target, &value)| *target += scale * value));
}

/// `ln(exp(a) + exp(b))` without overflow.
#[inline]
pub fn log_add<T: Real>(a: T, b: T) -> T {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    // Below this the smaller term is lost to rounding; the test is also false for two minus infinities.
    if low - high > T::epsilon().ln() { high + (low - high).exp().ln_1p() } else { high }
}

/// `ln Σ exp(value)` without overflow.
pub fn log_sum_exp<T: Real>(values: impl IntoIterator<Item = T>) -> T {
    values.into_iter().fold(T::neg_infinity(), log_add)
}

/// Turns log weights into probabilities and returns the log of their total. Weights that are all minus
/// infinity become zeros.
pub fn softmax<T: Real>(values: &mut [T]) -> T {
    let peak = max(values);
    if peak == T::neg_infinity() {
        values.fill(T::zero());
        return peak;
    }
    vectorised!(values.iter_mut().for_each(|value| *value -= peak));
    T::exp_in_place(values);
    let total = sum(values);
    let scale = total.recip();
    vectorised!(values.iter_mut().for_each(|value| *value *= scale));
    peak + total.ln()
}

/// [`softmax`] of each row of `width` finite values, which is faster for short rows. No share falls below `e⁻⁶⁰`
/// of its row's largest, where products with it would be slow subnormal numbers.
pub fn softmax_rows<T: Real>(values: &mut [T], width: usize) -> Vec<T> {
    let (width, least) = (width.max(1), T::of(-60.0));
    let mut logs: Vec<T> = values.chunks(width).map(max).collect();
    vectorised! {
        for (row, &peak) in values.chunks_mut(width).zip(&logs) {
            row.iter_mut().for_each(|value| *value = if *value - peak < least { least } else { *value - peak });
        }
    }
    T::exp_in_place(values);
    let mut totals: Vec<T> = values.chunks(width).map(sum).collect();
    vectorised! {
        for (row, scale) in values.chunks_mut(width).zip(totals.iter().map(|total| total.recip())) {
            row.iter_mut().for_each(|value| *value *= scale);
        }
    }
    T::ln_in_place(&mut totals);
    add_scaled(&mut logs, T::one(), &totals);
    logs
}
