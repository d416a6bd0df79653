use cantus_math::vectorised;

use crate::{Error, Pitch, require, require_finite};

/// The later frames that a frame's decision takes into account, at least.
const LOOKAHEAD: usize = 64;

/// How a pitch may move from one frame to the next. Weights are natural logs.
#[derive(Debug, Clone, PartialEq)]
pub struct PitchMoves {
    /// The weight of moving by 0, 1, 2… bins.
    pub steps: Vec<f32>,
    /// The weight of moving by any distance.
    pub leap: f32,
    /// The extra weight of changing between voiced and unvoiced.
    pub switch: f32,
}

/// A Viterbi search over pitch bins, each voiced or unvoiced. Frames are settled 64 to 128 frames late, so it
/// runs on a stream in bounded memory.
#[derive(Debug, Clone)]
pub struct PitchTracker {
    frequencies: Vec<f32>,
    moves: PitchMoves,
    /// The best score of every state in each frame that is not settled.
    scores: Vec<f32>,
    padded: Vec<f32>,
}

impl PitchTracker {
    /// A tracker over bins with the given frequencies in hertz.
    pub fn new(frequencies: Vec<f32>, moves: PitchMoves) -> Result<Self, Error> {
        require(!frequencies.is_empty() && !moves.steps.is_empty(), "a tracker needs bins and steps")?;
        [&frequencies[..], &moves.steps, &[moves.leap, moves.switch]]
            .into_iter()
            .try_for_each(require_finite)?;
        let padded = vec![f32::NEG_INFINITY; frequencies.len() + 2 * moves.steps.len()];
        Ok(Self { frequencies, moves, scores: Vec::new(), padded })
    }

    /// Takes one frame's log evidence, for every bin as voiced and then as unvoiced, and appends the pitches
    /// that are settled to `out`.
    pub fn push(&mut self, evidence: &[f32], out: &mut Vec<Pitch>) -> Result<(), Error> {
        let (bins, reach, start) = (self.frequencies.len(), self.moves.steps.len(), self.scores.len());
        if evidence.len() != 2 * bins {
            return Err(Error::Columns { expected: 2 * bins, found: evidence.len() });
        }
        require_finite(evidence)?;
        self.scores.resize(start + 2 * bins, 0.0);
        let (earlier, now) = self.scores.split_at_mut(start);
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        let before = earlier.rchunks_exact(2 * bins).next().map(|before| before.split_at(bins));
        for (arrivals, (same, other)) in
            now.chunks_exact_mut(bins).zip(before.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]))
        {
            vectorised! {
                let sources = self.padded[reach..].iter_mut().zip(same).zip(other);
                sources.for_each(|((source, &same), &other)| *source = larger(same, other + self.moves.switch));
                arrivals.fill(cantus_math::max(&self.padded) + self.moves.leap);
                for (step, &weight) in self.moves.steps.iter().enumerate() {
                    let sources = self.padded[reach - step..].iter().zip(&self.padded[reach + step..]);
                    arrivals.iter_mut().zip(sources).for_each(|(best, (&below, &above))| *best = larger(*best, larger(below, above) + weight));
                }
            }
        }
        cantus_math::add_scaled(now, 1.0, evidence);
        let peak = cantus_math::max(now);
        vectorised!(now.iter_mut().for_each(|score| *score -= peak));
        if self.scores.len() == 2 * LOOKAHEAD * 2 * bins {
            self.settle(LOOKAHEAD, out);
        }
        Ok(())
    }

    /// Appends the remaining pitches.
    pub fn finish(mut self, out: &mut Vec<Pitch>) {
        self.settle(self.scores.len() / (2 * self.frequencies.len()), out);
    }

    /// Traces back from the best state, and gives up the oldest `count` frames.
    fn settle(&mut self, count: usize, out: &mut Vec<Pitch>) {
        let (bins, first) = (self.frequencies.len(), out.len());
        out.resize(first + count, Pitch::default());
        let mut next: Option<usize> = None;
        for (frame, scores) in self.scores.chunks_exact(2 * bins).enumerate().rev() {
            let state = self.best_source(scores, next);
            if let Some(pitch) = out.get_mut(first + frame) {
                *pitch = Pitch { hertz: self.frequencies[state % bins], voiced: state < bins };
            }
            next = Some(state);
        }
        self.scores.drain(..count * 2 * bins);
    }

    fn best_source(&self, scores: &[f32], target: Option<usize>) -> usize {
        let (bins, reach) = (self.frequencies.len(), self.moves.steps.len());
        let leader = |layer: usize| {
            let scores = &scores[layer * bins..][..bins];
            let peak = cantus_math::max(scores);
            layer * bins + scores.iter().position(|&score| score == peak).unwrap_or(0)
        };
        let near = target.map_or(0..0, |target| {
            (target % bins).saturating_sub(reach - 1)..bins.min(target % bins + reach)
        });
        let weight = |state: usize| {
            let Some(target) = target else { return 0.0 };
            let (bin, target_bin) = (
                if state < bins { state } else { state - bins },
                if target < bins { target } else { target - bins },
            );
            let step = self
                .moves
                .steps
                .get(bin.abs_diff(target_bin))
                .map_or(self.moves.leap, |step| step.max(self.moves.leap));
            step + if (state < bins) == (target < bins) { 0.0 } else { self.moves.switch }
        };
        let sources = near.flat_map(|bin| [bin, bin + bins]).chain([leader(0), leader(1)]);
        sources
            .map(|state| (state, scores[state] + weight(state)))
            .fold((0, f32::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
            .0
    }
}
