//! The part of a graph that a stretch of frames is searched over.

use std::ops::Range;

use cantus_math::{Real, log_add, vectorised};

use super::graph::Jump;
use crate::Graph;

/// Scores for a range of states; all others are minus infinity.
#[derive(Debug, Clone)]
pub struct Scores {
    pub first: usize,
    pub values: Vec<f32>,
}

impl Scores {
    pub fn states(&self) -> Range<usize> {
        self.first..self.first + self.values.len()
    }

    pub fn get(&self, state: usize) -> f32 {
        self.values.get(state.wrapping_sub(self.first)).copied().unwrap_or(f32::NEG_INFINITY)
    }

    pub fn over(&self, states: Range<usize>) -> Vec<f32> {
        states.map(|state| self.get(state)).collect()
    }

    /// Subtracts the best score and returns it, so that `f32` keeps its precision over hours of frames.
    pub fn lower_to_zero(&mut self) -> f32 {
        let peak = cantus_math::max(&self.values);
        if peak.is_finite() {
            vectorised!(self.values.iter_mut().for_each(|value| *value -= peak));
        }
        peak
    }
}

/// A range of states, numbered from 0, with the arcs among them.
pub struct Window<'a> {
    pub states: Range<usize>,
    columns: &'a [u32],
    pub stay: &'a [f32],
    step: &'a [f32],
    leap: &'a [f32],
    jumps: Vec<Jump>,
}

impl<'a> Window<'a> {
    pub fn new(graph: &'a Graph, states: Range<usize>) -> Self {
        let [low, high] = [states.start, states.end]
            .map(|bound| graph.jumps.partition_point(|jump| (jump.to as usize) < bound));
        let first = states.start as u32;
        let inside = graph.jumps[low..high].iter().filter(|jump| states.contains(&(jump.from as usize)));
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

    pub fn add_frame(&self, scores: &mut [f32], row: &[f32]) {
        scores.iter_mut().zip(self.columns).for_each(|(score, &column)| *score += row[column as usize]);
    }

    /// The best score with which each state can be entered.
    pub fn best_arrivals(&self, before: &[f32], after: &mut [f32]) {
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        after[0] = before[0] + self.stay[0];
        if before.len() > 1 {
            after[1] = larger(before[1] + self.stay[1], before[0] + self.step[1]);
            let staying = before[2..].iter().zip(&self.stay[2..]);
            let moving = before[1..].iter().zip(&self.step[2..]).zip(before.iter().zip(&self.leap[2..]));
            vectorised! {
                for (out, ((same, stay), ((near, step), (far, leap)))) in after[2..].iter_mut().zip(staying.zip(moving)) {
                    *out = larger(same + stay, larger(near + step, far + leap));
                }
            }
        }
        for jump in &self.jumps {
            let target = &mut after[jump.to as usize];
            *target = larger(*target, before[jump.from as usize] + jump.weight);
        }
    }

    /// The state from which the best arrival at `state` came.
    pub fn best_source(&self, before: &[f32], state: usize) -> usize {
        let first_jump = self.jumps.partition_point(|jump| (jump.to as usize) < state);
        let jumps = self.jumps[first_jump..].iter().take_while(|jump| jump.to as usize == state);
        let arcs = [(state, self.stay[state])]
            .into_iter()
            .chain(state.checked_sub(1).map(|left| (left, self.step[state])));
        let arcs = arcs.chain(state.checked_sub(2).map(|left| (left, self.leap[state])));
        let arcs = arcs.chain(jumps.map(|jump| (jump.from as usize, jump.weight)));
        let scored = arcs.map(|(from, weight)| (from, before[from] + weight));
        scored.fold((state, f32::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best }).0
    }

    /// The log of the summed weights of all arcs into each state, or out of it if `backwards`.
    pub fn sum_arcs(&self, known: &[f32], backwards: bool, scratch: &mut Vec<f32>) -> Vec<f32> {
        let mut sums: Vec<f32> = known.iter().zip(self.stay).map(|(score, stay)| score + stay).collect();
        for (distance, weights) in
            [(1, self.step), (2, self.leap)].into_iter().filter(|(distance, _)| *distance < known.len())
        {
            let (targets, sources) = if backwards {
                (&mut sums[..known.len() - distance], &known[distance..])
            } else {
                (&mut sums[distance..], known)
            };
            log_add_arcs(targets, sources, &weights[distance..], scratch);
        }
        for jump in &self.jumps {
            let (source, target) = if backwards { (jump.to, jump.from) } else { (jump.from, jump.to) };
            sums[target as usize] = log_add(sums[target as usize], known[source as usize] + jump.weight);
        }
        sums
    }
}

/// Sets each sum to `ln(exp(sum) + exp(source + weight))`.
fn log_add_arcs(sums: &mut [f32], sources: &[f32], weights: &[f32], ratios: &mut Vec<f32>) {
    ratios.resize(sums.len(), 0.0);
    vectorised! {
        for ((sum, ratio), (source, weight)) in sums.iter_mut().zip(&mut *ratios).zip(sources.iter().zip(weights)) {
            let arriving = source + weight;
            let difference = -(arriving - *sum).abs();
            // Also catches the NaN between two minus infinities.
            *ratio = if difference > -30.0 { difference } else { -30.0 };
            *sum = if arriving > *sum { arriving } else { *sum };
        }
        f32::exp_in_place(ratios);
        ratios.iter_mut().for_each(|ratio| *ratio += 1.0);
        f32::ln_in_place(ratios);
    }
    cantus_math::add_scaled(sums, 1.0, ratios);
}
