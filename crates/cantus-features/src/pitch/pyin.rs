//! Probabilistic YIN (Mauch and Dixon, 2014).
//!
//! YIN's one threshold is replaced by a distribution of thresholds. Each gives its probability to the troughs below
//! it, most of all to the first. A hidden Markov model over pitch bins, each voiced or unvoiced, then picks a smooth
//! path through those candidates. The constants are librosa's defaults unless they say otherwise.

use cantus_math::Real;
use ndarray::AsArray;

use super::config::YinConfig;
use super::difference::{DifferenceFunction, Trough};
use super::frame::Pitch;
use super::tracker::{PitchTracker, PitchTransitions};
use crate::error::Error;
use crate::extract::{BLOCK, Blocks, Extract, Stream};
use crate::framing::{Frames, StftConfig};

/// Bins of 10 cents.
const BINS_PER_OCTAVE: f64 = 120.0;
/// The thresholds are 0.01, 0.02 and so on up to 1.
const THRESHOLDS: usize = 100;
/// The width of the band of pitches that the path can reach in a second.
const OCTAVES_PER_SECOND: f64 = 35.92;
/// The probability of a change between voiced and unvoiced from one frame to the next.
const SWITCH_PROBABILITY: f32 = 0.01;
/// The weight of each trough below a threshold, relative to the one before it: `exp(-2)`.
const LATER_TROUGH_WEIGHT: f64 = 0.135_335;
/// The troughs below a threshold that share its probability. A further one would get a ten-millionth.
const MAX_SHARERS: usize = 8;
/// The share that the deepest trough gets of a threshold that none is below.
const NO_TROUGH_WEIGHT: f64 = 0.01;
/// A trough with more aperiodicity than this gets none of that share. This rule is ours: without it, the ripples that
/// noise leaves on a very low tone are followed as a pitch.
const NOISE_APERIODICITY: f64 = 0.9;
/// A trough with less aperiodicity than this is certainly a period, and later ones are only its multiples. This rule
/// is ours: without it, the path passes under a short, clean note an octave up, since a leap costs more.
const CERTAIN_APERIODICITY: f64 = 0.005;
/// These keep the logarithms of the probabilities of a voiced bin, and of being unvoiced, finite.
const MIN_VOICED_PROBABILITY: f32 = 1e-30;
const MIN_UNVOICED_PROBABILITY: f32 = 1e-20;

/// Gives the probability of each pitch bin.
#[derive(Debug, Clone)]
struct Candidates<T: Real> {
    difference: DifferenceFunction<T>,
    lowest_hertz: f64,
    bins: usize,
    prior: ThresholdPrior,
}

impl<T: Real> Blocks<T> for Candidates<T> {
    fn block(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        let bin = |hertz: f64| {
            let bin = (BINS_PER_OCTAVE * (hertz / self.lowest_hertz).log2()).round() as usize;
            bin.min(self.bins - 1)
        };
        for (row, out) in out.chunks_exact_mut(self.bins).enumerate() {
            let mut troughs = self.difference.troughs(frames, row)?;
            if let Some(certain) =
                troughs.iter().position(|trough| trough.aperiodicity < CERTAIN_APERIODICITY)
            {
                troughs = &troughs[..=certain];
            }
            for (trough, &probability) in troughs.iter().zip(self.prior.share_among(troughs)) {
                out[bin(trough.hertz)] += T::of(probability);
            }
        }
        Ok(())
    }
}

impl<T: Real> Extract<T> for Candidates<T> {
    fn framing(&self) -> &StftConfig {
        self.difference.framing()
    }

    fn dimensions(&self) -> usize {
        self.bins
    }
}

/// The distribution of the threshold: a beta distribution with parameters 2 and 18.
#[derive(Debug, Clone)]
struct ThresholdPrior {
    /// The probability of each threshold or a higher one, and then 0.
    tails: [f64; THRESHOLDS + 1],
    probabilities: Vec<f64>,
}

impl ThresholdPrior {
    fn new(config: &YinConfig) -> Self {
        let tails = std::array::from_fn(|index| {
            let x = index as f64 / THRESHOLDS as f64;
            (1.0 - x).powi(18) * (1.0 + 18.0 * x)
        });
        Self { tails, probabilities: Vec::with_capacity(config.longest_period()) }
    }

    /// The probability of each trough.
    fn share_among(&mut self, troughs: &[Trough]) -> &[f64] {
        self.probabilities.clear();
        self.probabilities.resize(troughs.len(), 0.0);
        let by_aperiodicity =
            |&a: &usize, &b: &usize| troughs[a].aperiodicity.total_cmp(&troughs[b].aperiodicity);
        let Some(deepest) = (0..troughs.len()).min_by(by_aperiodicity) else { return &self.probabilities };
        let mut start = first_threshold_above(&troughs[deepest]);
        if troughs[deepest].aperiodicity < NOISE_APERIODICITY {
            self.probabilities[deepest] = NO_TROUGH_WEIGHT * (1.0 - self.tails[start]);
        }

        // Thresholds with the same troughs below them are handled together.
        while start < THRESHOLDS {
            let mut count = 0;
            let mut end = THRESHOLDS;
            for first in troughs.iter().map(first_threshold_above) {
                if first <= start {
                    count += 1;
                } else {
                    end = end.min(first);
                }
            }
            // The troughs' weights are a geometric series whose sum is the probability of these thresholds.
            let probability = self.tails[start] - self.tails[end];
            let mut weight =
                probability * (1.0 - LATER_TROUGH_WEIGHT) / (1.0 - LATER_TROUGH_WEIGHT.powi(count));
            let below = (0..troughs.len()).filter(|&index| first_threshold_above(&troughs[index]) <= start);
            for index in below.take(MAX_SHARERS) {
                self.probabilities[index] += weight;
                weight *= LATER_TROUGH_WEIGHT;
            }
            start = end;
        }
        &self.probabilities
    }
}

/// The index of the lowest threshold that a trough is below, or [`THRESHOLDS`].
fn first_threshold_above(trough: &Trough) -> usize {
    ((trough.aperiodicity * THRESHOLDS as f64) as usize).min(THRESHOLDS)
}

/// A triangular distribution of steps, and next to no chance of a larger one.
fn transitions(config: &YinConfig, bins: usize) -> PitchTransitions {
    let semitones = (OCTAVES_PER_SECOND * 12.0 * config.hop as f64 / f64::from(config.rate)).round();
    let max_step = ((semitones * BINS_PER_OCTAVE / 24.0) as usize).min(bins);
    let height = max_step + 1;
    let steps = (0..=max_step).map(|step| ((height - step) as f32 / (height * height) as f32).ln()).collect();
    PitchTransitions::new(steps, f32::MIN_POSITIVE.ln(), SWITCH_PROBABILITY.ln())
}

/// Probabilistic YIN (Mauch and Dixon, 2014), with librosa's constants: a pitch in steps of 10 cents and a
/// voicing decision for each frame. A tone outside the range is unvoiced.
///
/// ```
/// use cantus_features::{Pyin, YinConfig};
///
/// // Half a second of a sawtooth at 220 Hz, then silence.
/// let mut signal: Vec<f32> = (0..8000).map(|n| (n as f32 * 220.0 / 16_000.0).fract()).collect();
/// signal.resize(16_000, 0.0);
/// let pitches = Pyin::new(&YinConfig::singing(16_000))?.track(&signal)?;
/// assert!(pitches[25].voiced && (pitches[25].hertz - 220.0).abs() < 1.5);
/// assert!(!pitches[75].voiced);
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Pyin<T: Real> {
    candidates: Candidates<T>,
    tracker: PitchTracker,
}

impl<T: Real> Pyin<T> {
    /// Checks the settings and plans the computation.
    ///
    /// # Errors
    /// [`Error::Config`] names the setting that is out of range.
    pub fn new(config: &YinConfig) -> Result<Self, Error> {
        let difference = DifferenceFunction::new(config)?;
        let bins = (BINS_PER_OCTAVE * (config.high / config.low).log2()) as usize + 1;
        let bin_hertz = |bin: usize| (config.low * (bin as f64 / BINS_PER_OCTAVE).exp2()) as f32;
        let tracker = PitchTracker::new((0..bins).map(bin_hertz).collect(), transitions(config, bins))?;
        let prior = ThresholdPrior::new(config);
        let candidates = Candidates { difference, lowest_hertz: config.low, bins, prior };
        Ok(Self { candidates, tracker })
    }

    /// The pitch of each frame of a whole mono signal.
    ///
    /// # Errors
    /// [`Error::NotFinite`] if a sample is NaN, infinite or huge.
    pub fn track<'a>(&self, signal: impl AsArray<'a, T>) -> Result<Vec<Pitch>, Error> {
        let mut stream = self.clone().stream()?;
        let mut pitches = Vec::new();
        stream.push(&cantus_math::flat(signal), &mut pitches)?;
        stream.finish(&mut pitches)?;
        Ok(pitches)
    }

    /// Turns the plan into a stream, which gives the same pitches with the delay of a [`PitchTracker`].
    pub fn stream(self) -> Result<PyinStream<T>, Error> {
        let hop = self.candidates.framing().hop;
        let evidence = vec![0.0; 2 * self.candidates.bins];
        let decoder = Decoder { tracker: self.tracker, probabilities: Vec::new(), evidence };
        Ok(PyinStream { candidates: self.candidates.stream()?, decoder, hop })
    }
}

/// Hands the candidates' probabilities to the tracker.
#[derive(Debug, Clone)]
struct Decoder<T> {
    tracker: PitchTracker,
    /// The frames that the tracker has not seen yet, row after row.
    probabilities: Vec<T>,
    /// Room for one frame of the tracker's input.
    evidence: Vec<f32>,
}

impl<T: Real> Decoder<T> {
    fn advance(&mut self, out: &mut Vec<Pitch>) -> Result<(), Error> {
        let bins = self.evidence.len() / 2;
        for frame in self.probabilities.chunks_exact(bins) {
            let (voiced, unvoiced) = self.evidence.split_at_mut(bins);
            for (voiced, probability) in voiced.iter_mut().zip(frame) {
                *voiced = probability.widen() as f32 + MIN_VOICED_PROBABILITY;
            }
            // What the candidates leave is spread evenly over the unvoiced bins.
            let remainder = (1.0 - cantus_math::sum(voiced)).max(MIN_UNVOICED_PROBABILITY);
            unvoiced.fill((remainder / bins as f32).ln());
            f32::ln_in_place(voiced);
            self.tracker.push(&self.evidence, out)?;
        }
        self.probabilities.clear();
        Ok(())
    }
}

/// Tracks pitch as samples arrive. [`Pyin::stream`] makes it.
#[derive(Debug, Clone)]
pub struct PyinStream<T: Real> {
    candidates: Stream<Candidates<T>, T>,
    decoder: Decoder<T>,
    hop: usize,
}

impl<T: Real> PyinStream<T> {
    /// Takes samples and appends the pitches that are settled to `out`.
    ///
    /// # Errors
    /// As [`Pyin::track`].
    pub fn push(&mut self, samples: &[T], out: &mut Vec<Pitch>) -> Result<(), Error> {
        for block in samples.chunks(self.hop * BLOCK) {
            self.candidates.push(block, &mut self.decoder.probabilities)?;
            self.decoder.advance(out)?;
        }
        Ok(())
    }

    /// Appends the remaining pitches.
    ///
    /// # Errors
    /// As [`Pyin::track`].
    pub fn finish(mut self, out: &mut Vec<Pitch>) -> Result<(), Error> {
        self.candidates.finish(&mut self.decoder.probabilities)?;
        self.decoder.advance(out)?;
        self.decoder.tracker.finish(out);
        Ok(())
    }
}
