//! The analysis that melody tracking and masking share.

use cantus_features::song::{MidSide, RATE, Spectra};
use cantus_features::{Stft, StftConfig, Window};
use cantus_math::{flat, flat_mut, vectorised};
use ndarray::{Array2, ArrayView2};

use crate::error::Error;

/// The magnitudes of a song's mid channel at 16 kHz, scaled so that its level does not matter: frames of 64 ms,
/// with frame `i` centred on `i * 0.02` s.
///
/// ```
/// use cantus_separate::{MidSide, Spectrogram};
///
/// let second = MidSide::from_interleaved(&[0.0; 16_000], 1);
/// assert_eq!(Spectrogram::new(&second)?.magnitudes().dim(), (51, Spectrogram::BINS));
/// # Ok::<(), cantus_separate::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Spectrogram {
    pub(crate) magnitudes: Array2<f32>,
}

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
    ///
    /// # Errors
    /// [`Error::Features`] if a sample is NaN or infinite.
    pub fn new(sound: &MidSide) -> Result<Self, Error> {
        Self::of_signal(&sound.mid, sound.unit_gain())
    }

    pub(crate) fn of_signal(signal: &[f32], gain: f32) -> Result<Self, Error> {
        let spectra = Stft::new(Self::STFT)?.forward(signal)?;
        let mut magnitudes = Array2::zeros(spectra.dim());
        let bins = flat(&spectra);
        let pairs = flat_mut(&mut magnitudes).iter_mut().zip(bins.iter());
        vectorised! {
            for (magnitude, bin) in pairs {
                *magnitude = (bin * gain).norm_sqr().sqrt();
            }
        }
        Ok(Self { magnitudes })
    }

    /// The magnitudes, frames by bins.
    pub fn magnitudes(&self) -> ArrayView2<'_, f32> {
        self.magnitudes.view()
    }

    /// The number of frames.
    pub fn frames(&self) -> usize {
        self.magnitudes.nrows()
    }
}

/// A transform at another rate whose frames are as long and as frequent as a [`Spectrogram`]'s, or nearly.
pub fn stft_at(rate: u32) -> Result<Stft<f32>, Error> {
    let rate = rate as usize;
    let window_length = 2 * (rate * Spectrogram::STFT.fft_size).div_ceil(2 * RATE as usize);
    // Powers of two, and three times those, transform fastest.
    let fft_size = window_length.next_power_of_two().min(3 * window_length.div_ceil(3).next_power_of_two());
    let hop = rate * Spectra::HOP / RATE as usize;
    Ok(Stft::new(StftConfig::new(fft_size, hop).with_window(Window::Hann, window_length))?)
}
