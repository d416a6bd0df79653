//! YIN's difference function and its troughs, which are the candidates for a frame's period.
//!
//! The difference `d(τ)` between a frame and itself `τ` samples later is found from the autocorrelation. Divided by
//! its mean over the shorter lags, it is near 0 at the period and near 1 for noise (de Cheveigné and Kawahara, 2002,
//! steps 2, 3 and 5).
//!
//! Every multiple of the period is a trough too, so a tone is taken for its subharmonic whenever its own trough is
//! missed. A tone below the range is likewise taken for one of its harmonics. Two additions prevent that. Narrow
//! troughs are measured between the samples, and the periods to either side of the range are looked at as well.

use std::f64::consts::PI;

use cantus_math::Real;

use super::config::YinConfig;
use crate::error::{Error, require_finite};
use crate::framing::{Frames, StftConfig, Window, subtract};
use crate::stft::Stft;

/// A trough with a larger second difference than this is narrow. That of a sine is, below a period of 31 samples.
const NARROW_CURVATURE: f64 = 0.04;
/// Shallower troughs than this are noise, and not worth measuring exactly. The narrowest trough of a clean tone
/// reads about 0.55 at a whole lag.
const MAX_TONAL_APERIODICITY: f64 = 0.7;
/// A trough in the range is a subharmonic if one above the range has at most this much more aperiodicity: the two
/// differ only by noise.
const SUBHARMONIC_MARGIN: f64 = 0.1;
/// That test applies below this aperiodicity, as of a tone 2 dB above noise. Higher limits cut off the ends of MIR-1K's
/// notes, where a fricative begins.
const MAX_SUBHARMONIC_APERIODICITY: f64 = 0.4;
/// A period below the range is the frame's if it has less aperiodicity than any in the range by this much. A
/// smaller margin loses voiced frames of MIR-1K.
const BELOW_RANGE_MARGIN: f64 = 0.2;

/// The lags to each side that the interpolation reads, which makes it exact up to 0.95 of the Nyquist frequency.
const SINC_RADIUS: usize = 23;
/// One more lag fills the vector registers.
const SINC_TAPS: usize = 2 * SINC_RADIUS + 2;
/// The offsets from a whole lag, in samples, at which a narrow trough is measured.
const OFFSETS: [f64; 7] = [-0.75, -0.5, -0.25, 0.0, 0.25, 0.5, 0.75];

/// A local minimum of the normalised difference.
#[derive(Debug, Clone, Copy)]
pub struct Trough {
    pub hertz: f64,
    /// The normalised difference there.
    pub aperiodicity: f64,
}

pub fn deepest(troughs: &[Trough]) -> Option<&Trough> {
    troughs.iter().min_by(|a, b| a.aperiodicity.total_cmp(&b.aperiodicity))
}

#[derive(Debug, Clone)]
pub struct DifferenceFunction<T: Real> {
    config: YinConfig,
    framing: StftConfig,
    transform: Stft<T>,
    /// An interpolation filter for each of [`OFFSETS`].
    sinc_filters: [[T; SINC_TAPS]; OFFSETS.len()],
    padding: Vec<T>,
    centred: Vec<T>,
    /// `d(τ)` for each lag from 0.
    differences: Vec<T>,
    /// The sum of `d(1)` to `d(τ)`.
    running_sums: Vec<T>,
    /// `d(τ)` divided by the mean of those.
    normalised: Vec<T>,
    troughs: Vec<Trough>,
}

impl<T: Real> DifferenceFunction<T> {
    pub fn new(config: &YinConfig) -> Result<Self, Error> {
        config.check()?;
        let length = config.frame_length;
        // A trough at the longest period needs a neighbour on its far side.
        let lags_in_range = config.longest_period() + 2;
        // Long enough for the lags not to wrap round, and of a size that transforms fast.
        let min_size = length + lags_in_range;
        let fft_size = min_size.next_power_of_two().min(3 * min_size.div_ceil(3).next_power_of_two());
        // Further lags come free with that size. Beyond 0.6 of the frame, too few samples overlap.
        let lags = (fft_size - length).min(length * 3 / 5).max(lags_in_range);
        let mut unwindowed = StftConfig::new(fft_size, config.hop).with_window(Window::Rectangular, length);
        unwindowed.centred = false;
        Ok(Self {
            config: *config,
            framing: StftConfig::new(length, config.hop),
            transform: Stft::new(unwindowed)?,
            sinc_filters: OFFSETS.map(sinc_filter),
            padding: vec![T::zero(); length],
            centred: vec![T::zero(); length],
            differences: vec![T::zero(); lags],
            running_sums: vec![T::zero(); lags],
            normalised: vec![T::one(); lags],
            troughs: Vec::with_capacity(lags / 2),
        })
    }

    pub fn framing(&self) -> &StftConfig {
        &self.framing
    }

    /// The troughs of a frame that lie in the range, from the shortest period to the longest. Silence has none, and
    /// neither has a tone outside the range.
    pub fn troughs(&mut self, frames: Frames<T>, row: usize) -> Result<&[Trough], Error> {
        self.troughs.clear();
        let has_sound = self.compute(frames, row)?;
        if !has_sound {
            return Ok(&[]);
        }
        let (searched, below) = self.normalised.split_at(self.config.longest_period() + 2);
        for (index, &[before, here, after]) in searched.array_windows().enumerate().skip(1) {
            if here < before && here <= after {
                self.troughs.push(self.measure(index + 1));
            }
        }
        let first_in_range = self.troughs.partition_point(|trough| trough.hertz > self.config.high);
        let (above, in_range) = self.troughs.split_at(first_in_range);
        let Some(best) = deepest(in_range) else { return Ok(&[]) };
        let is_as_deep = |trough: &Trough| trough.aperiodicity < best.aperiodicity + SUBHARMONIC_MARGIN;
        let is_above = best.aperiodicity < MAX_SUBHARMONIC_APERIODICITY && above.iter().any(is_as_deep);
        let below_limit = T::of(best.aperiodicity - BELOW_RANGE_MARGIN);
        let is_below = below.iter().any(|&aperiodicity| aperiodicity < below_limit);
        Ok(if is_above || is_below { &[] } else { in_range })
    }

    /// Fills the three functions of the lag, unless the frame is silent. Returns whether it did.
    fn compute(&mut self, frames: Frames<T>, row: usize) -> Result<bool, Error> {
        let frame = frames.samples(&self.framing, row, &mut self.padding);
        let length = frame.len();
        let mean = cantus_math::sum(frame) / T::of(length as f64);
        subtract(frame, mean, &mut self.centred);
        let correlation = self.transform.autocorrelation(&self.centred);
        require_finite(&correlation[..1])?;
        // What is left of a constant after its mean is removed is only rounding.
        let rounding = mean * T::epsilon() * T::of(16.0);
        if correlation[0] <= rounding.powi(2) * T::of(length as f64) {
            return Ok(false);
        }

        // `d(τ)` is the mean over all pairs of samples one lag apart, so it is centred on the frame. With each lag,
        // one more sample at either end has no partner.
        let mut paired_energy = correlation[0] + correlation[0];
        let mut running_sum = T::min_positive_value();
        let unpaired = self.centred.iter().zip(self.centred.iter().rev());
        for (lag, (&first, &last)) in (1..self.differences.len()).zip(unpaired) {
            paired_energy -= first * first + last * last;
            let squared_error = (paired_energy - correlation[lag] - correlation[lag]).max(T::zero());
            let difference = squared_error / T::of((length - lag) as f64);
            running_sum += difference;
            self.differences[lag] = difference;
            self.running_sums[lag] = running_sum;
            self.normalised[lag] = difference * T::of(lag as f64) / running_sum;
        }
        Ok(true)
    }

    /// The trough whose lowest whole lag is `lag`.
    fn measure(&self, lag: usize) -> Trough {
        let [before, here, after] = [lag - 1, lag, lag + 1].map(|lag| self.normalised[lag].widen());
        let is_narrow = before - 2.0 * here + after > NARROW_CURVATURE;
        if is_narrow
            && here < MAX_TONAL_APERIODICITY
            && lag + SINC_TAPS - SINC_RADIUS <= self.differences.len()
        {
            return self.measure_between_samples(lag);
        }
        let period = lag as f64 + parabola_vertex(before, here, after);
        Trough { hertz: f64::from(self.config.rate) / period, aperiodicity: here }
    }

    /// As [`Self::measure`], by band-limited interpolation of `d(τ)`.
    fn measure_between_samples(&self, lag: usize) -> Trough {
        // `d(-τ) = d(τ)`
        let around: [T; SINC_TAPS] =
            std::array::from_fn(|tap| self.differences[(lag + tap).abs_diff(SINC_RADIUS)]);
        let fine = self.sinc_filters.each_ref().map(|filter| cantus_math::dot(filter, &around).widen());

        let inner = 1..OFFSETS.len() - 1;
        let lowest = inner.min_by(|&a, &b| fine[a].total_cmp(&fine[b])).unwrap_or(1);
        let [before, here, after] = [fine[lowest - 1], fine[lowest], fine[lowest + 1]];
        let vertex = parabola_vertex(before, here, after);
        let period = lag as f64 + OFFSETS[lowest] + vertex * (OFFSETS[1] - OFFSETS[0]);
        let difference = here - 0.25 * (before - after) * vertex;
        let mean_difference = self.running_sums[lag].widen() / lag as f64;
        Trough {
            hertz: f64::from(self.config.rate) / period,
            aperiodicity: difference.max(0.0) / mean_difference,
        }
    }
}

/// Where the parabola through values at -1, 0 and 1 is lowest, within that span.
fn parabola_vertex(before: f64, here: f64, after: f64) -> f64 {
    let curvature = before - 2.0 * here + after;
    if curvature > 0.0 { (0.5 * (before - after) / curvature).clamp(-1.0, 1.0) } else { 0.0 }
}

/// The Lanczos filter that reads a function `offset` samples past its middle tap.
fn sinc_filter<T: Real>(offset: f64) -> [T; SINC_TAPS] {
    let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
    let filter: [f64; SINC_TAPS] = std::array::from_fn(|tap| {
        let distance = tap as f64 - SINC_RADIUS as f64 - offset;
        sinc(distance) * sinc(distance / (SINC_RADIUS + 1) as f64)
    });
    let total: f64 = filter.iter().sum();
    filter.map(|weight| T::of(weight / total))
}
