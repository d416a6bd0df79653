use cantus_math::Real;
use ndarray::AsArray;

use super::yin::deepest;
use crate::extract::{Blocks, Frames};
use crate::{Error, Extract, Pitch, PitchMoves, PitchTracker, StftConfig, Stream, Yin, YinConfig};

const BINS_PER_OCTAVE: f64 = 120.0;
const THRESHOLDS: usize = 100;
const OCTAVES_PER_SECOND: f64 = 35.92;
/// The weight of each dip under a threshold, relative to the one before it: `exp(-2)`.
const LATER_DIP: f64 = 0.135_335;
/// The weight of the deepest dip when none is under the threshold.
const NO_DIP: f64 = 0.01;

/// Gives the probability of each pitch bin.
#[derive(Clone)]
struct Candidates<T: Real> {
    yin: Yin<T>,
    bins: usize,
    /// Each threshold and its probability.
    thresholds: Vec<(f64, f64)>,
    shares: Vec<f64>,
}

impl<T: Real> Blocks<T> for Candidates<T> {
    fn block(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        let low = self.yin.config.low;
        let bin = |hertz: f64| ((BINS_PER_OCTAVE * (hertz / low).log2()).round() as usize).min(self.bins - 1);
        for (row, out) in out.chunks_exact_mut(self.bins).enumerate() {
            let dips = self.yin.dips(frames, row)?;
            let Some(deepest) = deepest(dips) else { continue };
            self.shares.clear();
            self.shares.resize(dips.len(), 0.0);
            let mut unclaimed = 0.0;
            for &(threshold, probability) in &self.thresholds {
                let count = dips.iter().filter(|dip| dip.depth < threshold).count();
                unclaimed += if count == 0 { probability } else { 0.0 };
                let mut weight =
                    probability * (1.0 - LATER_DIP) / (1.0 - LATER_DIP.powi(count.max(1) as i32));
                for (share, _) in
                    self.shares.iter_mut().zip(dips).filter(|(_, dip)| dip.depth < threshold).take(8)
                {
                    *share += weight;
                    weight *= LATER_DIP;
                }
            }
            dips.iter().zip(&self.shares).for_each(|(dip, &share)| out[bin(dip.hertz)] += T::of(share));
            out[bin(deepest.hertz)] += T::of(NO_DIP * unclaimed);
        }
        Ok(())
    }
}

impl<T: Real> Extract<T> for Candidates<T> {
    fn framing(&self) -> &StftConfig {
        self.yin.framing()
    }

    fn dimensions(&self) -> usize {
        self.bins
    }
}

/// Probabilistic YIN (Mauch and Dixon, 2014), with librosa's constants: a pitch in steps of 10 cents and a
/// voicing decision for each frame.
///
/// ```
/// use cantus_features::{Pyin, YinConfig};
///
/// let tone = (0..8000).map(|n| (n as f32 * 220.0 / 16_000.0).fract());
/// let pitches = Pyin::new(&YinConfig::singing(16_000))?.track(&tone.chain([0.0; 8000]).collect::<Vec<_>>())?;
/// assert!(pitches[25].voiced && (pitches[25].hertz - 220.0).abs() < 1.5 && !pitches[75].voiced);
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Clone)]
pub struct Pyin<T: Real> {
    candidates: Candidates<T>,
    tracker: PitchTracker,
}

impl<T: Real> Pyin<T> {
    /// Checks the settings and plans the computation.
    pub fn new(config: &YinConfig) -> Result<Self, Error> {
        let yin = Yin::new(config)?;
        let bins = (BINS_PER_OCTAVE * (config.high / config.low).log2()) as usize + 1;
        // Thresholds follow a beta distribution with parameters 2 and 18.
        let above = |x: f64| (1.0 - x).powi(18) * (1.0 + 18.0 * x);
        let edge = |index: usize| index as f64 / THRESHOLDS as f64;
        let thresholds =
            (1..=THRESHOLDS).map(|index| (edge(index), above(edge(index - 1)) - above(edge(index))));
        let semitones = (OCTAVES_PER_SECOND * 12.0 * config.hop as f64 / f64::from(config.rate)).round();
        let reach = ((semitones * BINS_PER_OCTAVE / 24.0) as usize).min(bins) + 1;
        let moves = PitchMoves {
            steps: (0..reach).map(|step| ((reach - step) as f32 / (reach * reach) as f32).ln()).collect(),
            leap: f32::MIN_POSITIVE.ln(),
            switch: 0.01_f32.ln(),
        };
        let frequencies =
            (0..bins).map(|bin| (config.low * (bin as f64 / BINS_PER_OCTAVE).exp2()) as f32).collect();
        let candidates = Candidates { yin, bins, thresholds: thresholds.collect(), shares: Vec::new() };
        Ok(Self { candidates, tracker: PitchTracker::new(frequencies, moves)? })
    }

    /// The pitch of each frame of a whole mono signal.
    pub fn track<'a>(&self, signal: impl AsArray<'a, T>) -> Result<Vec<Pitch>, Error> {
        let signal = signal.into();
        let (mut stream, mut pitches) = (self.clone().stream()?, Vec::new());
        stream.push(signal.as_standard_layout().as_slice().unwrap_or_default(), &mut pitches)?;
        stream.finish(&mut pitches)?;
        Ok(pitches)
    }

    /// Turns the plan into a stream, which gives the same pitches with the delay of a [`PitchTracker`].
    pub fn stream(self) -> Result<PyinStream<T>, Error> {
        let hop = self.candidates.framing().hop;
        let follower = Follower { row: vec![0.0; 2 * self.candidates.bins], tracker: self.tracker };
        Ok(PyinStream { candidates: self.candidates.stream()?, follower, probabilities: Vec::new(), hop })
    }
}

struct Follower {
    tracker: PitchTracker,
    row: Vec<f32>,
}

impl Follower {
    fn take<T: Real>(&mut self, probabilities: &mut Vec<T>, out: &mut Vec<Pitch>) -> Result<(), Error> {
        let bins = self.row.len() / 2;
        for frame in probabilities.chunks_exact(bins) {
            let (voiced, unvoiced) = self.row.split_at_mut(bins);
            voiced
                .iter_mut()
                .zip(frame)
                .for_each(|(out, probability)| *out = probability.widen() as f32 + 1e-30);
            unvoiced.fill(((1.0 - cantus_math::sum(voiced)).max(1e-20) / bins as f32).ln());
            f32::ln_in_place(voiced);
            self.tracker.push(&self.row, out)?;
        }
        probabilities.clear();
        Ok(())
    }
}

/// Tracks pitch as samples arrive.
pub struct PyinStream<T: Real> {
    candidates: Stream<Candidates<T>, T>,
    follower: Follower,
    probabilities: Vec<T>,
    hop: usize,
}

impl<T: Real> PyinStream<T> {
    /// Takes samples and appends the pitches that are settled to `out`.
    pub fn push(&mut self, samples: &[T], out: &mut Vec<Pitch>) -> Result<(), Error> {
        samples.chunks(self.hop * crate::extract::BLOCK).try_for_each(|block| {
            self.candidates.push(block, &mut self.probabilities)?;
            self.follower.take(&mut self.probabilities, out)
        })
    }

    /// Appends the remaining pitches.
    pub fn finish(mut self, out: &mut Vec<Pitch>) -> Result<(), Error> {
        self.candidates.finish(&mut self.probabilities)?;
        self.follower.take(&mut self.probabilities, out)?;
        self.follower.tracker.finish(out);
        Ok(())
    }
}
