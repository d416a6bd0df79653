use cantus_math::Real;

const HERTZ: std::ops::RangeInclusive<f32> = 40.0..=5000.0;

pub fn profile<T: Real>(magnitudes: &[T], bin_hertz: T, out: &mut [T]) {
    out.fill(T::zero());
    let (bins, bin_hertz) = (out.len(), bin_hertz.widen() as f32);
    let last = (HERTZ.end() / bin_hertz) as usize;
    for (bin, &[below, peak, above]) in magnitudes.array_windows().enumerate().take(last + 1) {
        if !(peak > below && peak >= above) {
            continue;
        }
        // The top of the parabola through the three.
        let shift = T::of(0.5) * (below - above) / (below - peak - peak + above);
        let hertz = (bin as f32 + 1.0 + shift.widen() as f32) * bin_hertz;
        if HERTZ.contains(&hertz) {
            let power = (peak - T::of(0.25) * (below - above) * shift).powi(2);
            // Four octaves below A 440, so that every place is positive.
            let place = (hertz / 27.5).log2() * bins as f32;
            let upper = T::of((place.fract() * std::f32::consts::FRAC_PI_2).sin().powi(2).into());
            out[place as usize % bins] += power * (T::one() - upper);
            out[(place as usize + 1) % bins] += power * upper;
        }
    }
    let peak = cantus_math::max(out);
    out.iter_mut().for_each(|value| *value = super::share(*value, peak));
}
