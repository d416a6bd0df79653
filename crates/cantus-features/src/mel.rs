use std::ops::Range;

use cantus_math::{Real, vectorised};
use ndarray::s;
use serde::{Deserialize, Serialize};

use crate::extract::{BLOCK, Blocks, Frames, in_blocks};
use crate::projection::{LANES, Projection};
use crate::{Error, Extract, MelBank, MelScale, Stft, StftConfig, Window, require, require_finite, rows_mut};

/// The filters are mostly zero, so each group of this many is multiplied only with the bins it covers.
const BANDS_PER_GROUP: usize = LANES;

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
        let (window_length, hop) = (rate as usize / 40, rate as usize / 100);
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
}

/// A planned mel spectrogram, frames by bands. Its methods are those of [`Extract`].
#[derive(Clone)]
pub struct Mel<T: Real> {
    config: MelConfig,
    stft: Stft<T>,
    /// The bins, the bands and the weights of each group of filters.
    groups: Vec<(Range<usize>, Range<usize>, Projection<T>)>,
    edge: Vec<T>,
    emphasised: Vec<T>,
    powers: Vec<T>,
}

impl<T: Real> Mel<T> {
    /// Checks the settings and plans the computation.
    pub fn new(config: &MelConfig) -> Result<Self, Error> {
        require(config.gain > 0.0 && config.gain.is_finite(), "gain must be positive")?;
        require((0.0..=1.0).contains(&config.pre_emphasis), "pre_emphasis must be between 0 and 1")?;
        if let Compression::Log { floor } | Compression::Decibels { floor, .. } = config.compression {
            require(T::of(floor).is_normal() && floor > 0.0, "the floor must be positive")?;
        }
        if let Compression::Decibels { range: Some(range), .. } = config.compression {
            require(range >= 0.0, "the decibel range must not be negative")?;
        }
        let gain = if config.magnitude { config.gain } else { config.gain * config.gain };
        let weights = config.bank.weights::<T>(config.stft.fft_size)? * T::of(gain);
        let group = |first: usize| {
            let bands = first..(first + BANDS_PER_GROUP).min(config.bank.bands);
            let mut used = (0..weights.nrows())
                .filter(|&bin| bands.clone().any(|band| weights[[bin, band]] > T::zero()));
            let start = used.next().unwrap_or(0);
            let bins = start..used.next_back().unwrap_or(start) + 1;
            (bins.clone(), bands.clone(), Projection::new(weights.slice(s![bins, bands])))
        };
        Ok(Self {
            config: *config,
            stft: Stft::new(config.stft)?,
            groups: (0..config.bank.bands).step_by(BANDS_PER_GROUP).map(group).collect(),
            edge: vec![T::zero(); config.stft.window_length],
            emphasised: vec![T::zero(); config.stft.window_length],
            powers: vec![T::zero(); BLOCK * config.stft.bins()],
        })
    }

    fn mean(&self, frame: &[T]) -> T {
        if self.config.remove_mean { cantus_math::sum(frame) / T::of(frame.len() as f64) } else { T::zero() }
    }

    /// The log of a frame's energy before pre-emphasis and windowing, as Kaldi defines it.
    pub(crate) fn log_energy(&mut self, frames: Frames<T>, row: usize) -> T {
        let mut edge = std::mem::take(&mut self.edge);
        let frame = self.config.stft.frame(frames.signal, frames.lead, frames.first + row, &mut edge);
        let mean = self.mean(frame);
        vectorised!(self.emphasised.iter_mut().zip(frame).for_each(|(out, &x)| *out = x - mean));
        self.edge = edge;
        let energy = cantus_math::dot(&self.emphasised, &self.emphasised) * T::of(self.config.gain.powi(2));
        energy.max(T::of(f32::EPSILON.into())).ln()
    }

    fn power_spectrum(&mut self, frames: Frames<T>, row: usize) {
        let mut edge = std::mem::take(&mut self.edge);
        let mut frame = self.config.stft.frame(frames.signal, frames.lead, frames.first + row, &mut edge);
        if self.config.remove_mean || self.config.pre_emphasis > 0.0 {
            let (mean, k) = (self.mean(frame), T::of(self.config.pre_emphasis));
            self.emphasised[0] = (frame[0] - mean) * (T::one() - k);
            let pairs = frame[1..].iter().zip(frame);
            vectorised!(self.emphasised[1..].iter_mut().zip(pairs).for_each(|(out, (&x, &before))| {
                *out = (x - mean) - k * (before - mean);
            }));
            frame = &self.emphasised;
        }
        let spectrum = self.stft.transform(frame);
        let powers = &mut self.powers[row * spectrum.len()..][..spectrum.len()];
        vectorised!(powers.iter_mut().zip(spectrum).for_each(|(power, bin)| *power = bin.norm_sqr()));
        if self.config.magnitude {
            vectorised!(powers.iter_mut().for_each(|power| *power = power.sqrt()));
        }
        self.edge = edge;
    }
}

fn raise_to<T: Real>(values: &mut [T], floor: T) {
    vectorised!(values.iter_mut().for_each(|value| *value = if *value > floor { *value } else { floor }));
}

impl<T: Real> Blocks<T> for Mel<T> {
    fn block(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        let mut bands_out = rows_mut(out, self.config.bank.bands);
        let rows = bands_out.nrows();
        (0..rows).for_each(|row| self.power_spectrum(frames, row));
        let powers = rows_mut(&mut self.powers, self.config.stft.bins());
        for (bins, bands, weights) in &self.groups {
            weights.apply(powers.slice(s![..rows, bins.clone()]), bands_out.slice_mut(s![.., bands.clone()]));
        }
        require_finite(out)?;
        if let Compression::Log { floor } | Compression::Decibels { floor, .. } = self.config.compression {
            raise_to(out, T::of(floor));
            T::ln_in_place(out);
        }
        if let Compression::Decibels { .. } = self.config.compression {
            let scale = T::of(10.0 / std::f64::consts::LN_10);
            vectorised!(out.iter_mut().for_each(|value| *value *= scale));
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
