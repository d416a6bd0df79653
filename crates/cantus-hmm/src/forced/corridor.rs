//! Forward-backward over the states near an earlier alignment, quick enough to run several times on a song.
//!
//! It multiplies probabilities in `f64` and rescales them after each block of frames (Rabiner, 1989, section V.A),
//! so it needs no `exp` or `ln` for each state. The forward pass keeps only each block's first values, and the
//! backward pass computes the block again. Paths less probable than about `e^-340` times the best are lost, which
//! scores that have been softened for timing rarely reach.

use std::ops::Range;

use cantus_math::{Real, vectorised};

use super::anchor::Gate;
use super::graph::Graph;
use super::posterior::Posterior;
use super::window::Window;
use crate::scores::Rows;
use crate::{Error, FrameScores};

/// Frames that share one window of states and one scale.
const BLOCK: usize = 16;
/// The least log score of a class below its frame's best. A block of these stays within the range of `f64`.
const LEAST_SCORE: f32 = -20.0;
/// Scaled probabilities below this become 0, before they turn into slow subnormal numbers.
const LEAST_PROBABILITY: f64 = 1e-150;

/// Probabilities, up to a common factor, of a range of states; all others have none.
struct Masses {
    first: usize,
    values: Vec<f64>,
}

impl Masses {
    fn of_all(weights: &[f32]) -> Self {
        Self { first: 0, values: weights.iter().copied().map(f64::from).collect() }
    }

    /// Scales `values` so that the largest is 1.
    fn rescaled(first: usize, mut values: Vec<f64>) -> Self {
        let factor = cantus_math::max(&values).max(f64::MIN_POSITIVE).recip();
        for value in &mut values {
            *value = if *value * factor > LEAST_PROBABILITY { *value * factor } else { 0.0 };
        }
        Self { first, values }
    }

    fn over(&self, states: Range<usize>) -> Vec<f64> {
        states.map(|state| self.values.get(state.wrapping_sub(self.first)).copied().unwrap_or(0.0)).collect()
    }
}

/// Some frames and their window, in a graph whose weights are probabilities.
struct Block<'a> {
    frames: Range<usize>,
    window: Window<'a>,
}

impl Block<'_> {
    fn width(&self) -> usize {
        self.window.states.len()
    }

    /// Sums the arcs into each state.
    fn arrive(&self, before: &[f64], after: &mut [f64]) {
        let Window { stay, step, leap, jumps, .. } = &self.window;
        after[0] = before[0] * f64::from(stay[0]);
        if let Some(count) = before.len().checked_sub(2) {
            after[1] = before[1] * f64::from(stay[1]) + before[0] * f64::from(step[1]);
            let sources = [&before[2..], &before[1..], before];
            sum_of_products(&mut after[2..][..count], sources, [&stay[2..], &step[2..], &leap[2..]]);
        }
        for jump in jumps {
            after[jump.to as usize] += before[jump.from as usize] * f64::from(jump.weight);
        }
    }

    /// Sums the arcs out of each state.
    fn depart(&self, after: &[f64], before: &mut [f64]) {
        let Window { stay, step, leap, jumps, .. } = &self.window;
        let last = after.len() - 1;
        before[last] = after[last] * f64::from(stay[last]);
        if let Some(count) = after.len().checked_sub(2) {
            before[count] = after[count] * f64::from(stay[count]) + after[last] * f64::from(step[last]);
            sum_of_products(
                &mut before[..count],
                [after, &after[1..], &after[2..]],
                [stay, &step[1..], &leap[2..]],
            );
        }
        for jump in jumps {
            before[jump.from as usize] += after[jump.to as usize] * f64::from(jump.weight);
        }
    }
}

/// Sets each sum to that of three masses times their weights.
fn sum_of_products(sums: &mut [f64], masses: [&[f64]; 3], weights: [&[f32]; 3]) {
    vectorised! {
        // Slices of one known length let the compiler drop the bounds checks.
        let count = sums.len();
        let masses = [&masses[0][..count], &masses[1][..count], &masses[2][..count]];
        let weights = [&weights[0][..count], &weights[1][..count], &weights[2][..count]];
        for (index, sum) in sums.iter_mut().enumerate() {
            let term = |arc: usize| masses[arc][index] * f64::from(weights[arc][index]);
            *sum = term(0) + term(1) + term(2);
        }
    }
}

fn multiply(masses: &mut [f64], factors: &[f64]) {
    vectorised! {
        for (mass, factor) in masses.iter_mut().zip(factors) {
            *mass *= factor;
        }
    }
}

/// One run of forward-backward.
struct Corridor<'a> {
    gates: &'a [Gate],
    rows: Rows<'a>,
    acoustic_scale: f32,
    /// For the block last run, frames by states: the likelihoods, and the forward probabilities.
    likelihoods: Vec<f64>,
    forward: Vec<f64>,
}

impl Corridor<'_> {
    fn fill_likelihoods(&mut self, block: &Block) -> Result<(), Error> {
        let gates = Gate::within(self.gates, &block.frames, &block.window.states);
        self.likelihoods.resize(block.frames.len() * block.width(), 0.0);
        let mut of_classes = Vec::new();
        for (frame, of_states) in block.frames.clone().zip(self.likelihoods.chunks_exact_mut(block.width())) {
            let row = self.rows.get(frame)?;
            let best = cantus_math::max(row);
            of_classes.clear();
            of_classes
                .extend(row.iter().map(|score| ((score - best) * self.acoustic_scale).max(LEAST_SCORE)));
            f32::exp_in_place(&mut of_classes);
            for (likelihood, &column) in of_states.iter_mut().zip(block.window.columns) {
                *likelihood = f64::from(of_classes[column as usize]);
            }
            for gate in &gates {
                gate.damp(frame, of_states);
            }
        }
        Ok(())
    }

    /// Fills both tables, and returns the forward probabilities of the block's last frame.
    fn run_forward(&mut self, block: &Block, before: &Masses) -> Result<Masses, Error> {
        self.fill_likelihoods(block)?;
        self.forward.resize(self.likelihoods.len(), 0.0);
        let before = before.over(block.window.states.clone());
        let mut previous = &before[..];
        let rows =
            self.forward.chunks_exact_mut(block.width()).zip(self.likelihoods.chunks_exact(block.width()));
        for (frame, (forward, likelihoods)) in block.frames.clone().zip(rows) {
            if frame == 0 {
                forward.copy_from_slice(previous);
            } else {
                block.arrive(previous, forward);
            }
            multiply(forward, likelihoods);
            previous = forward;
        }
        Ok(Masses::rescaled(block.window.states.start, previous.to_vec()))
    }

    /// Turns the table of forward probabilities into posteriors, up to a factor, and returns the backward
    /// probabilities of the frame before the block.
    fn run_backward(&mut self, block: &Block, after: &Masses) -> Masses {
        let mut backward = after.over(block.window.states.clone());
        let mut earlier = vec![0.0; block.width()];
        let rows =
            self.forward.chunks_exact_mut(block.width()).zip(self.likelihoods.chunks_exact(block.width()));
        for (forward, likelihoods) in rows.rev() {
            multiply(forward, &backward);
            multiply(&mut backward, likelihoods);
            block.depart(&backward, &mut earlier);
            std::mem::swap(&mut backward, &mut earlier);
        }
        Masses::rescaled(block.window.states.start, backward)
    }
}

impl Graph {
    /// Weighs the paths that stay within `reach` states of `centre`, which has a state for each frame and never
    /// falls. The scores are multiplied by `acoustic_scale`. `None` if no path there is probable enough to count.
    pub(super) fn posterior_near(
        &self,
        scores: &dyn FrameScores,
        acoustic_scale: f32,
        gates: &[Gate],
        centre: &[usize],
        reach: usize,
    ) -> Result<Option<Posterior>, Error> {
        let mut graph = self.clone();
        for weight in graph.weights_mut() {
            *weight = weight.exp();
        }
        let rows = Rows::new(scores, graph.columns_needed())?;
        let mut corridor =
            Corridor { gates, rows, acoustic_scale, likelihoods: Vec::new(), forward: Vec::new() };
        let block_at = |start: usize| {
            let frames = start..centre.len().min(start + BLOCK);
            // A block's arcs begin in the frame before it.
            let visited = centre[start.saturating_sub(1)]..centre[frames.end - 1] + 1;
            Block { window: Window::new(&graph, self.around(visited, reach)), frames }
        };

        let mut blocks = Vec::new();
        let mut forward = Masses::of_all(&graph.start);
        for start in (0..centre.len()).step_by(BLOCK) {
            let block = block_at(start);
            let next = corridor.run_forward(&block, &forward)?;
            blocks.push((block, forward));
            forward = next;
        }

        let mut posterior = Posterior::new(centre.len());
        let mut backward = Masses::of_all(&graph.end);
        while let Some((block, before)) = blocks.pop() {
            corridor.run_forward(&block, &before)?;
            backward = corridor.run_backward(&block, &backward);
            // Every path passes through every frame, so all frames of a block have the same total.
            let total = cantus_math::sum(&corridor.forward[..block.width()]);
            if !total.is_normal() {
                return Ok(None);
            }
            for (frame, masses) in block.frames.clone().zip(corridor.forward.chunks_exact(block.width())) {
                posterior.set(frame, block.window.states.start, masses, total);
            }
        }
        Ok(Some(posterior))
    }
}
