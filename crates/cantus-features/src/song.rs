//! The input features of the shipped models. Training uses the same code.

use std::ops::RangeInclusive;

use cantus_math::dot;
use ndarray::{Array2, s};

use crate::deltas::Deltas;
use crate::error::Error;
use crate::extract::Extract;
use crate::framing::StftConfig;
use crate::mel::{Compression, Mel, MelConfig};
use crate::mel_bank::{MelBank, MelScale};
use crate::mfcc::{Mfcc, MfccConfig};
use crate::normalise::{Moments, SlidingNorm};
use crate::smooth::Smooth;

/// The sample rate that the models work at, in hertz.
pub const RATE: u32 = 16_000;
/// The root mean square below which a signal counts as silence: -100 dB, about the rounding noise of 16 bits.
pub const SILENCE: f32 = 1e-5;
/// A side with over this many times the mid's energy (6 dB) means that one channel's polarity is reversed.
const REVERSED_POLARITY_RATIO: f32 = 4.0;
/// The least energy in a mel band of a signal at unit level. The shipped models were trained with this value.
const MEL_FLOOR: f64 = 3e-3;

/// Stereo sound at [`RATE`]. Lead singers stand in the middle, so the side holds mostly the band.
///
/// ```
/// let sound = cantus_features::song::MidSide::from_interleaved(&[1.0, 0.5], 2);
/// assert_eq!((sound.mid, sound.side), (vec![0.75], vec![0.25]));
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
pub struct MidSide {
    /// Half the sum of left and right.
    pub mid: Vec<f32>,
    /// Half their difference: as long as `mid`, and zeros for mono.
    pub side: Vec<f32>,
}

impl MidSide {
    /// From interleaved samples at [`RATE`]. Anything but two channels is summed to mono.
    pub fn from_interleaved(samples: &[f32], channels: usize) -> Self {
        if channels != 2 {
            let mid: Vec<f32> =
                samples.chunks_exact(channels.max(1)).map(|frame| frame.iter().sum()).collect();
            return Self { side: vec![0.0; mid.len()], mid };
        }
        let (frames, _) = samples.as_chunks();
        let mid: Vec<f32> = frames.iter().map(|[left, right]| 0.5 * (left + right)).collect();
        let side: Vec<f32> = frames.iter().map(|[left, right]| 0.5 * (left - right)).collect();
        if dot(&side, &side) > REVERSED_POLARITY_RATIO * dot(&mid, &mid) {
            Self { mid: side, side: mid }
        } else {
            Self { mid, side }
        }
    }

    /// The factor that brings the mid's root mean square to 1.
    pub fn unit_gain(&self) -> f32 {
        unit_gain(&self.mid)
    }
}

/// The factor that brings a signal's root mean square to 1, so that results do not depend on its level.
fn unit_gain(signal: &[f32]) -> f32 {
    let mean_square = dot(signal, signal) / signal.len().max(1) as f32;
    mean_square.sqrt().max(SILENCE).recip()
}

fn scaled(signal: &[f32], gain: f32) -> Vec<f32> {
    signal.iter().map(|sample| sample * gain).collect()
}

fn log_mel(stft: StftConfig, bands: usize) -> MelConfig {
    let bank = MelBank { bands, ..Spectra::BANK };
    MelConfig { stft, bank, compression: Compression::Log { floor: MEL_FLOOR }, ..MelConfig::librosa(RATE) }
}

/// The input of the Gaussian mixture models: 13 MFCCs every 10 ms, less their mean over 4 s (sliding-window cepstral
/// mean normalisation), with deltas and accelerations.
///
/// ```
/// use cantus_features::song::Cepstra;
///
/// assert_eq!(Cepstra::new()?.compute(&[0.0; 16_000])?.dim(), (101, Cepstra::WIDTH));
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Cepstra(Mfcc<f32>);

impl Cepstra {
    /// The values in a frame.
    pub const WIDTH: usize = 39;
    /// The samples between frames.
    pub const HOP: usize = 160;
    /// The frames to each side that a frame depends on.
    pub const CONTEXT: usize = 200;

    /// Plans the computation.
    pub fn new() -> Result<Self, Error> {
        let mel = log_mel(StftConfig::new(512, Self::HOP), 32);
        let config = MfccConfig { mel, coefficients: 13, ..MfccConfig::librosa(RATE) };
        Ok(Self(Mfcc::new(&config)?))
    }

    /// Frames by values, for a mono signal at [`RATE`].
    ///
    /// # Errors
    /// [`Error::NotFinite`] for NaN or infinity.
    pub fn compute(&mut self, signal: &[f32]) -> Result<Array2<f32>, Error> {
        let cepstra = self.0.compute(&scaled(signal, unit_gain(signal)))?;
        let centred = SlidingNorm::new(Self::CONTEXT, Moments::Mean).apply(cepstra.view())?;
        Deltas::new(2, 3)?.apply(centred.view())
    }
}

/// The input of the networks: 80 log-mel bands every 20 ms. Each has two values: the mid's level less its mean over
/// 6 s, and the side's level relative to the mid's.
///
/// ```
/// use cantus_features::song::{MidSide, Spectra};
///
/// let second = MidSide::from_interleaved(&[0.0; 32_000], 2);
/// assert_eq!(Spectra::new()?.compute(&second)?.dim(), (51, Spectra::WIDTH));
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Spectra(Mel<f32>);

impl Spectra {
    /// The mel bands.
    pub const BANDS: usize = 80;
    /// Their filters.
    pub const BANK: MelBank = MelBank::new(RATE, Self::BANDS, 60.0..7600.0, MelScale::Htk);
    /// The values in a frame.
    pub const WIDTH: usize = 2 * Self::BANDS;
    /// The samples between frames.
    pub const HOP: usize = 320;
    /// The frames to each side over which a band's mean is taken.
    const MEAN_RADIUS: usize = 150;
    /// The side's level is kept within these natural logs of the mid's power. Codecs drop a side that is over 20 dB
    /// down, so all such sound is treated as mono.
    const SIDE_LEVELS: RangeInclusive<f32> = -5.0..=2.0;

    /// Plans the computation.
    pub fn new() -> Result<Self, Error> {
        Ok(Self(Mel::new(&log_mel(StftConfig::new(768, Self::HOP), Self::BANDS))?))
    }

    /// Frames by values.
    ///
    /// # Errors
    /// [`Error::ChannelLengths`] if mid and side differ in length, and [`Error::NotFinite`] for NaN or infinity.
    pub fn compute(&mut self, sound: &MidSide) -> Result<Array2<f32>, Error> {
        if sound.side.len() != sound.mid.len() {
            return Err(Error::ChannelLengths(sound.mid.len(), sound.side.len()));
        }
        let gain = unit_gain(&sound.mid);
        let mid = self.0.compute(&scaled(&sound.mid, gain))?;
        let side = self.0.compute(&scaled(&sound.side, gain))?;
        let level = SlidingNorm::new(Self::MEAN_RADIUS, Moments::Mean).apply(mid.view())?;

        // The offset and the factors bring both values to about -1 to 1, as the shipped networks were trained.
        let mut features = Array2::zeros((mid.nrows(), Self::WIDTH));
        features.slice_mut(s![.., ..;2]).zip_mut_with(&level, |out, level| *out = level * 0.5);
        ndarray::azip!((out in features.slice_mut(s![.., 1..;2]), mid in &mid, side in &side) {
            let side_level = (side - mid).clamp(*Self::SIDE_LEVELS.start(), *Self::SIDE_LEVELS.end());
            *out = (side_level + 2.5) * 0.5;
        });
        Ok(features)
    }
}
