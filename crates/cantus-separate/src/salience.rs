//! Evidence for each pitch, as a weighted sum over its harmonics (Klapuri, 2006).

use std::sync::LazyLock;

use cantus_math::{Real, flat_mut, rows_mut, vectorised};
use ndarray::{Array1, Array2, s};

use crate::error::Error;
use crate::spectrogram::Spectrogram;

/// The pitch bins: quarter semitones from 65.4 Hz (C2) to 1100 Hz.
pub const PITCHES: usize = 196;
const LOWEST_HERTZ: f32 = 65.406;
const BINS_PER_OCTAVE: f32 = 48.0;
/// The bins up to 4 kHz, where harmonics stand apart.
pub const HARMONIC_BINS: usize = 256;

/// A comb's tooth is a Gaussian, `exp(-distance² / width²)`. The window's main lobe gives it this squared width in bins.
const MAIN_LOBE_SQUARED_WIDTH: f32 = 1.2;
/// The tooth is widened by this share of its frequency, about half of a pitch bin.
const PITCH_UNCERTAINTY: f32 = 0.008;
/// The natural log of a comb's least value, which keeps products off slow subnormal numbers.
const MIN_LOG_COMB: f32 = -30.0;

/// The pitch bin of a frequency, with a fraction.
pub fn pitch_bin(hertz: f32) -> f32 {
    BINS_PER_OCTAVE * (hertz / LOWEST_HERTZ).log2()
}

pub fn pitch_hertz(bin: usize) -> f32 {
    LOWEST_HERTZ * (bin as f32 / BINS_PER_OCTAVE).exp2()
}

/// The multiple of `fundamental`, from 1, that is nearest to `frequency`.
#[inline]
pub fn nearest_harmonic(frequency: f32, fundamental: f32) -> f32 {
    // Unlike `round`, this needs no library call on any processor.
    ((frequency / fundamental + 0.5) as u32).max(1) as f32 * fundamental
}

/// The distance between a pitch's harmonics, in spectrogram bins.
fn harmonic_spacing(pitch: usize) -> f32 {
    pitch_hertz(pitch) / Spectrogram::BIN_HERTZ
}

/// Pitches by [`HARMONIC_BINS`]: 1 on each harmonic, falling off to either side.
pub static COMBS: LazyLock<Array2<f32>> = LazyLock::new(|| {
    let mut combs = Array2::zeros((PITCHES, HARMONIC_BINS));
    for (pitch, comb) in rows_mut(&mut combs).enumerate() {
        let spacing = harmonic_spacing(pitch);
        for (bin, exponent) in comb.iter_mut().enumerate() {
            let harmonic = nearest_harmonic(bin as f32, spacing);
            let squared_width = MAIN_LOBE_SQUARED_WIDTH + (PITCH_UNCERTAINTY * harmonic).powi(2);
            *exponent = (-(bin as f32 - harmonic).powi(2) / squared_width).max(MIN_LOG_COMB);
        }
    }
    f32::exp_in_place(flat_mut(&mut combs));
    combs
});

/// The combs with weaker upper teeth, less their mean, so that neither noise nor a subharmonic scores. Each has
/// unit length.
static TEMPLATES: LazyLock<Array2<f32>> = LazyLock::new(|| {
    let mut templates = COMBS.clone();
    for (pitch, mut template) in templates.rows_mut().into_iter().enumerate() {
        let spacing = harmonic_spacing(pitch);
        let weights = Array1::from_shape_fn(HARMONIC_BINS, |bin| {
            let harmonic_number = (bin as f32 / spacing).max(1.0);
            (harmonic_number.recip() / spacing).sqrt()
        });
        let mean = template.dot(&weights) / weights.sum();
        template.zip_mut_with(&weights, |tooth, weight| *tooth = (*tooth - mean) * weight);
        template /= template.dot(&template).sqrt();
    }
    templates
});

/// How well each frame's spectrum fits each pitch, frames by [`PITCHES`]. It is the cosine between the square roots
/// of the magnitudes and a harmonic template: near 0 for noise, and above 0.3 for a clear tone.
///
/// ```
/// use cantus_separate::{MidSide, Spectrogram, pitch_bin, salience};
///
/// let sawtooth: Vec<f32> = (0..16_000).map(|n| (n as f32 * 220.0 / 16_000.0).fract() - 0.5).collect();
/// let saliences = salience(&Spectrogram::new(&MidSide::from_interleaved(&sawtooth, 1))?)?;
/// assert!(saliences[[25, pitch_bin(220.0).round() as usize]] > 0.3);
/// # Ok::<(), cantus_separate::Error>(())
/// ```
pub fn salience(spectrogram: &Spectrogram) -> Result<Array2<f32>, Error> {
    let mut compressed =
        spectrogram.magnitudes.slice(s![.., ..HARMONIC_BINS]).as_standard_layout().into_owned();
    for frame in rows_mut(&mut compressed) {
        // The roots' squared length is the magnitudes' sum. Adding 1 keeps silence at zero.
        let scale = (cantus_math::sum(frame) + 1.0).sqrt().recip();
        vectorised! {
            for magnitude in frame {
                *magnitude = magnitude.sqrt() * scale;
            }
        }
    }
    Ok(cantus_math::product(compressed.view(), TEMPLATES.t())?)
}
