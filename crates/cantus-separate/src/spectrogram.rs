use cantus_features::song::{MidSide, RATE, Spectra};
use cantus_features::{Complex, Stft, StftConfig};
use cantus_math::vectorised;
use ndarray::{Array2, ArrayView2};

use crate::{Error, require, values, values_mut};

/// The magnitudes of a song's mid channel at 16 kHz, scaled so that its level does not matter: frames of 64 ms,
/// with frame `i` centred on `i * 0.02` s.
#[derive(Debug, Clone, PartialEq)]
pub struct Spectrogram(pub(crate) Array2<f32>);

impl Spectrogram {
    /// The transform.
    pub const STFT: StftConfig = StftConfig::new(1024, Spectra::HOP);
    /// The bins in a frame.
    pub const BINS: usize = Self::STFT.fft_size / 2 + 1;
    /// The width of a bin.
    pub const BIN_HERTZ: f32 = RATE as f32 / Self::STFT.fft_size as f32;
    /// The time between frames.
    pub const FRAME_SECONDS: f64 = Spectra::HOP as f64 / RATE as f64;

    /// Analyses a piece of up to a minute or so.
    pub fn new(sound: &MidSide) -> Result<Self, Error> {
        Self::of_signal(&sound.mid, sound.unit_gain())
    }

    pub(crate) fn of_signal(signal: &[f32], gain: f32) -> Result<Self, Error> {
        let spectra = Stft::new(Self::STFT)?.forward(signal)?;
        let mut magnitudes = Array2::zeros(spectra.dim());
        vectorised!(
            values_mut(&mut magnitudes)
                .iter_mut()
                .zip(values(&spectra))
                .for_each(|(out, bin)| *out = Complex::norm_sqr(&(bin * gain)).sqrt())
        );
        Ok(Self(magnitudes))
    }

    /// The magnitudes, frames by bins.
    pub fn magnitudes(&self) -> ArrayView2<'_, f32> {
        self.0.view()
    }

    pub(crate) fn require_frames(&self, frames: usize) -> Result<(), Error> {
        require(self.0.nrows() == frames, "the melody or the hearing belongs to other audio")
    }
}

/// Frames as long and as frequent as a [`Spectrogram`]'s, or nearly, at another rate.
pub fn stft_at(rate: u32) -> Result<Stft<f32>, Error> {
    let window_length = 2 * (rate as usize * Spectrogram::STFT.fft_size).div_ceil(2 * RATE as usize);
    let fft_size = window_length.next_power_of_two().min(3 * window_length.div_ceil(3).next_power_of_two());
    Ok(Stft::new(StftConfig {
        window_length,
        ..StftConfig::new(fft_size, rate as usize * Spectra::HOP / RATE as usize)
    })?)
}
