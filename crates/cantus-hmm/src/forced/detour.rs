//! Lets a path leave the written order: from any gap between lines to any other.
//!
//! The cost is the sum of one for leaving and one for entering, so all detours pass through one point, and a frame
//! costs as many operations as there are lines, not their square.

use std::ops::Range;

use super::graph::Graph;
use crate::Error;
use crate::error::{check_setting, check_size};
use crate::unit::IMPOSSIBLE;

/// The freedom to repeat, reorder and pass over any number of lines.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Detours {
    /// For the gap before each line, and the one after the last: the natural-log cost of leaving the written order
    /// there, and also of rejoining it there.
    pub costs: Vec<f32>,
    /// Whether a detour may lead back. If not, it can only pass over lines.
    pub may_return: bool,
}

impl Detours {
    /// Detours with a cost for each gap.
    pub fn new(costs: Vec<f32>, may_return: bool) -> Self {
        Self { costs, may_return }
    }

    pub(super) fn check(&self, graph: &Graph) -> Result<(), Error> {
        check_size("costs of detours", graph.gap_states.len(), self.costs.len())?;
        check_setting(self.costs.iter().all(|&cost| cost >= 0.0), "the cost of a detour", "at least 0")
    }
}

/// A gap between lines, with states numbered within a window.
struct Junction {
    entry: usize,
    exit: usize,
    cost: f32,
}

/// The detours that begin and end within a window of states.
#[derive(Default)]
pub(super) struct Junctions {
    junctions: Vec<Junction>,
    may_return: bool,
}

impl Junctions {
    pub fn within(detours: &Detours, graph: &Graph, window: &Range<usize>) -> Self {
        let first = graph.gap_states.partition_point(|gap| gap.start < window.start);
        let gaps = graph.gap_states[first..].iter().zip(&detours.costs[first..]);
        let junction = |(gap, &cost): (&Range<usize>, &f32)| Junction {
            entry: gap.start - window.start,
            exit: gap.end - 1 - window.start,
            cost,
        };
        let junctions = gaps.take_while(|(gap, _)| gap.end <= window.end).map(junction).collect();
        Self { junctions, may_return: detours.may_return }
    }

    /// Raises the scores in `after` that a detour from `before` beats.
    pub fn add_arrivals(&self, before: &[f32], after: &mut [f32]) {
        let mut best = IMPOSSIBLE;
        if self.may_return {
            best = best_departure(&self.junctions, before).map_or(IMPOSSIBLE, |(_, score)| score);
        }
        for junction in &self.junctions {
            after[junction.entry] = after[junction.entry].max(best - junction.cost);
            best = best.max(before[junction.exit] - junction.cost);
        }
    }

    /// The source and score of the best detour into `state`, if any leads there.
    pub fn best_arrival(&self, before: &[f32], state: usize) -> Option<(usize, f32)> {
        let target = self.junctions.binary_search_by_key(&state, |junction| junction.entry).ok()?;
        let sources = if self.may_return { &self.junctions } else { &self.junctions[..target] };
        let (source, score) = best_departure(sources, before)?;
        Some((source, score - self.junctions[target].cost))
    }
}

/// The state from which a detour starts best, and its score.
fn best_departure(junctions: &[Junction], before: &[f32]) -> Option<(usize, f32)> {
    let departures = junctions.iter().map(|junction| (junction.exit, before[junction.exit] - junction.cost));
    departures.reduce(|best, next| if next.1 > best.1 { next } else { best })
}
