//! Mel spectrograms, also known as filter bank (fbank) features.

use cantus_math::{Real, vectorised};
use serde::{Deserialize, Serialize};

use crate::error::{Error, require, require_finite};
use crate::extract::{BLOCK, Blocks, Extract, in_blocks};
use crate::framing::{Frames, StftConfig, Window, subtract};
use crate::mel_bank::{MelBank, MelScale};
use crate::projection::Projection;
use crate::stft::Stft;

/// What is done to the energy in each band.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Compression {
    /// Nothing.
    None,
    /// `ln(max(energy, floor))`.
    Log {
        /// The least energy.
        floor: f64,
    },
    /// `10 log10(max(energy, floor))`.
    Decibels {
        /// The least energy.
        floor: f64,
        /// Raises everything to within this many decibels of the signal's peak. Not for streams.
        range: Option<f64>,
    },
}

/// The settings of a mel spectrogram.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MelConfig {
    /// The frames.
    pub stft: StftConfig,
    /// The filters.
    pub bank: MelBank,
    /// A factor on the samples; 32768 brings them to the 16-bit range that Kaldi and HTK assume.
    pub gain: f64,
    /// Whether each frame's mean is removed.
    pub remove_mean: bool,
    /// The `k` of `x[n] - k x[n - 1]` within each frame; 0 for none.
    pub pre_emphasis: f64,
    /// Whether the filters sum magnitudes instead of powers.
    pub magnitude: bool,
    /// The last step.
    pub compression: Compression,
}

impl MelConfig {
    /// `power_to_db(melspectrogram(y, sr=rate))` with librosa's defaults.
    pub fn librosa(rate: u32) -> Self {
        Self {
            stft: StftConfig::new(2048, 512),
            bank: MelBank {
                rate,
                bands: 128,
                low: 0.0,
                high: f64::from(rate) / 2.0,
                scale: MelScale::Slaney,
            },
            gain: 1.0,
            remove_mean: false,
            pre_emphasis: 0.0,
            magnitude: false,
            compression: Compression::Decibels { floor: 1e-10, range: Some(80.0) },
        }
    }

    /// Kaldi's `fbank` defaults without dither, for samples between -1 and 1.
    pub fn kaldi(rate: u32) -> Self {
        // 25 ms every 10 ms.
        let window_length = rate as usize / 40;
        let hop = rate as usize / 100;
        let fft_size = window_length.next_power_of_two();
        Self {
            stft: StftConfig { fft_size, window_length, hop, window: Window::Povey, centred: false },
            bank: MelBank { rate, bands: 23, low: 20.0, high: f64::from(rate) / 2.0, scale: MelScale::Htk },
            gain: 32768.0,
            remove_mean: true,
            pre_emphasis: 0.97,
            magnitude: false,
            compression: Compression::Log { floor: f32::EPSILON.into() },
        }
    }

    /// HTK's `FBANK` defaults with 25 ms frames every 10 ms, for samples between -1 and 1.
    pub fn htk(rate: u32) -> Self {
        let kaldi = Self::kaldi(rate);
        Self {
            stft: StftConfig { window: Window::Hamming, ..kaldi.stft },
            bank: MelBank { bands: 20, low: 0.0, ..kaldi.bank },
            remove_mean: false,
            magnitude: true,
            compression: Compression::Log { floor: 1.0 },
            ..kaldi
        }
    }

    fn check<T: Real>(&self) -> Result<(), Error> {
        require(self.gain > 0.0 && self.gain.is_finite(), "gain must be positive")?;
        require((0.0..=1.0).contains(&self.pre_emphasis), "pre_emphasis must be between 0 and 1")?;
        if let Compression::Log { floor } | Compression::Decibels { floor, .. } = self.compression {
            require(T::of(floor).is_normal() && floor > 0.0, "the floor must be positive")?;
        }
        if let Compression::Decibels { range: Some(range), .. } = self.compression {
            require(range >= 0.0, "the decibel range must not be negative")?;
        }
        Ok(())
    }

    /// What is subtracted from each of a frame's samples.
    fn offset<T: Real>(&self, frame: &[T]) -> T {
        if self.remove_mean { cantus_math::sum(frame) / T::of(frame.len() as f64) } else { T::zero() }
    }
}

/// A planned mel spectrogram, frames by bands. Its methods are those of [`Extract`].
///
/// Each frame is pre-emphasised, windowed and transformed. Triangular filters sum its power spectrum into bands,
/// which are then compressed.
///
/// ```
/// use cantus_features::{Extract, Mel, MelConfig};
///
/// let mut config = MelConfig::kaldi(16_000);
/// config.bank.bands = 80;
/// let signal: Vec<f32> = (0..16_000).map(|n| (n as f32 * 0.1).sin()).collect();
/// assert_eq!(Mel::new(&config)?.compute(&signal)?.dim(), (98, 80));
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Debug, Clone)]
#[doc(alias = "fbank", alias = "melspectrogram")]
pub struct Mel<T: Real> {
    config: MelConfig,
    stft: Stft<T>,
    filters: Projection<T>,
    padding: Vec<T>,
    emphasised: Vec<T>,
    /// The spectra of a block of frames.
    powers: Vec<T>,
}

impl<T: Real> Mel<T> {
    /// Checks the settings and plans the computation.
    ///
    /// # Errors
    /// [`Error::Config`] names the setting that is out of range.
    pub fn new(config: &MelConfig) -> Result<Self, Error> {
        config.check::<T>()?;
        // The gain costs nothing when it is part of the filters.
        let gain = if config.magnitude { config.gain } else { config.gain * config.gain };
        let weights = config.bank.weights::<T>(config.stft.fft_size)? * T::of(gain);
        Ok(Self {
            config: *config,
            stft: Stft::new(config.stft)?,
            filters: Projection::new(weights.view()),
            padding: vec![T::zero(); config.stft.window_length],
            emphasised: vec![T::zero(); config.stft.window_length],
            powers: vec![T::zero(); BLOCK * config.stft.bins()],
        })
    }

    /// The log of a frame's energy before pre-emphasis and windowing, as Kaldi defines it.
    pub(crate) fn log_energy(&mut self, frames: Frames<T>, row: usize) -> T {
        let frame = frames.samples(&self.config.stft, row, &mut self.padding);
        let centred = &mut self.emphasised;
        subtract(frame, self.config.offset(frame), centred);
        let energy = cantus_math::dot(centred, centred) * T::of(self.config.gain.powi(2));
        energy.max(T::of(f32::EPSILON.into())).ln()
    }

    /// Fills one row of `powers`.
    fn power_spectrum(&mut self, frames: Frames<T>, row: usize) {
        let config = &self.config;
        let mut frame = frames.samples(&config.stft, row, &mut self.padding);
        if config.remove_mean || config.pre_emphasis > 0.0 {
            pre_emphasise(frame, config.offset(frame), T::of(config.pre_emphasis), &mut self.emphasised);
            frame = &self.emphasised;
        }
        let spectrum = self.stft.transform(frame);
        let powers = &mut self.powers[row * spectrum.len()..][..spectrum.len()];
        vectorised! {
            for (power, bin) in powers.iter_mut().zip(spectrum) {
                *power = bin.norm_sqr();
            }
            if config.magnitude {
                for power in powers {
                    *power = power.sqrt();
                }
            }
        }
    }
}

/// `y[n] = x[n] - factor x[n - 1]` for `x` less `offset`. The first sample stands in for the one before it.
fn pre_emphasise<T: Real>(frame: &[T], offset: T, factor: T, out: &mut [T]) {
    out[0] = (frame[0] - offset) * (T::one() - factor);
    vectorised! {
        for ((out, &sample), &before) in out[1..].iter_mut().zip(&frame[1..]).zip(frame) {
            *out = (sample - offset) - factor * (before - offset);
        }
    }
}

fn raise_to<T: Real>(values: &mut [T], floor: T) {
    vectorised! {
        for value in values {
            *value = if *value > floor { *value } else { floor };
        }
    }
}

impl<T: Real> Blocks<T> for Mel<T> {
    fn block(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        let rows = out.len() / self.config.bank.bands;
        for row in 0..rows {
            self.power_spectrum(frames, row);
        }
        self.filters.apply(&self.powers[..rows * self.config.stft.bins()], out);
        require_finite(out)?;
        if let Compression::Log { floor } | Compression::Decibels { floor, .. } = self.config.compression {
            raise_to(out, T::of(floor));
            T::ln_in_place(out);
        }
        if let Compression::Decibels { .. } = self.config.compression {
            cantus_math::scale(out, T::of(10.0 / std::f64::consts::LN_10));
        }
        Ok(())
    }

    fn needs_whole_signal(&self) -> bool {
        matches!(self.config.compression, Compression::Decibels { range: Some(_), .. })
    }

    fn whole(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        in_blocks(self, frames, out)?;
        if let Compression::Decibels { range: Some(range), .. } = self.config.compression {
            raise_to(out, cantus_math::max(out) - T::of(range));
        }
        Ok(())
    }
}

impl<T: Real> Extract<T> for Mel<T> {
    fn framing(&self) -> &StftConfig {
        &self.config.stft
    }

    fn dimensions(&self) -> usize {
        self.config.bank.bands
    }
}
