//! Second-order filters, from Bristow-Johnson's "Audio EQ Cookbook".

use std::f32::consts::TAU;

use cantus::acoustic::RATE;

use crate::Rng;

/// The Q of a pass filter, near Butterworth's.
const FLAT_Q: f32 = 0.7;

/// The coefficients, divided by `a0`.
#[derive(Clone, Copy)]
pub struct Biquad {
    b0: f32,
    b1: f32,
    b2: f32,
    a1: f32,
    a2: f32,
}

/// The cookbook's `cos(w0)` and `alpha`.
fn cosine_and_alpha(hertz: f32, q: f32) -> (f32, f32) {
    let (sine, cosine) = (TAU * hertz / RATE as f32).sin_cos();
    (cosine, sine / (2.0 * q))
}

impl Biquad {
    fn normalised([b0, b1, b2]: [f32; 3], [a0, a1, a2]: [f32; 3]) -> Self {
        Self { b0: b0 / a0, b1: b1 / a0, b2: b2 / a0, a1: a1 / a0, a2: a2 / a0 }
    }

    /// Multiplies the amplitude at `hertz` by `gain`.
    pub fn peak(hertz: f32, q: f32, gain: f32) -> Self {
        let (cosine, alpha) = cosine_and_alpha(hertz, q);
        let root = gain.sqrt();
        Self::normalised(
            [1.0 + alpha * root, -2.0 * cosine, 1.0 - alpha * root],
            [1.0 + alpha / root, -2.0 * cosine, 1.0 - alpha / root],
        )
    }

    pub fn high_pass(hertz: f32) -> Self {
        let (cosine, alpha) = cosine_and_alpha(hertz, FLAT_Q);
        let outer = (1.0 + cosine) / 2.0;
        Self::normalised([outer, -2.0 * outer, outer], [1.0 + alpha, -2.0 * cosine, 1.0 - alpha])
    }

    pub fn low_pass(hertz: f32) -> Self {
        let (cosine, alpha) = cosine_and_alpha(hertz, FLAT_Q);
        let outer = (1.0 - cosine) / 2.0;
        Self::normalised([outer, 2.0 * outer, outer], [1.0 + alpha, -2.0 * cosine, 1.0 - alpha])
    }
}

/// Runs the filters in series, each in transposed direct form II.
pub fn filter<const N: usize>(signal: &mut [f32], filters: [Biquad; N]) {
    let mut states = [[0.0_f32; 2]; N];
    for sample in signal {
        // The two offsets keep a dying filter away from slow subnormal numbers.
        let mut input = *sample + 1e-12;
        for (Biquad { b0, b1, b2, a1, a2 }, state) in filters.iter().zip(&mut states) {
            let output = b0 * input + state[0];
            *state = [b1 * input + state[1] - a1 * output, b2 * input + 1e-15 - a2 * output];
            input = output;
        }
        *sample = input;
    }
}

/// A low, a middle and a high peak, each up to `decibels` up or down.
pub fn random_equaliser(decibels: f32, rng: &mut Rng) -> [Biquad; 3] {
    [100.0..600.0, 500.0..2500.0, 2000.0..6500.0].map(|band| {
        let hertz = rng.log_uniform(band);
        let q = rng.log_uniform(0.4..1.5);
        Biquad::peak(hertz, q, rng.gain(-decibels..decibels))
    })
}
