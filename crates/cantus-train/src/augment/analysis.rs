//! The spectral envelope of speech, free of its pitch (after Morise's CheapTrick, 2015).
//!
//! A window of three periods makes the power spectrum steady over time, and smoothing it over the distance between
//! two harmonics removes the harmonics.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use cantus::acoustic::RATE;
use cantus_features::{Complex, Window};
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

pub const FFT_SIZE: usize = 512;
pub const BINS: usize = FFT_SIZE / 2 + 1;
/// The mean square of a Hann window.
pub const HANN_POWER: f32 = 0.375;
/// Periods in samples, from 500 down to 70 Hz.
const PERIODS: Range<usize> = 32..228;
/// Noise is analysed as if it had this period, 200 Hz.
const UNVOICED_PERIOD: usize = 80;
/// The autocorrelation's transform is longer than its window, so that no period wraps round.
const PADDED_SIZE: usize = FFT_SIZE * 3 / 2;

struct Plans {
    forward: Arc<dyn RealToComplex<f32>>,
    padded_forward: Arc<dyn RealToComplex<f32>>,
    padded_inverse: Arc<dyn ComplexToReal<f32>>,
    /// A Hann window of each length up to `FFT_SIZE`.
    windows: Vec<Vec<f32>>,
}

static PLANS: LazyLock<Plans> = LazyLock::new(|| {
    let mut planner = RealFftPlanner::new();
    Plans {
        forward: planner.plan_fft_forward(FFT_SIZE),
        padded_forward: planner.plan_fft_forward(PADDED_SIZE),
        padded_inverse: planner.plan_fft_inverse(PADDED_SIZE),
        windows: (0..=FFT_SIZE).map(|length| Window::Hann.values(length)).collect(),
    }
});

pub struct Envelope {
    /// The log amplitude of each bin.
    pub log_amplitudes: Vec<f32>,
    /// From 0 for noise to 1 for a steady tone.
    pub periodicity: f32,
}

fn power_spectrum(plan: &dyn RealToComplex<f32>, signal: &[f32], centre: usize, window: &[f32]) -> Vec<f32> {
    let half = window.len() / 2;
    // Near the signal's start, the window's first weights have no samples.
    let weights = &window[half.saturating_sub(centre)..];
    let samples = &signal[centre.saturating_sub(half).min(signal.len())..];
    let mut frame = plan.make_input_vec();
    for (output, (weight, sample)) in frame.iter_mut().zip(weights.iter().zip(samples)) {
        *output = weight * sample;
    }
    let mut spectrum = plan.make_output_vec();
    plan.process(&mut frame, &mut spectrum).expect("the plan made these buffers");
    spectrum.iter().map(Complex::norm_sqr).collect()
}

/// The period in samples and the periodicity, from the generalised autocorrelation of the band from 60 Hz to 2 kHz.
/// Magnitudes in place of powers keep one formant from deciding.
fn period(signal: &[f32], centre: usize) -> (usize, f32) {
    let powers = power_spectrum(&*PLANS.padded_forward, signal, centre, &PLANS.windows[FFT_SIZE]);
    let mut spectrum = PLANS.padded_inverse.make_input_vec();
    for bin in 3..powers.len() / 4 {
        spectrum[bin].re = powers[bin].sqrt();
    }
    let mut correlation = PLANS.padded_inverse.make_output_vec();
    PLANS.padded_inverse.process(&mut spectrum, &mut correlation).expect("the plan made these buffers");
    let best = PERIODS.max_by(|&a, &b| correlation[a].total_cmp(&correlation[b])).unwrap_or(UNVOICED_PERIOD);
    let strength = correlation[best] / (correlation[0] + 1e-12);
    // A peak up to 0.22 counts as noise, and one from 0.39 as a tone.
    (best, ((strength - 0.22) * 6.0).clamp(0.0, 1.0))
}

/// A moving average over `width` bins, which need not be a whole number, times `scale * width`.
fn smoothed(powers: &[f32], width: f32, scale: f32) -> Vec<f32> {
    let radius = (width - 1.0) / 2.0;
    let mut smooth: Vec<f32> = powers.iter().map(|power| power * scale + 1e-13).collect();
    for offset in 1..=radius.ceil() as usize {
        let weight = scale * (radius + 1.0 - offset as f32).min(1.0);
        cantus_math::add_scaled(&mut smooth[offset..], weight, powers);
        cantus_math::add_scaled(&mut smooth, weight, &powers[offset..]);
    }
    smooth
}

/// The envelope around the sample `centre`. `voiced` says that its phone is known to be.
pub fn envelope(signal: &[f32], centre: usize, voiced: bool) -> Envelope {
    let (period, periodicity) = period(signal, centre);
    let period = if voiced || periodicity > 0.5 { period } else { UNVOICED_PERIOD };
    let window = &PLANS.windows[(3 * period).min(FFT_SIZE)];
    let mut powers = power_spectrum(&*PLANS.forward, signal, centre, window);
    let bins_per_harmonic = FFT_SIZE as f32 / period as f32;
    if voiced {
        // Below its fundamental a voice shows nothing of its resonances, but a lower voice needs them.
        let fundamental = bins_per_harmonic.round() as usize;
        let floor = powers[fundamental] * 0.5;
        for power in &mut powers[1..fundamental] {
            *power = power.max(floor);
        }
    }
    let scale = 1.0 / (bins_per_harmonic * HANN_POWER * window.len() as f32);
    let mut log_amplitudes = smoothed(&powers, bins_per_harmonic, scale);
    cantus_math::Real::ln_in_place(&mut log_amplitudes);
    for log_power in &mut log_amplitudes {
        *log_power *= 0.5;
    }
    Envelope { log_amplitudes, periodicity }
}

pub fn hertz_of_bin(bin: usize) -> f32 {
    (bin * RATE as usize) as f32 / FFT_SIZE as f32
}
