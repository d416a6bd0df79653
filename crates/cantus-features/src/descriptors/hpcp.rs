//! The harmonic pitch class profile (Gómez, 2006): the power of the spectral peaks, folded into one octave.

use std::f32::consts::FRAC_PI_2;
use std::ops::RangeInclusive;

use cantus_math::Real;

/// The frequencies of the peaks that count, as in Essentia.
const PEAK_HERTZ: RangeInclusive<f32> = 40.0..=5000.0;
/// The A four octaves below 440 Hz, so that every peak lies above it.
const REFERENCE_HERTZ: f32 = 27.5;

/// Writes the profile of a spectrum whose bins are `bin_hertz` apart. The length of `out` gives the pitch classes.
pub fn profile<T: Real>(magnitudes: &[T], bin_hertz: T, out: &mut [T]) {
    out.fill(T::zero());
    let classes = out.len();
    let bin_hertz = bin_hertz.widen() as f32;
    let last_bin = (PEAK_HERTZ.end() / bin_hertz) as usize;
    for (bin, &[below, peak, above]) in magnitudes.array_windows().enumerate().take(last_bin + 1) {
        let is_peak = peak > below && peak >= above;
        if !is_peak {
            continue;
        }
        // The top of the parabola through the three.
        let shift = T::of(0.5) * (below - above) / (below - peak - peak + above);
        let hertz = (bin as f32 + 1.0 + shift.widen() as f32) * bin_hertz;
        if !PEAK_HERTZ.contains(&hertz) {
            continue;
        }
        let power = (peak - T::of(0.25) * (below - above) * shift).powi(2);
        let class = (hertz / REFERENCE_HERTZ).log2() * classes as f32;
        let upper_share = T::of((class.fract() * FRAC_PI_2).sin().powi(2).into());
        out[class as usize % classes] += power * (T::one() - upper_share);
        out[(class as usize + 1) % classes] += power * upper_share;
    }
    let strongest = cantus_math::max(out);
    if strongest > T::zero() {
        for value in out {
            *value /= strongest;
        }
    }
}
