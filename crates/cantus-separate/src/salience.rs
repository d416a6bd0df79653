//! Evidence for each pitch, as a weighted sum over its harmonics (Klapuri, 2006).

use std::sync::LazyLock;

use cantus_math::vectorised;
use ndarray::{Array2, s};

use crate::{Error, Spectrogram, values_mut};

/// The pitch bins: quarter semitones from 65.4 Hz (C2) to 1100 Hz.
pub const PITCHES: usize = 196;
const LOWEST_HERTZ: f32 = 65.406;
const BINS_PER_OCTAVE: f32 = 48.0;
/// The bins up to 4 kHz, where harmonics stand apart.
pub const HARMONIC_BINS: usize = 256;

/// The pitch bin of a frequency, with a fraction.
pub fn pitch_bin(hertz: f32) -> f32 {
    BINS_PER_OCTAVE * (hertz / LOWEST_HERTZ).log2()
}

pub fn pitch_hertz(bin: usize) -> f32 {
    LOWEST_HERTZ * (bin as f32 / BINS_PER_OCTAVE).exp2()
}

/// Pitches by bins: 1 on each harmonic, falling off as the window's main lobe and the pitch's uncertainty do.
pub static COMBS: LazyLock<Array2<f32>> = LazyLock::new(|| {
    let mut combs = Array2::from_shape_fn((PITCHES, HARMONIC_BINS), |(pitch, bin)| {
        let spacing = pitch_hertz(pitch) / Spectrogram::BIN_HERTZ;
        let harmonic = ((bin as f32 / spacing + 0.5) as u32).max(1) as f32 * spacing;
        (-(bin as f32 - harmonic).powi(2) / (1.2 + (0.008 * harmonic).powi(2))).max(-30.0)
    });
    cantus_math::Real::exp_in_place(values_mut(&mut combs));
    combs
});

/// The combs with weaker upper teeth, less their mean, so that neither noise nor a subharmonic scores.
static TEMPLATES: LazyLock<Array2<f32>> = LazyLock::new(|| {
    let mut templates = COMBS.clone();
    for (pitch, mut row) in templates.rows_mut().into_iter().enumerate() {
        let spacing = pitch_hertz(pitch) / Spectrogram::BIN_HERTZ;
        let weights = ndarray::Array1::from_shape_fn(HARMONIC_BINS, |bin| {
            (bin as f32 / spacing).max(1.0).recip() / spacing
        });
        let weights = weights.mapv(f32::sqrt);
        let mean = row.dot(&weights) / weights.sum();
        row.zip_mut_with(&weights, |tooth, weight| *tooth = (*tooth - mean) * weight);
        row /= row.dot(&row).sqrt();
    }
    templates
});

/// How well each frame's spectrum fits each pitch, frames by [`PITCHES`]: a cosine, near 0 for noise and above
/// 0.3 for a clear tone.
pub fn salience(spectrogram: &Spectrogram) -> Result<Array2<f32>, Error> {
    let mut compressed = spectrogram.0.slice(s![.., ..HARMONIC_BINS]).as_standard_layout().into_owned();
    for frame in values_mut(&mut compressed).chunks_exact_mut(HARMONIC_BINS) {
        let scale = (cantus_math::sum(frame) + 1.0).sqrt().recip();
        vectorised!(frame.iter_mut().for_each(|magnitude| *magnitude = magnitude.sqrt() * scale));
    }
    Ok(cantus_math::product(compressed.view(), TEMPLATES.t())?)
}
