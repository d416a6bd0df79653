//! The spectral envelope of speech, free of its pitch: a window of three periods, smoothed over one harmonic
//! (after Morise's CheapTrick, 2015).

use std::sync::{Arc, LazyLock};

use cantus::acoustic::RATE;
use cantus_features::{Complex, Window};
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

pub const SIZE: usize = 512;
pub const BINS: usize = SIZE / 2 + 1;
/// Periods from 500 down to 70 Hz.
const PERIODS: std::ops::Range<usize> = 32..228;
const UNVOICED_PERIOD: usize = 80;

struct Plans {
    forward: Arc<dyn RealToComplex<f32>>,
    long_forward: Arc<dyn RealToComplex<f32>>,
    long_inverse: Arc<dyn ComplexToReal<f32>>,
    /// A Hann window of each length up to `SIZE`.
    windows: Vec<Vec<f32>>,
}

static PLANS: LazyLock<Plans> = LazyLock::new(|| {
    let mut planner = RealFftPlanner::new();
    Plans {
        forward: planner.plan_fft_forward(SIZE),
        long_forward: planner.plan_fft_forward(SIZE * 3 / 2),
        long_inverse: planner.plan_fft_inverse(SIZE * 3 / 2),
        windows: (0..=SIZE).map(|length| Window::Hann.values(length)).collect(),
    }
});

pub struct Envelope {
    /// The log amplitude of each bin.
    pub log_amplitudes: Vec<f32>,
    /// From 0 for noise to 1 for a steady tone.
    pub periodicity: f32,
}

fn power_spectrum(plan: &dyn RealToComplex<f32>, signal: &[f32], centre: usize, window: &[f32]) -> Vec<f32> {
    let (mut frame, mut spectrum) = (plan.make_input_vec(), plan.make_output_vec());
    let before = (window.len() / 2).saturating_sub(centre);
    let samples = signal.get(centre.saturating_sub(window.len() / 2)..).unwrap_or_default();
    frame
        .iter_mut()
        .zip(&window[before..])
        .zip(samples)
        .for_each(|((out, weight), sample)| *out = weight * sample);
    plan.process(&mut frame, &mut spectrum).expect("the plan made these buffers");
    spectrum.iter().map(Complex::norm_sqr).collect()
}

/// The period in samples and its strength, from the autocorrelation of the compressed low band.
fn period(signal: &[f32], centre: usize) -> (usize, f32) {
    let powers = power_spectrum(&*PLANS.long_forward, signal, centre, &PLANS.windows[SIZE]);
    let mut spectrum = PLANS.long_inverse.make_input_vec();
    spectrum
        .iter_mut()
        .zip(&powers)
        .take(powers.len() / 4)
        .skip(3)
        .for_each(|(bin, power)| bin.re = power.sqrt());
    let mut correlation = PLANS.long_inverse.make_output_vec();
    PLANS.long_inverse.process(&mut spectrum, &mut correlation).expect("the plan made these buffers");
    let best = PERIODS.max_by(|&a, &b| correlation[a].total_cmp(&correlation[b])).unwrap_or(UNVOICED_PERIOD);
    (best, ((correlation[best] / (correlation[0] + 1e-12) - 0.22) * 6.0).clamp(0.0, 1.0))
}

pub fn envelope(signal: &[f32], centre: usize, voiced: bool) -> Envelope {
    let (period, periodicity) = period(signal, centre);
    let period = if voiced || periodicity > 0.5 { period } else { UNVOICED_PERIOD };
    let window = &PLANS.windows[(3 * period).min(SIZE)];
    let mut powers = power_spectrum(&*PLANS.forward, signal, centre, window);
    // Below its fundamental a voice shows nothing of its resonances, but a lower voice needs them.
    let harmonic = SIZE as f32 / period as f32;
    let fundamental = harmonic.round() as usize;
    if voiced {
        let level = powers[fundamental] * 0.5;
        powers[1..fundamental].iter_mut().for_each(|power| *power = power.max(level));
    }
    let (reach, scale) = ((harmonic - 1.0) / 2.0, 1.0 / (harmonic * 0.375 * window.len() as f32));
    let mut smooth: Vec<f32> = powers.iter().map(|power| power * scale + 1e-13).collect();
    for offset in 1..=reach.ceil() as usize {
        let weight = scale * (reach + 1.0 - offset as f32).min(1.0);
        cantus_math::add_scaled(&mut smooth[offset..], weight, &powers);
        cantus_math::add_scaled(&mut smooth, weight, &powers[offset..]);
    }
    cantus_math::Real::ln_in_place(&mut smooth);
    smooth.iter_mut().for_each(|value| *value *= 0.5);
    Envelope { log_amplitudes: smooth, periodicity }
}

pub fn hertz_of_bin(bin: usize) -> f32 {
    (bin * RATE as usize) as f32 / SIZE as f32
}
