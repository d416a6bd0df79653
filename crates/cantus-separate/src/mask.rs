//! Time-frequency masks, and their use on audio at any rate.

use std::ops::Range;

use cantus_features::Complex;
use cantus_features::song::RATE;
use cantus_math::{flat, rows_mut};
use ndarray::{Array2, ArrayView2};

use crate::error::{Error, require, require_shape};
use crate::melody::Melody;
use crate::spectrogram::{Spectrogram, stft_at};

/// The bins from 6 to 7.5 kHz, whose mean stands for all higher frequencies.
const TOP_BINS: Range<usize> = 384..480;
/// The distance from the nearest voiced frame at which [`Mask::near_voice`] reaches 0, in frames (0.5 s).
const SILENT_DISTANCE: usize = 25;
/// The fade takes the last third of that distance.
const FADE_STEEPNESS: f32 = 3.0;

/// The voice's share of each bin of a [`Spectrogram`], from 0 to 1: a soft, or ratio, mask.
///
/// ```
/// use cantus_separate::{Mask, Spectrogram};
///
/// // A second of audio has 51 frames, at any rate.
/// let half = Mask::new(ndarray::Array2::from_elem((51, Spectrogram::BINS), 0.5).view())?;
/// let voice = half.apply(&[0.8; 44_100], 44_100)?;
/// assert!((voice[20_000] - 0.4).abs() < 1e-4);
/// # Ok::<(), cantus_separate::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Mask {
    pub(crate) shares: Array2<f32>,
}

impl Mask {
    /// Wraps shares of your own, frames by [`Spectrogram::BINS`].
    ///
    /// # Errors
    /// [`Error::Shape`] for another number of bins, and [`Error::Values`] for a share outside 0 to 1.
    pub fn new(shares: ArrayView2<f32>) -> Result<Self, Error> {
        require_shape((shares.nrows(), Spectrogram::BINS), shares.dim())?;
        let in_range = shares.iter().all(|share| (0.0..=1.0).contains(share));
        require(in_range, Error::Values("a mask's shares must be between 0 and 1"))?;
        Ok(Self { shares: shares.as_standard_layout().into_owned() })
    }

    /// The shares, frames by bins.
    pub fn shares(&self) -> ArrayView2<'_, f32> {
        self.shares.view()
    }

    /// Fades out wherever the melody has no voiced frame within half a second, so that instruments do not leak.
    pub fn near_voice(mut self, melody: &Melody) -> Self {
        let is_voiced = |frame: usize| melody.pitches.get(frame).is_some_and(|pitch| pitch.voiced);
        for (frame, shares) in rows_mut(&mut self.shares).enumerate() {
            let has_voice_at = |&distance: &usize| {
                is_voiced(frame + distance) || frame.checked_sub(distance).is_some_and(is_voiced)
            };
            let distance = (0..SILENT_DISTANCE).find(has_voice_at).unwrap_or(SILENT_DISTANCE);
            let nearness = 1.0 - distance as f32 / SILENT_DISTANCE as f32;
            cantus_math::scale(shares, (FADE_STEEPNESS * nearness).min(1.0));
        }
        self
    }

    /// The voice in one channel of the same audio at any `rate`, with the mixture's phase and full bandwidth.
    ///
    /// # Errors
    /// [`Error::Features`] if a sample is not finite or the rate is out of range, and [`Error::Frames`] if the mask
    /// is empty and the channel is not.
    pub fn apply(&self, channel: &[f32], rate: u32) -> Result<Vec<f32>, Error> {
        let mut stft = stft_at(rate)?;
        let config = *stft.config();
        let mut spectra = stft.forward(channel)?;
        let mask_frames = self.shares.nrows();
        require(
            mask_frames > 0 || channel.is_empty(),
            Error::Frames { expected: spectra.nrows(), found: 0 },
        )?;

        // The channel's frames and bins, measured in those of the mask.
        let frame_step =
            (config.hop * RATE as usize) as f64 / (Spectrogram::STFT.hop as f64 * f64::from(rate));
        let bin_step = (f64::from(rate) / config.fft_size as f64) as f32 / Spectrogram::BIN_HERTZ;
        for (frame, spectrum) in rows_mut(&mut spectra).enumerate() {
            let nearest = ((frame as f64 * frame_step).round() as usize).min(mask_frames - 1);
            weigh(spectrum, &flat(self.shares.row(nearest)), bin_step);
        }
        Ok(stft.inverse(spectra.view(), channel.len())?)
    }
}

/// Multiplies a spectrum whose bins are `bin_step` of the mask's apart by the interpolated shares.
fn weigh(spectrum: &mut [Complex<f32>], shares: &[f32], bin_step: f32) {
    let covered = ((TOP_BINS.end as f32 / bin_step) as usize).min(spectrum.len());
    let (low, high) = spectrum.split_at_mut(covered);
    for (bin, value) in low.iter_mut().enumerate() {
        let position = bin as f32 * bin_step;
        let below = position as usize;
        *value *= shares[below] + (shares[below + 1] - shares[below]) * (position - below as f32);
    }
    let top_share = cantus_math::sum(&shares[TOP_BINS]) / TOP_BINS.len() as f32;
    for value in high {
        *value *= top_share;
    }
}
