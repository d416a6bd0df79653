use cantus_math::{Real, vectorised};
use serde::{Deserialize, Serialize};

use crate::extract::{Blocks, Frames};
use crate::{Error, Extract, Stft, StftConfig, Window, require, require_finite};

/// The first dip below this is taken for the period, as in the paper.
const THRESHOLD: f64 = 0.1;

/// The settings of [`Yin`] and [`Pyin`](crate::Pyin).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct YinConfig {
    /// The signal's sample rate in hertz.
    pub rate: u32,
    /// The samples in a frame; at least two of the longest periods.
    pub frame_length: usize,
    /// The step between frames. Frame `i` is centred on sample `i * hop`.
    pub hop: usize,
    /// The lowest pitch in hertz.
    pub low: f64,
    /// The highest pitch in hertz.
    pub high: f64,
}

impl YinConfig {
    /// 65 to 1100 Hz, in frames of 40 ms every 10 ms.
    pub fn singing(rate: u32) -> Self {
        Self { rate, frame_length: rate as usize / 25, hop: rate as usize / 100, low: 65.0, high: 1100.0 }
    }
}

/// A local minimum of the normalised difference.
#[derive(Debug, Clone, Copy)]
pub(super) struct Dip {
    pub hertz: f64,
    pub depth: f64,
}

/// YIN (de Cheveigné and Kawahara, 2002). Through [`Extract`], each frame gives two values: the pitch in hertz
/// (0 in silence) and the aperiodicity, from 0 for a steady tone to about 1 for noise.
///
/// ```
/// use cantus_features::{Extract, Yin, YinConfig};
///
/// let tone: Vec<f32> = (0..8000).map(|n| (n as f32 * 220.0 / 16_000.0).fract()).collect();
/// let frames = Yin::new(&YinConfig::singing(16_000))?.compute(&tone)?;
/// assert!((frames[[25, 0]] - 220.0).abs() < 1.0);
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Clone)]
pub struct Yin<T: Real> {
    pub(super) config: YinConfig,
    framing: StftConfig,
    transform: Stft<T>,
    periods: std::ops::Range<usize>,
    edge: Vec<T>,
    centred: Vec<T>,
    differences: Vec<T>,
    dips: Vec<Dip>,
}

impl<T: Real> Yin<T> {
    /// Checks the settings and plans the computation.
    pub fn new(config: &YinConfig) -> Result<Self, Error> {
        let (rate, length) = (f64::from(config.rate), config.frame_length);
        require(
            0.0 < config.low && config.low < config.high && config.high <= rate / 2.0,
            "0 < low < high <= rate / 2 must hold",
        )?;
        let periods = (rate / config.high) as usize..((rate / config.low).ceil() as usize).saturating_add(1);
        require(
            periods.end <= length / 2 + 2 && length <= 1 << 16,
            "a frame must hold two of the longest periods, and at most 65536 samples",
        )?;
        // Long enough for the lags not to wrap round, and of a size that transforms fast.
        let least = length + periods.end + 1;
        let fft_size = least.next_power_of_two().min(3 * least.div_ceil(3).next_power_of_two());
        let unwindowed = StftConfig {
            fft_size,
            window_length: length,
            hop: config.hop,
            window: Window::Rectangular,
            centred: false,
        };
        Ok(Self {
            config: *config,
            framing: StftConfig::new(length, config.hop),
            transform: Stft::new(unwindowed)?,
            edge: vec![T::zero(); length],
            centred: vec![T::zero(); length],
            differences: vec![T::one(); periods.end + 1],
            periods,
            dips: Vec::new(),
        })
    }

    /// The dips of a frame, from the shortest period to the longest.
    pub(super) fn dips(&mut self, frames: Frames<T>, row: usize) -> Result<&[Dip], Error> {
        let frame = self.framing.frame(frames.signal, frames.lead, frames.first + row, &mut self.edge);
        let mean = cantus_math::sum(frame) / T::of(frame.len() as f64);
        vectorised!(self.centred.iter_mut().zip(frame).for_each(|(out, &sample)| *out = sample - mean));
        let correlation = self.transform.autocorrelation(&self.centred);
        require_finite(&correlation[..1])?;
        self.dips.clear();
        // What is left of a constant after its mean is removed is only rounding.
        if correlation[0] <= (mean * T::epsilon() * T::of(16.0)).powi(2) * T::of(frame.len() as f64) {
            return Ok(&self.dips);
        }
        // The mean squared difference over all pairs of samples one lag apart, so it is centred on the frame.
        let (mut energy, mut total) = (correlation[0] + correlation[0], T::min_positive_value());
        let ends = self.centred.iter().zip(self.centred.iter().rev());
        for (lag, (out, (&first, &last))) in (1..).zip(self.differences[1..].iter_mut().zip(ends)) {
            energy -= first * first + last * last;
            let difference = (energy - correlation[lag] - correlation[lag]).max(T::zero())
                / T::of((frame.len() - lag) as f64);
            total += difference;
            *out = difference * T::of(lag as f64) / total;
        }
        for lag in self.periods.clone() {
            let [before, depth, after] = [lag - 1, lag, lag + 1].map(|lag| self.differences[lag].widen());
            if depth < before && depth <= after {
                let shift = 0.5 * (before - after) / (before - 2.0 * depth + after);
                self.dips.push(Dip { hertz: f64::from(self.config.rate) / (lag as f64 + shift), depth });
            }
        }
        Ok(&self.dips)
    }
}

pub(super) fn deepest(dips: &[Dip]) -> Option<&Dip> {
    dips.iter().min_by(|a, b| a.depth.total_cmp(&b.depth))
}

impl<T: Real> Blocks<T> for Yin<T> {
    fn block(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        for (row, out) in out.as_chunks_mut().0.iter_mut().enumerate() {
            let dips = self.dips(frames, row)?;
            let dip = dips.iter().find(|dip| dip.depth < THRESHOLD).or(deepest(dips));
            *out = dip.map_or([0.0, 1.0], |dip| [dip.hertz, dip.depth]).map(T::of);
        }
        Ok(())
    }
}

impl<T: Real> Extract<T> for Yin<T> {
    fn framing(&self) -> &StftConfig {
        &self.framing
    }

    fn dimensions(&self) -> usize {
        2
    }
}
