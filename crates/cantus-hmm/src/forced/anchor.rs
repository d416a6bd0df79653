//! Times that are known or expected before the search.
//!
//! States lie in the script's order, so "a word begins at frame `t`" means that the path is below the word's first
//! state before `t`, and not below it from `t` on. An anchor is therefore two gates, each of which makes the states
//! on one side of the word's edge pay in some frames. The arcs of the graph stay as they are.

use std::ops::{Range, RangeInclusive};

use super::graph::Graph;
use crate::Error;
use crate::error::{check_index, check_setting};

/// One end of a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edge {
    /// The word's first frame.
    Start,
    /// The frame after its last.
    End,
}

/// Draws an edge of a word to some frames, or fixes it there.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Anchor {
    /// The word's number in the script.
    pub word: usize,
    /// Which of its ends.
    pub edge: Edge,
    /// Where the edge costs nothing.
    pub frames: RangeInclusive<usize>,
    /// The natural-log cost of each frame by which the edge misses them.
    pub pull: f32,
    /// The cost grows over this many frames and no further, so that clear audio can overrule a wrong anchor.
    pub reach: usize,
}

impl Anchor {
    /// An edge that must lie at `frame`.
    pub fn fixed(word: usize, edge: Edge, frame: usize) -> Self {
        Self { word, edge, frames: frame..=frame, pull: f32::INFINITY, reach: 1 }
    }

    /// An edge that should lie within `frames`.
    pub fn soft(word: usize, edge: Edge, frames: RangeInclusive<usize>, pull: f32, reach: usize) -> Self {
        Self { word, edge, frames, pull, reach }
    }

    /// Whether no score can move the edge.
    pub fn is_fixed(&self) -> bool {
        self.pull == f32::INFINITY
    }
}

/// A cost for some states in some frames.
#[derive(Debug, Clone)]
pub(super) struct Gate {
    frames: Range<usize>,
    states: Range<usize>,
    cost: f32,
}

impl Gate {
    /// The gates of `anchors`, for scores whose first row is the recording's frame `first_frame`.
    pub fn of(anchors: &[Anchor], graph: &Graph, first_frame: usize) -> Result<Vec<Self>, Error> {
        let local = |frame: usize| frame.saturating_sub(first_frame);
        let mut gates = Vec::new();
        for anchor in anchors {
            check_index("word", anchor.word, graph.word_states.len())?;
            check_setting(anchor.pull >= 0.0, "an anchor's pull", "at least 0")?;
            let state = match anchor.edge {
                Edge::Start => graph.word_states[anchor.word].start,
                Edge::End => graph.word_states[anchor.word].end,
            };
            let earliest = *anchor.frames.start();
            let latest = *anchor.frames.end();
            let too_early = local(earliest.saturating_sub(anchor.reach))..local(earliest);
            let too_late = local(latest)..local(latest.saturating_add(anchor.reach));
            gates.push(Self { frames: too_early, states: state..graph.states(), cost: anchor.pull });
            gates.push(Self { frames: too_late, states: 0..state, cost: anchor.pull });
        }
        Ok(gates)
    }

    /// The gates that act in some of `frames`, with the states of a window numbered from 0.
    pub fn within(gates: &[Self], frames: &Range<usize>, window: &Range<usize>) -> Vec<Self> {
        let local = |state: usize| state.clamp(window.start, window.end) - window.start;
        let acting =
            gates.iter().filter(|gate| gate.frames.start < frames.end && frames.start < gate.frames.end);
        acting
            .map(|gate| Self { states: local(gate.states.start)..local(gate.states.end), ..gate.clone() })
            .collect()
    }

    /// Lowers the log scores of a frame's states.
    pub fn lower(&self, frame: usize, scores: &mut [f32]) {
        if self.frames.contains(&frame) {
            for score in &mut scores[self.states.clone()] {
                *score -= self.cost;
            }
        }
    }

    /// Does the same to probabilities.
    pub fn damp(&self, frame: usize, probabilities: &mut [f64]) {
        if self.frames.contains(&frame) {
            let factor = f64::from(-self.cost).exp();
            for probability in &mut probabilities[self.states.clone()] {
                *probability *= factor;
            }
        }
    }
}
