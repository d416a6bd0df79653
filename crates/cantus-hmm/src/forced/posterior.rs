//! Reads times off the probabilities of states. A word's edges are their medians over all paths, which err less
//! than the best path's own.

use std::ops::Range;

use super::graph::Graph;
use super::spans::WordSpan;

/// States less probable than this are not kept.
const NEGLIGIBLE: f64 = 1e-4;

/// Where one frame's probabilities are.
#[derive(Debug, Clone, Default)]
struct Row {
    first_state: usize,
    places: Range<usize>,
}

/// The probability of each state at each frame, without the many that have next to none.
#[derive(Debug)]
pub(super) struct Posterior {
    rows: Vec<Row>,
    probabilities: Vec<f32>,
}

impl Posterior {
    pub fn new(frames: usize) -> Self {
        Self { rows: vec![Row::default(); frames], probabilities: Vec::new() }
    }

    /// Stores a frame from the masses of the states from `first_state` on, which sum to `total`.
    pub fn set(&mut self, frame: usize, first_state: usize, masses: &[f64], total: f64) {
        let least = NEGLIGIBLE * total;
        let first = masses.iter().position(|&mass| mass > least).unwrap_or(0);
        let last = masses.iter().rposition(|&mass| mass > least).unwrap_or(0);
        let start = self.probabilities.len();
        self.probabilities.extend(masses[first..=last].iter().map(|mass| (mass / total) as f32));
        self.rows[frame] = Row { first_state: first_state + first, places: start..self.probabilities.len() };
    }

    /// The probable states of a frame, with their probabilities.
    pub fn states(&self, frame: usize) -> impl Iterator<Item = (usize, f32)> {
        let row = &self.rows[frame];
        (row.first_state..).zip(self.probabilities[row.places.clone()].iter().copied())
    }

    /// States are in the script's order, so this is the probability that `state` has been reached by `frame`.
    pub fn reached(&self, state: usize, frame: usize) -> f32 {
        if frame >= self.rows.len() {
            return 1.0;
        }
        self.states(frame).filter(|&(other, _)| other >= state).map(|(_, probability)| probability).sum()
    }

    /// The first frame by which half of the paths have reached `state`.
    pub fn median(&self, state: usize) -> usize {
        let mut candidates = 0..self.rows.len();
        while !candidates.is_empty() {
            let middle = candidates.start.midpoint(candidates.end);
            if self.reached(state, middle) >= 0.5 {
                candidates.end = middle;
            } else {
                candidates.start = middle + 1;
            }
        }
        candidates.start
    }

    /// The probability that `state` is reached within `tolerance` frames of `frame`.
    pub fn agreement(&self, state: usize, frame: usize, tolerance: usize) -> f32 {
        let too_early = frame.checked_sub(tolerance + 1).map_or(0.0, |earlier| self.reached(state, earlier));
        (self.reached(state, frame + tolerance) - too_early).clamp(0.0, 1.0)
    }

    /// Every word of a graph in which none may be left out.
    pub fn word_spans(&self, graph: &Graph) -> Vec<WordSpan> {
        let mut expected_frames = vec![0.0; graph.states()];
        for frame in 0..self.rows.len() {
            for (state, probability) in self.states(frame) {
                expected_frames[graph.origins[state].first_state] += probability;
            }
        }
        let span = |states: &Range<usize>| {
            let frames = self.median(states.start)..self.median(states.end);
            share_out(
                graph,
                likeliest_pronunciation(graph, states, &expected_frames),
                &expected_frames,
                frames,
            )
        };
        graph.word_states.iter().map(span).collect()
    }
}

/// The states of the pronunciation in which a word spends most frames. `expected_frames` holds each unit's at its
/// first state.
fn likeliest_pronunciation(graph: &Graph, word: &Range<usize>, expected_frames: &[f32]) -> Range<usize> {
    let mut best = word.clone();
    let mut most_frames = -1.0;
    let mut first = word.start;
    for end in word.start + 1..=word.end {
        if end == word.end || graph.origins[end].pronunciation != graph.origins[first].pronunciation {
            let frames = cantus_math::sum(&expected_frames[first..end]);
            if frames > most_frames {
                most_frames = frames;
                best = first..end;
            }
            first = end;
        }
    }
    best
}

/// Divides a word's frames among the units of one pronunciation, in proportion to their expected frames.
fn share_out(graph: &Graph, states: Range<usize>, expected_frames: &[f32], frames: Range<usize>) -> WordSpan {
    let total: f32 = expected_frames[states.clone()].iter().sum();
    let mut span = WordSpan::starting_at(frames.start);
    let mut so_far = 0.0;
    for state in states.filter(|&state| graph.origins[state].first_state == state) {
        so_far += expected_frames[state];
        let share = if total > 0.0 { so_far / total } else { 1.0 };
        span.push(&graph.origins[state], frames.start + (share * frames.len() as f32).round() as usize);
    }
    span
}
