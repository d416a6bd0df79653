//! The features that the shipped models hear in a song. Training uses the same code.

use ndarray::{Array2, s};

use crate::{
    Compression, Deltas, Error, Extract, FirstCoefficient, Mel, MelBank, MelConfig, MelScale, Mfcc,
    MfccConfig, Moments, SlidingNorm, Smooth, StftConfig,
};

/// The sample rate that the models work at, in hertz.
pub const RATE: u32 = 16_000;
/// Quieter pieces than this are silence, and are not raised further.
const LEAST_LEVEL: f32 = 1e-5;

/// Stereo sound at [`RATE`]. Lead singers stand in the middle, so the side holds mostly the band.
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
        let mix = |sign: f32| {
            samples.as_chunks().0.iter().map(|[left, right]| 0.5 * (left + sign * right)).collect::<Vec<_>>()
        };
        let (mid, side) = (mix(1.0), mix(-1.0));
        // With one channel wired the wrong way round, the middle ends up in the side.
        if cantus_math::dot(&side, &side) > 4.0 * cantus_math::dot(&mid, &mid) {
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
    (cantus_math::dot(signal, signal) / signal.len().max(1) as f32).sqrt().max(LEAST_LEVEL).recip()
}

fn scaled(signal: &[f32], gain: f32) -> Vec<f32> {
    signal.iter().map(|sample| sample * gain).collect()
}

fn log_mel(stft: StftConfig, bands: usize) -> MelConfig {
    let bank = MelBank { bands, ..Spectra::BANK };
    MelConfig { stft, bank, compression: Compression::Log { floor: 3e-3 }, ..MelConfig::librosa(RATE) }
}

/// 13 MFCCs every 10 ms, less their mean over 4 s, with deltas and accelerations.
#[derive(Clone)]
pub struct Cepstra(Mfcc<f32>);

impl Cepstra {
    /// The values in a frame.
    pub const WIDTH: usize = 39;
    /// The samples between frames.
    pub const HOP: usize = 160;
    /// The frames to each side that a frame depends on.
    pub const REACH: usize = 200;

    /// Plans the computation.
    pub fn new() -> Result<Self, Error> {
        let mel = log_mel(StftConfig::new(512, Self::HOP), 32);
        Ok(Self(Mfcc::new(&MfccConfig {
            mel,
            coefficients: 13,
            lifter: 0.0,
            first: FirstCoefficient::Orthonormal,
        })?))
    }

    /// Frames by values, for a mono signal at [`RATE`].
    pub fn compute(&mut self, signal: &[f32]) -> Result<Array2<f32>, Error> {
        let cepstra = self.0.compute(&scaled(signal, unit_gain(signal)))?;
        let centred = SlidingNorm { reach: Self::REACH, moments: Moments::Mean }.apply(cepstra.view())?;
        Deltas::new(2, 3)?.apply(centred.view())
    }
}

/// 80 log-mel bands every 20 ms. Each has two values: the mid's level less its mean over 6 s, and the side's
/// level relative to the mid's.
#[derive(Clone)]
pub struct Spectra(Mel<f32>);

impl Spectra {
    /// The mel bands.
    pub const BANDS: usize = 80;
    /// Their filters.
    pub const BANK: MelBank =
        MelBank { rate: RATE, bands: Self::BANDS, low: 60.0, high: 7600.0, scale: MelScale::Htk };
    /// The values in a frame.
    pub const WIDTH: usize = 2 * Self::BANDS;
    /// The samples between frames.
    pub const HOP: usize = 320;

    /// Plans the computation.
    pub fn new() -> Result<Self, Error> {
        Ok(Self(Mel::new(&log_mel(StftConfig::new(768, Self::HOP), Self::BANDS))?))
    }

    /// Frames by values.
    pub fn compute(&mut self, sound: &MidSide) -> Result<Array2<f32>, Error> {
        if sound.side.len() != sound.mid.len() {
            return Err(Error::Columns { expected: sound.mid.len(), found: sound.side.len() });
        }
        let gain = unit_gain(&sound.mid);
        let mid = self.0.compute(&scaled(&sound.mid, gain))?;
        let side = self.0.compute(&scaled(&sound.side, gain))?;
        let level = SlidingNorm { reach: 150, moments: Moments::Mean }.apply(mid.view())?;
        let mut features = Array2::zeros((mid.nrows(), Self::WIDTH));
        features.slice_mut(s![.., ..;2]).zip_mut_with(&level, |out, level| *out = level * 0.5);
        // Codecs drop a side that is over 20 dB down, so it is treated as mono.
        ndarray::azip!((out in features.slice_mut(s![.., 1..;2]), mid in &mid, side in &side) {
            *out = ((side - mid).clamp(-5.0, 2.0) + 2.5) * 0.5;
        });
        Ok(features)
    }
}
