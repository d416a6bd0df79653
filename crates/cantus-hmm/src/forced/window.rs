//! The part of a graph that a stretch of frames is searched over.

use std::ops::Range;

use cantus_math::vectorised;

use super::graph::{Graph, Jump};
use crate::unit::IMPOSSIBLE;

/// Log scores for a range of states; all others are minus infinity.
#[derive(Debug, Clone)]
pub(super) struct Scores {
    pub first: usize,
    pub values: Vec<f32>,
}

impl Scores {
    pub fn states(&self) -> Range<usize> {
        self.first..self.first + self.values.len()
    }

    pub fn get(&self, state: usize) -> f32 {
        self.values.get(state.wrapping_sub(self.first)).copied().unwrap_or(IMPOSSIBLE)
    }

    pub fn over(&self, states: Range<usize>) -> Vec<f32> {
        states.map(|state| self.get(state)).collect()
    }
}

/// Subtracts the best score and returns it, so that `f32` keeps its precision over hours of frames.
pub(super) fn lower_to_zero(scores: &mut [f32]) -> f32 {
    let peak = cantus_math::max(scores);
    if peak.is_finite() {
        vectorised! {
            for score in scores.iter_mut() {
                *score -= peak;
            }
        }
    }
    peak
}

/// Unlike `f32::max`, this is one vector instruction, because it does not care for NaN.
#[inline(always)]
fn larger(first: f32, second: f32) -> f32 {
    if first > second { first } else { second }
}

/// A range of states, numbered from 0, with the arcs among them.
pub(super) struct Window<'a> {
    pub states: Range<usize>,
    pub columns: &'a [u32],
    pub stay: &'a [f32],
    pub step: &'a [f32],
    pub leap: &'a [f32],
    /// Sorted by target.
    pub jumps: Vec<Jump>,
}

impl<'a> Window<'a> {
    pub fn new(graph: &'a Graph, states: Range<usize>) -> Self {
        let first_jump_to = |state: usize| graph.jumps.partition_point(|jump| (jump.to as usize) < state);
        let arriving = &graph.jumps[first_jump_to(states.start)..first_jump_to(states.end)];
        let inside = arriving.iter().filter(|jump| states.contains(&(jump.from as usize)));
        let first = states.start as u32;
        Self {
            jumps: inside
                .map(|jump| Jump { from: jump.from - first, to: jump.to - first, ..*jump })
                .collect(),
            columns: &graph.columns[states.clone()],
            stay: &graph.stay[states.clone()],
            step: &graph.step[states.clone()],
            leap: &graph.leap[states.clone()],
            states,
        }
    }

    /// Adds to each state's score that of its column.
    pub fn add_frame(&self, scores: &mut [f32], row: &[f32]) {
        let Some(last) = row.len().checked_sub(1) else { return };
        // Every column is in the row. Saying so with `min` removes the branch, so that the loop vectorises.
        let last = u32::try_from(last).unwrap_or(u32::MAX);
        vectorised! {
            for (score, &column) in scores.iter_mut().zip(self.columns) {
                *score += row[column.min(last) as usize];
            }
        }
    }

    /// The best score with which each state can be entered.
    pub fn best_arrivals(&self, before: &[f32], after: &mut [f32]) {
        after[0] = before[0] + self.stay[0];
        if let Some(count) = before.len().checked_sub(2) {
            after[1] = larger(before[1] + self.stay[1], before[0] + self.step[1]);
            // Slices of one known length let the compiler drop the bounds checks.
            let [stay, step, leap] = [self.stay, self.step, self.leap].map(|weights| &weights[2..][..count]);
            let [same, one_back, two_back] = [2, 1, 0].map(|first| &before[first..][..count]);
            let after = &mut after[2..][..count];
            vectorised! {
                for (state, after) in after.iter_mut().enumerate() {
                    let moving = larger(one_back[state] + step[state], two_back[state] + leap[state]);
                    *after = larger(same[state] + stay[state], moving);
                }
            }
        }
        for jump in &self.jumps {
            let target = &mut after[jump.to as usize];
            *target = larger(*target, before[jump.from as usize] + jump.weight);
        }
    }

    /// The source and score of the best arrival at `state`.
    pub fn best_arrival(&self, before: &[f32], state: usize) -> (usize, f32) {
        let mut best = (state, before[state] + self.stay[state]);
        let mut consider = |source: usize, weight: f32| {
            if before[source] + weight > best.1 {
                best = (source, before[source] + weight);
            }
        };
        if state >= 1 {
            consider(state - 1, self.step[state]);
        }
        if state >= 2 {
            consider(state - 2, self.leap[state]);
        }
        let first_jump = self.jumps.partition_point(|jump| (jump.to as usize) < state);
        for jump in self.jumps[first_jump..].iter().take_while(|jump| jump.to as usize == state) {
            consider(jump.from as usize, jump.weight);
        }
        best
    }
}
