//! Viterbi without back-pointers. The forward pass takes only maxima, which vectorise, and keeps every frame's
//! scores; going back, the best predecessor is found again for just the one state on the path.

use cantus_math::{Real, add_scaled, vectorised};
use ndarray::ArrayView2;

use super::model::Hmm;
use crate::scores::Rows;
use crate::unit::IMPOSSIBLE;
use crate::{Error, FrameScores, Path};

/// Rows of transitions are padded to whole vectors of this many values.
const LANES: usize = 16;
/// The states whose arrivals are computed together, in registers.
const GROUP: usize = 4 * LANES;

/// The logs of a matrix, row after row, with each row padded to `width`.
fn padded_logs(probabilities: ArrayView2<f64>, width: usize) -> Vec<f32> {
    let mut logs = vec![0.0; probabilities.nrows() * width];
    for (out, row) in logs.chunks_exact_mut(width).zip(probabilities.rows()) {
        for (out, &probability) in out.iter_mut().zip(row) {
            *out = probability as f32;
        }
    }
    f32::ln_in_place(&mut logs);
    logs
}

/// Writes the best way into each state from `first` on, `N` states at a time.
#[inline(always)]
fn best_arrivals<const N: usize>(paths: &[f32], moves: &[f32], first: usize, groups: &mut [[f32; N]]) {
    let width = moves.len() / paths.len();
    for (index, group) in groups.iter_mut().enumerate() {
        let mut best = [IMPOSSIBLE; N];
        for (&from, weights) in paths.iter().zip(moves.chunks_exact(width)) {
            for (best, weight) in best.iter_mut().zip(&weights[first + index * N..][..N]) {
                *best = best.max(from + weight);
            }
        }
        *group = best;
    }
}

impl Hmm {
    /// The most probable sequence of states, given natural-log scores of frames by states.
    ///
    /// # Errors
    /// If the scores are empty, too narrow or hold NaN, or if they rule out every path.
    pub fn viterbi(&self, scores: &dyn FrameScores) -> Result<Path, Error> {
        let (table, score) = self.best_scores(scores)?;
        Ok(Path { states: self.trace_back(table), score })
    }

    /// The best path into each state of each frame, and the best whole path's score. Each frame's scores are kept
    /// relative to their best, where 32 bits are precise enough.
    fn best_scores(&self, scores: &dyn FrameScores) -> Result<(Vec<f32>, f64), Error> {
        let states = self.states();
        let width = states.next_multiple_of(LANES);
        let mut rows = Rows::new(scores, states)?;
        let moves = padded_logs(self.transitions(), width);
        let mut arrivals: Vec<f32> = self.start().iter().map(|probability| probability.ln() as f32).collect();
        arrivals.resize(width, IMPOSSIBLE);
        let mut table = Vec::with_capacity(scores.frames() * states);
        let mut score = 0.0;
        for frame in 0..scores.frames() {
            add_scaled(&mut arrivals[..states], 1.0, rows.get(frame)?);
            let peak = cantus_math::max(&arrivals);
            if !peak.is_finite() {
                return Err(Error::NoPath(scores.frames()));
            }
            score += f64::from(peak);
            vectorised! {
                table.extend(arrivals[..states].iter().map(|arrival| arrival - peak));
                let paths = &table[frame * states..];
                let (groups, rest) = arrivals.as_chunks_mut::<GROUP>();
                best_arrivals(paths, &moves, 0, groups);
                best_arrivals::<LANES>(paths, &moves, GROUP * groups.len(), rest.as_chunks_mut().0);
            }
        }
        Ok((table, score))
    }

    fn trace_back(&self, mut table: Vec<f32>) -> Vec<usize> {
        let states = self.states();
        let moves_into = padded_logs(self.transitions().t(), states);
        let mut path: Vec<usize> = Vec::with_capacity(table.len() / states);
        for row in table.chunks_exact_mut(states).rev() {
            if let Some(&next) = path.last() {
                add_scaled(row, 1.0, &moves_into[next * states..]);
            }
            path.push(cantus_math::argmax(row).unwrap_or(0));
        }
        path.reverse();
        path
    }
}
