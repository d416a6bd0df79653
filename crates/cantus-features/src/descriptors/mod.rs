//! Measures of single frames, in time and in frequency (Peeters, 2004).

mod hpcp;
mod lpc;

use cantus_math::{Real, dot, sum, vectorised};
use serde::{Deserialize, Serialize};

use crate::extract::{Blocks, Frames, in_blocks};
use crate::{Error, Extract, Stft, StftConfig, require, require_finite};

/// One measure. Silence gives zeros.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Descriptor {
    /// The windowed frame's autocorrelation at this many lags from 1, over that at lag 0.
    Autocorrelation(usize),
    /// The changes of sign for each sample, as in librosa.
    ZeroCrossingRate,
    /// The mean frequency in hertz, weighted by magnitude.
    Centroid,
    /// The frequency in hertz below which this share of the magnitudes lies.
    RollOff(f64),
    /// The Euclidean distance of the magnitudes from those of the frame before, or from silence, as in Essentia.
    Flux,
    /// The harmonic pitch class profile (Gómez, 2006) in this many bins from A, with its peak at 1: 12 for
    /// semitones, 24 for quarter tones. Spectral peaks from 40 to 5000 Hz add their power to the two nearest bins,
    /// weighted by a squared cosine.
    Hpcp(usize),
    /// Cepstral coefficients 1 to this order, of linear prediction by the autocorrelation method (Makhoul, 1975).
    LpcCepstra(usize),
}

impl Descriptor {
    /// The values that it adds to a frame.
    pub fn dimensions(self) -> usize {
        match self {
            Self::Autocorrelation(count) | Self::Hpcp(count) | Self::LpcCepstra(count) => count,
            _ => 1,
        }
    }
}

/// Planned descriptors, side by side in each frame. Its methods are those of [`Extract`].
///
/// ```
/// use cantus_features::{Descriptor, Descriptors, Extract, StftConfig};
///
/// let tone: Vec<f32> = (0..8000).map(|n| (n as f32 * std::f32::consts::TAU * 440.0 / 16_000.0).sin()).collect();
/// let wanted = [Descriptor::Centroid, Descriptor::Hpcp(24)];
/// let frames = Descriptors::new(16_000, StftConfig::new(1024, 512), &wanted)?.compute(&tone)?;
/// assert!((frames[[5, 0]] - 440.0).abs() < 5.0 && frames[[5, 1]] == 1.0);
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Clone)]
pub struct Descriptors<T: Real> {
    wanted: Vec<Descriptor>,
    stft: Stft<T>,
    window: Vec<T>,
    hertz: Vec<T>,
    edge: Vec<T>,
    windowed: Vec<T>,
    magnitudes: Vec<T>,
    previous: Vec<T>,
    predictor: Vec<f64>,
}

fn share<T: Real>(part: T, whole: T) -> T {
    if whole == T::zero() { T::zero() } else { part / whole }
}

impl<T: Real> Descriptors<T> {
    /// Checks the settings and plans the computation for a signal at `rate` hertz.
    pub fn new(rate: u32, framing: StftConfig, wanted: &[Descriptor]) -> Result<Self, Error> {
        let stft = Stft::new(framing)?;
        require(rate > 0 && !wanted.is_empty(), "there must be a rate and a descriptor")?;
        for descriptor in wanted {
            let count = descriptor.dimensions();
            require(
                (1..framing.window_length).contains(&count),
                "a count must be between 1 and the window's length",
            )?;
            let is_valid = !matches!(descriptor, Descriptor::RollOff(share) if !(0.0..=1.0).contains(share));
            require(is_valid, "the roll-off's share must be between 0 and 1")?;
        }
        let (samples, bins) = (vec![T::zero(); framing.window_length], vec![T::zero(); framing.bins()]);
        Ok(Self {
            wanted: wanted.to_vec(),
            stft,
            window: framing.window.values(framing.window_length),
            hertz: (0..bins.len())
                .map(|bin| T::of(bin as f64 * f64::from(rate) / framing.fft_size as f64))
                .collect(),
            edge: samples.clone(),
            windowed: samples,
            magnitudes: bins.clone(),
            previous: bins,
            predictor: vec![0.0; 2 * framing.window_length],
        })
    }

    fn describe(&mut self, descriptor: Descriptor, frame: &[T], out: &mut [T]) {
        let Self { windowed, magnitudes, previous, hertz, .. } = self;
        match descriptor {
            Descriptor::Autocorrelation(_) | Descriptor::LpcCepstra(_) => {
                vectorised!(
                    windowed.iter_mut().zip(frame).zip(&self.window).for_each(|((out, &x), &w)| *out = x * w)
                );
                let energy = dot(windowed, windowed);
                out.iter_mut()
                    .zip(1..)
                    .for_each(|(out, lag)| *out = share(dot(windowed, &windowed[lag..]), energy));
                if matches!(descriptor, Descriptor::LpcCepstra(_)) {
                    lpc::to_cepstra(out, &mut self.predictor);
                }
            }
            Descriptor::ZeroCrossingRate => {
                let is_negative = |&sample: &T| sample < T::of(-1e-10);
                let changes =
                    frame.iter().zip(&frame[1..]).map(|(a, b)| u32::from(is_negative(a) != is_negative(b)));
                out[0] = T::of(f64::from(vectorised!(changes.sum::<u32>())) / frame.len() as f64);
            }
            Descriptor::Centroid => out[0] = share(dot(magnitudes, hertz), sum(magnitudes)),
            Descriptor::RollOff(share) => {
                let mut left = T::of(share) * sum(magnitudes);
                let reached = magnitudes.iter().position(|&magnitude| {
                    left -= magnitude;
                    left <= T::zero()
                });
                out[0] = hertz[reached.unwrap_or(hertz.len() - 1)];
            }
            Descriptor::Flux => {
                out[0] = magnitudes
                    .iter()
                    .zip(&*previous)
                    .map(|(&now, &before)| (now - before).powi(2))
                    .sum::<T>()
                    .sqrt();
            }
            Descriptor::Hpcp(_) => hpcp::profile(magnitudes, hertz[1], out),
        }
    }
}

impl<T: Real> Blocks<T> for Descriptors<T> {
    fn block(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        let (mut edge, framing) = (std::mem::take(&mut self.edge), *self.stft.config());
        let mut is_finite = true;
        for (row, mut rest) in out.chunks_exact_mut(self.dimensions()).enumerate() {
            let frame = framing.frame(frames.signal, frames.lead, frames.first + row, &mut edge);
            std::mem::swap(&mut self.magnitudes, &mut self.previous);
            let bins = self.magnitudes.iter_mut().zip(self.stft.transform(frame));
            vectorised!(bins.for_each(|(magnitude, bin)| *magnitude = bin.norm_sqr().sqrt()));
            is_finite &= cantus_math::all_finite(&self.magnitudes);
            for index in 0..self.wanted.len() {
                let own;
                (own, rest) = rest.split_at_mut(self.wanted[index].dimensions());
                self.describe(self.wanted[index], frame, own);
            }
        }
        self.edge = edge;
        if is_finite { require_finite(out) } else { Err(Error::NotFinite) }
    }

    fn whole(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        let result = in_blocks(self, frames, out);
        // The next signal begins after silence.
        self.magnitudes.fill(T::zero());
        result
    }
}

impl<T: Real> Extract<T> for Descriptors<T> {
    fn framing(&self) -> &StftConfig {
        self.stft.config()
    }

    fn dimensions(&self) -> usize {
        self.wanted.iter().map(|descriptor| descriptor.dimensions()).sum()
    }
}
