use cantus_features::song::RATE;
use ndarray::{Array2, ArrayView2};

use crate::spectrogram::stft_at;
use crate::{Error, Melody, Spectrogram, require, values, values_mut};

/// The bins from 6 to 7.5 kHz, whose mean stands for all higher frequencies.
const TOP: std::ops::Range<usize> = 384..480;
/// The frames from the nearest voiced one at which [`Mask::near_voice`] reaches 0.
const FADED: usize = 25;

/// The voice's share of each bin of a [`Spectrogram`], from 0 to 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Mask(pub(crate) Array2<f32>);

impl Mask {
    /// Wraps shares of your own, frames by [`Spectrogram::BINS`].
    pub fn new(shares: ArrayView2<f32>) -> Result<Self, Error> {
        require(
            shares.ncols() == Spectrogram::BINS && shares.iter().all(|share| (0.0..=1.0).contains(share)),
            "a mask has 513 bins between 0 and 1",
        )?;
        Ok(Self(shares.as_standard_layout().into_owned()))
    }

    /// The shares, frames by bins.
    pub fn shares(&self) -> ArrayView2<'_, f32> {
        self.0.view()
    }

    /// Fades out wherever the melody has no voiced frame within half a second, so that instruments do not leak.
    pub fn near_voice(mut self, melody: &Melody) -> Self {
        for (frame, mut shares) in self.0.rows_mut().into_iter().enumerate() {
            let is_voiced = |other: Option<usize>| {
                other.and_then(|other| melody.pitches.get(other)).is_some_and(|pitch| pitch.voiced)
            };
            let distance = (0..FADED).find(|&distance| {
                is_voiced(Some(frame + distance)) || is_voiced(frame.checked_sub(distance))
            });
            shares *=
                distance.map_or(0.0, |distance| (3.0 * (1.0 - distance as f32 / FADED as f32)).min(1.0));
        }
        self
    }

    /// The voice in one channel of the same audio at any `rate`, with the mixture's phase and full bandwidth.
    pub fn apply(&self, channel: &[f32], rate: u32) -> Result<Vec<f32>, Error> {
        let mut stft = stft_at(rate)?;
        let config = *stft.config();
        let mut spectra = stft.forward(channel)?;
        require(!self.0.is_empty() || channel.is_empty(), "the mask is empty")?;
        let step = (f64::from(rate) / config.fft_size as f64) as f32 / Spectrogram::BIN_HERTZ;
        let frames_per_frame =
            (config.hop * RATE as usize) as f64 / (Spectrogram::STFT.hop as f64 * f64::from(rate));
        for (frame, spectrum) in values_mut(&mut spectra).chunks_exact_mut(config.bins()).enumerate() {
            let source = ((frame as f64 * frames_per_frame).round() as usize).min(self.0.nrows() - 1);
            let shares = &values(&self.0)[source * Spectrogram::BINS..][..Spectrogram::BINS];
            let (low, high) = spectrum.split_at_mut(((TOP.end as f32 / step) as usize).min(config.bins()));
            for (bin, value) in low.iter_mut().enumerate() {
                let at = bin as f32 * step;
                let (below, above) = (shares[at as usize], shares[at as usize + 1]);
                *value *= below + (above - below) * (at - (at as usize) as f32);
            }
            let top = cantus_math::sum(&shares[TOP]) / TOP.len() as f32;
            high.iter_mut().for_each(|value| *value *= top);
        }
        Ok(stft.inverse(spectra.view(), channel.len())?)
    }
}
