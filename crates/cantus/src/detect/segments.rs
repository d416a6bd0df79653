//! Stretches of singing, and Audacity's label files.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A stretch of a recording, in seconds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    /// When it begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    /// Whether somebody sings.
    pub vocal: bool,
}

/// Where a recording has singing.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Segments(pub Vec<Segment>);

impl Segments {
    /// Covers a recording from end to end, given its sung stretches in order.
    pub(crate) fn covering(sung: impl Iterator<Item = Range<f64>>, duration: f64) -> Self {
        let edges: Vec<f64> =
            [0.0].into_iter().chain(sung.flat_map(|run| [run.start, run.end])).chain([duration]).collect();
        let segment = |(index, edges): (usize, &[f64; 2])| {
            let [start, end] = edges.map(|edge| edge.clamp(0.0, duration));
            (end > start).then_some(Segment { start, end, vocal: index % 2 == 1 })
        };
        Self(edges.array_windows().enumerate().filter_map(segment).collect())
    }

    /// Audacity's labels.
    pub fn to_labels(&self) -> String {
        let row = |s: &Segment| {
            format!("{:.3}\t{:.3}\t{}\n", s.start, s.end, if s.vocal { "vocal" } else { "instrumental" })
        };
        self.0.iter().map(row).collect()
    }

    /// Whether somebody sings at each of `count` times, from `first` in steps of `step` seconds. Time that no segment
    /// covers is instrumental.
    pub fn sampled(&self, first: f64, step: f64, count: usize) -> Vec<bool> {
        let frame = |seconds: f64| (((seconds - first) / step).ceil() as usize).min(count);
        let mut marks = vec![0_isize; count + 1];
        for segment in self.0.iter().filter(|segment| segment.vocal) {
            marks[frame(segment.start)] += 1;
            marks[frame(segment.end)] -= 1;
        }
        let mut depth = 0;
        marks[..count]
            .iter()
            .map(|mark| {
                depth += mark;
                depth > 0
            })
            .collect()
    }
}
