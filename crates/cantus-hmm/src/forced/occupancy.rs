//! Forward-backward over a graph, in the log domain so that no path underflows.

use super::window::{Scores, Window};
use crate::scores::Rows;
use crate::{Error, FrameScores, Graph, Path, require};

/// Frames that share one window of states.
const BLOCK: usize = 16;

/// The probability of each state at each frame, given the whole recording.
#[derive(Debug, Clone)]
pub struct Occupancy {
    frames: Vec<Scores>,
    /// The log of the summed weight of the paths.
    pub log_likelihood: f64,
    /// How often each state is expected to stay for another frame.
    pub stays: Vec<f64>,
}

impl Occupancy {
    /// For each frame, a state's number and the probabilities of the states from it on. All others have none.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = (usize, &[f32])> {
        self.frames.iter().map(|frame| (frame.first, frame.values.as_slice()))
    }
}

impl Graph {
    /// Sums over all paths. Memory is frames times states, so this is for utterances.
    pub fn occupancy(&self, scores: &dyn FrameScores) -> Result<Occupancy, Error> {
        let blocks = 0..scores.frames().div_ceil(BLOCK);
        self.forward_backward(
            scores,
            &blocks.map(|_| Window::new(self, 0..self.states())).collect::<Vec<_>>(),
        )
    }

    /// Sums over the paths that keep within about `reach` states of `path`.
    pub fn occupancy_near(
        &self,
        scores: &dyn FrameScores,
        path: &Path,
        reach: usize,
    ) -> Result<Occupancy, Error> {
        let fits =
            path.states.len() == scores.frames() && path.states.iter().all(|&state| state < self.states());
        require(fits, "the path belongs to other frames or another graph")?;
        let window = |start: usize| {
            // A block's arcs begin in the frame before it.
            let states = &path.states[start.saturating_sub(1)..path.states.len().min(start + BLOCK)];
            let (low, high) =
                states.iter().fold((usize::MAX, 0), |(low, high), &state| (low.min(state), high.max(state)));
            Window::new(self, self.around(low..high + 1, reach))
        };
        self.forward_backward(scores, &(0..scores.frames()).step_by(BLOCK).map(window).collect::<Vec<_>>())
    }

    fn forward_backward(&self, scores: &dyn FrameScores, windows: &[Window]) -> Result<Occupancy, Error> {
        let (count, mut rows) = (scores.frames(), Rows::new(scores, self.columns_needed())?);
        let (mut frames, mut scratch, mut log_likelihood) =
            (Vec::<Scores>::with_capacity(count), Vec::new(), 0.0);
        for frame in 0..count {
            let window = &windows[frame / BLOCK];
            let mut values = match frames.last() {
                Some(before) => window.sum_arcs(&before.over(window.states.clone()), false, &mut scratch),
                None => self.start[window.states.clone()].to_vec(),
            };
            window.add_frame(&mut values, rows.get(frame)?);
            let mut forward = Scores { first: window.states.start, values };
            log_likelihood += f64::from(forward.lower_to_zero());
            frames.push(forward);
        }

        let mut stays = vec![0.0; self.states()];
        let mut backward = Scores { first: 0, values: self.end.clone() };
        // For the step to the next frame: the log share of each state's future that stays in it.
        let mut staying = Scores { first: 0, values: Vec::new() };
        for (frame, here) in frames.iter_mut().enumerate().rev() {
            let mut future = backward.over(here.states());
            cantus_math::add_scaled(&mut here.values, 1.0, &future);
            let total = cantus_math::softmax(&mut here.values);
            if frame == count - 1 {
                log_likelihood += f64::from(total);
            }
            for (state, &probability) in
                here.states().zip(&here.values).filter(|(_, probability)| **probability > 1e-6)
            {
                stays[state] += f64::from(probability * staying.get(state).exp());
            }
            let window = &windows[frame / BLOCK];
            window.add_frame(&mut future, rows.get(frame)?);
            backward = Scores { first: here.first, values: window.sum_arcs(&future, true, &mut scratch) };
            cantus_math::add_scaled(&mut future, 1.0, window.stay);
            cantus_math::add_scaled(&mut future, -1.0, &backward.values);
            staying = Scores { first: here.first, values: future };
            backward.lower_to_zero();
        }
        if log_likelihood.is_finite() {
            Ok(Occupancy { frames, log_likelihood, stays })
        } else {
            Err(Error::NoPath(count))
        }
    }
}
