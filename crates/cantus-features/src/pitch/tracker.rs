//! A fixed-lag Viterbi search over pitch bins.
//!
//! The states are every bin as voiced, then every bin as unvoiced. The forward pass keeps only scores, which lets it
//! vectorise; the backward pass finds each state's predecessor again, for the one path that is wanted.

use cantus_math::vectorised;
use serde::{Deserialize, Serialize};

use super::frame::Pitch;
use crate::error::{Error, require, require_finite};

/// The later frames that a frame's decision takes into account, at least.
const LOOKAHEAD: usize = 64;

/// How a pitch may move from one frame to the next. Weights are natural logs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PitchTransitions {
    /// The weight of moving by 0, 1, 2… bins.
    pub steps: Vec<f32>,
    /// The weight of moving by any distance.
    pub leap: f32,
    /// The extra weight of changing between voiced and unvoiced.
    pub switch: f32,
}

impl PitchTransitions {
    /// Transitions with the weights of the fields of the same names.
    pub fn new(steps: Vec<f32>, leap: f32, switch: f32) -> Self {
        Self { steps, leap, switch }
    }

    fn weight(&self, from: State, to: State) -> f32 {
        let step = self.steps.get(from.bin.abs_diff(to.bin));
        let movement = step.map_or(self.leap, |step| step.max(self.leap));
        if from.voiced == to.voiced { movement } else { movement + self.switch }
    }

    /// Writes the best score with which each bin is reached, from the frame before's scores of the `same` voicing
    /// and of the `other`. `padded` has `steps.len()` values of minus infinity at either end.
    fn arrive(&self, same: &[f32], other: &[f32], padded: &mut [f32], arrivals: &mut [f32]) {
        // `f32::max` would be slower, for its treatment of NaN.
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        let margin = self.steps.len();
        let switch = self.switch;
        vectorised! {
            for ((source, &same), &other) in padded[margin..].iter_mut().zip(same).zip(other) {
                *source = larger(same, other + switch);
            }
            arrivals.fill(cantus_math::max(padded) + self.leap);
            for (step, &weight) in self.steps.iter().enumerate() {
                let sources = padded[margin - step..].iter().zip(&padded[margin + step..]);
                for (best, (&below, &above)) in arrivals.iter_mut().zip(sources) {
                    *best = larger(*best, larger(below, above) + weight);
                }
            }
        }
    }
}

#[derive(Debug, Clone, Copy)]
struct State {
    bin: usize,
    voiced: bool,
}

/// A Viterbi search over pitch bins, each voiced or unvoiced. Frames are settled 64 to 128 frames late, so it
/// runs on a stream in bounded memory.
///
/// ```
/// use cantus_features::{PitchTracker, PitchTransitions};
///
/// let transitions = PitchTransitions::new(vec![0.0], -3.0, -3.0);
/// let mut tracker = PitchTracker::new(vec![220.0, 440.0], transitions)?;
/// let mut pitches = Vec::new();
/// // The middle frame prefers 440 Hz, but by less than two leaps cost.
/// for evidence in [[0.0, -9.0, -9.0, -9.0], [-1.0, 0.0, -9.0, -9.0], [0.0, -9.0, -9.0, -9.0]] {
///     tracker.push(&evidence, &mut pitches)?;
/// }
/// tracker.finish(&mut pitches);
/// assert!(pitches.iter().all(|pitch| pitch.voiced && pitch.hertz == 220.0));
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct PitchTracker {
    frequencies: Vec<f32>,
    transitions: PitchTransitions,
    /// The best score of every state in each frame that is not settled.
    scores: Vec<f32>,
    padded: Vec<f32>,
}

impl PitchTracker {
    /// A tracker over bins with the given frequencies in hertz.
    ///
    /// # Errors
    /// [`Error::Config`] without bins or steps, and [`Error::NotFinite`] for NaN or infinity.
    pub fn new(frequencies: Vec<f32>, transitions: PitchTransitions) -> Result<Self, Error> {
        require(!frequencies.is_empty() && !transitions.steps.is_empty(), "a tracker needs bins and steps")?;
        require_finite(&frequencies)?;
        require_finite(&transitions.steps)?;
        require_finite(&[transitions.leap, transitions.switch])?;
        let padded = vec![f32::NEG_INFINITY; frequencies.len() + 2 * transitions.steps.len()];
        Ok(Self { frequencies, transitions, scores: Vec::new(), padded })
    }

    fn states(&self) -> usize {
        2 * self.frequencies.len()
    }

    /// Takes one frame's log evidence, for every bin as voiced and then as unvoiced, and appends the pitches
    /// that are settled to `out`.
    ///
    /// # Errors
    /// [`Error::Columns`] unless there are two values for each bin, and [`Error::NotFinite`] for NaN or infinity.
    pub fn push(&mut self, evidence: &[f32], out: &mut Vec<Pitch>) -> Result<(), Error> {
        let bins = self.frequencies.len();
        let states = self.states();
        if evidence.len() != states {
            return Err(Error::Columns { expected: states, found: evidence.len() });
        }
        require_finite(evidence)?;

        let start = self.scores.len();
        self.scores.resize(start + states, 0.0);
        let (earlier, now) = self.scores.split_at_mut(start);
        if let Some(before) = earlier.rchunks_exact(states).next() {
            let (was_voiced, was_unvoiced) = before.split_at(bins);
            let (voiced, unvoiced) = now.split_at_mut(bins);
            self.transitions.arrive(was_voiced, was_unvoiced, &mut self.padded, voiced);
            self.transitions.arrive(was_unvoiced, was_voiced, &mut self.padded, unvoiced);
        }
        cantus_math::add_scaled(now, 1.0, evidence);
        // Keeping the best score at 0 preserves the precision of `f32` on an endless stream.
        let peak = cantus_math::max(now);
        vectorised! {
            for score in now {
                *score -= peak;
            }
        }

        if self.scores.len() == 2 * LOOKAHEAD * states {
            self.settle(LOOKAHEAD, out);
        }
        Ok(())
    }

    /// Appends the remaining pitches.
    pub fn finish(mut self, out: &mut Vec<Pitch>) {
        self.settle(self.scores.len() / self.states(), out);
    }

    /// Traces back from the best state, and moves the oldest `count` frames to `out`.
    fn settle(&mut self, count: usize, out: &mut Vec<Pitch>) {
        let first = out.len();
        out.resize(first + count, Pitch::default());
        let mut next = None;
        for (frame, scores) in self.scores.chunks_exact(self.states()).enumerate().rev() {
            let state = self.best_predecessor(scores, next);
            if frame < count {
                out[first + frame] = Pitch { hertz: self.frequencies[state.bin], voiced: state.voiced };
            }
            next = Some(state);
        }
        self.scores.drain(..count * self.states());
    }

    /// The state of a frame from which `next` is best reached; in the last frame, the best state.
    fn best_predecessor(&self, scores: &[f32], next: Option<State>) -> State {
        let bins = self.frequencies.len();
        let (voiced, unvoiced) = scores.split_at(bins);
        let mut best = State { bin: 0, voiced: true };
        let mut best_score = f32::NEG_INFINITY;
        let mut consider = |state: State| {
            let own = if state.voiced { voiced[state.bin] } else { unvoiced[state.bin] };
            let score = own + next.map_or(0.0, |next| self.transitions.weight(state, next));
            if score > best_score {
                best = state;
                best_score = score;
            }
        };
        if let Some(next) = next {
            let max_step = self.transitions.steps.len() - 1;
            for bin in next.bin.saturating_sub(max_step)..bins.min(next.bin + max_step + 1) {
                consider(State { bin, voiced: true });
                consider(State { bin, voiced: false });
            }
        }
        // All leaps cost the same, so only the best bin of either voicing can be the start of one.
        consider(State { bin: cantus_math::argmax(voiced).unwrap_or(0), voiced: true });
        consider(State { bin: cantus_math::argmax(unvoiced).unwrap_or(0), voiced: false });
        best
    }
}
