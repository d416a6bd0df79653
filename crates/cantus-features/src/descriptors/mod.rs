//! Measures of single frames, in time and in frequency (Peeters, 2004).

mod hpcp;
mod lpc;

use cantus_math::{Real, dot, sum, vectorised};
use realfft::num_complex::Complex;
use serde::{Deserialize, Serialize};

use crate::error::{Error, require, require_finite};
use crate::extract::{Blocks, Extract, in_blocks};
use crate::framing::{Frames, StftConfig, apply_window};
use crate::stft::Stft;

/// Samples nearer to zero than this count as positive, as in librosa.
const ZERO_CROSSING_THRESHOLD: f64 = 1e-10;

/// One measure. Silence gives zeros.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Descriptor {
    /// The windowed frame's autocorrelation at this many lags from 1, divided by that at lag 0.
    Autocorrelation(usize),
    /// The sign changes per sample, as in librosa.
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
#[derive(Debug, Clone)]
pub struct Descriptors<T: Real> {
    wanted: Vec<Descriptor>,
    stft: Stft<T>,
    padding: Vec<T>,
    workspace: Workspace<T>,
}

impl<T: Real> Descriptors<T> {
    /// Checks the settings and plans the computation for a signal at `rate` hertz.
    ///
    /// # Errors
    /// [`Error::Config`] names the setting that is out of range.
    pub fn new(rate: u32, framing: StftConfig, wanted: &[Descriptor]) -> Result<Self, Error> {
        let stft = Stft::new(framing)?;
        require(rate > 0 && !wanted.is_empty(), "there must be a rate and a descriptor")?;
        for descriptor in wanted {
            require(
                (1..framing.window_length).contains(&descriptor.dimensions()),
                "a count must be between 1 and the window's length",
            )?;
            if let Descriptor::RollOff(share) = descriptor {
                require((0.0..=1.0).contains(share), "the roll-off's share must be between 0 and 1")?;
            }
        }
        Ok(Self {
            wanted: wanted.to_vec(),
            stft,
            padding: vec![T::zero(); framing.window_length],
            workspace: Workspace::new(rate, &framing),
        })
    }
}

/// The current frame's spectrum, and the tables and buffers that the measures share.
#[derive(Debug, Clone)]
struct Workspace<T> {
    window: Vec<T>,
    /// The frequency of each bin.
    hertz: Vec<T>,
    magnitudes: Vec<T>,
    previous_magnitudes: Vec<T>,
    windowed: Vec<T>,
    lpc_scratch: Vec<f64>,
}

impl<T: Real> Workspace<T> {
    fn new(rate: u32, framing: &StftConfig) -> Self {
        let bin_hertz = |bin: usize| T::of(bin as f64 * f64::from(rate) / framing.fft_size as f64);
        Self {
            window: framing.window.values(framing.window_length),
            hertz: (0..framing.bins()).map(bin_hertz).collect(),
            magnitudes: vec![T::zero(); framing.bins()],
            previous_magnitudes: vec![T::zero(); framing.bins()],
            windowed: vec![T::zero(); framing.window_length],
            lpc_scratch: vec![0.0; 2 * framing.window_length],
        }
    }

    /// Moves on to the frame with this spectrum.
    fn advance(&mut self, spectrum: &[Complex<T>]) -> Result<(), Error> {
        std::mem::swap(&mut self.magnitudes, &mut self.previous_magnitudes);
        vectorised! {
            for (magnitude, bin) in self.magnitudes.iter_mut().zip(spectrum) {
                *magnitude = bin.norm_sqr().sqrt();
            }
        }
        require_finite(&self.magnitudes)
    }

    fn describe(&mut self, descriptor: Descriptor, frame: &[T], out: &mut [T]) {
        match descriptor {
            Descriptor::Autocorrelation(_) => self.autocorrelation(frame, out),
            Descriptor::ZeroCrossingRate => out[0] = zero_crossing_rate(frame),
            Descriptor::Centroid => out[0] = ratio(dot(&self.magnitudes, &self.hertz), sum(&self.magnitudes)),
            Descriptor::RollOff(share) => out[0] = self.roll_off(T::of(share)),
            Descriptor::Flux => out[0] = self.flux(),
            Descriptor::Hpcp(_) => hpcp::profile(&self.magnitudes, self.hertz[1], out),
            Descriptor::LpcCepstra(_) => {
                self.autocorrelation(frame, out);
                lpc::to_cepstra(out, &mut self.lpc_scratch);
            }
        }
    }

    fn autocorrelation(&mut self, frame: &[T], out: &mut [T]) {
        apply_window(frame, &self.window, &mut self.windowed);
        let energy = dot(&self.windowed, &self.windowed);
        for (out, lag) in out.iter_mut().zip(1..) {
            *out = ratio(dot(&self.windowed, &self.windowed[lag..]), energy);
        }
    }

    fn roll_off(&self, share: T) -> T {
        let mut remaining = share * sum(&self.magnitudes);
        for (&magnitude, &hertz) in self.magnitudes.iter().zip(&self.hertz) {
            remaining -= magnitude;
            if remaining <= T::zero() {
                return hertz;
            }
        }
        self.hertz[self.hertz.len() - 1]
    }

    fn flux(&self) -> T {
        let pairs = self.magnitudes.iter().zip(&self.previous_magnitudes);
        pairs.map(|(&now, &before)| (now - before).powi(2)).sum::<T>().sqrt()
    }
}

/// `part / whole`, or 0 in silence.
fn ratio<T: Real>(part: T, whole: T) -> T {
    if whole == T::zero() { T::zero() } else { part / whole }
}

fn zero_crossing_rate<T: Real>(frame: &[T]) -> T {
    let is_negative = |&sample: &T| sample < T::of(-ZERO_CROSSING_THRESHOLD);
    let changes = frame.iter().zip(&frame[1..]).map(|(a, b)| u32::from(is_negative(a) != is_negative(b)));
    let count = vectorised!(changes.sum::<u32>());
    T::of(f64::from(count) / frame.len() as f64)
}

impl<T: Real> Blocks<T> for Descriptors<T> {
    fn block(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        for (row, values) in out.chunks_exact_mut(self.dimensions()).enumerate() {
            let frame = frames.samples(self.stft.config(), row, &mut self.padding);
            self.workspace.advance(self.stft.transform(frame))?;
            let mut column = 0;
            for &descriptor in &self.wanted {
                let end = column + descriptor.dimensions();
                self.workspace.describe(descriptor, frame, &mut values[column..end]);
                column = end;
            }
        }
        require_finite(out)
    }

    fn whole(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        let result = in_blocks(self, frames, out);
        // The next signal begins after silence.
        self.workspace.magnitudes.fill(T::zero());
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
