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
///
/// ```
/// use cantus::detect::{Segment, Segments};
///
/// let segments = Segments(vec![Segment { start: 1.0, end: 2.5, vocal: true }]);
/// assert_eq!(segments.to_labels(), "1.000\t2.500\tvocal\n");
/// assert_eq!(segments.sampled(0.0, 1.0, 4), [false, true, true, false]);
/// ```
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Segments(pub Vec<Segment>);

impl Segments {
    /// Audacity's labels.
    pub fn to_labels(&self) -> String {
        let row = |segment: &Segment| {
            let label = if segment.vocal { "vocal" } else { "instrumental" };
            format!("{:.3}\t{:.3}\t{label}\n", segment.start, segment.end)
        };
        self.0.iter().map(row).collect()
    }

    /// Whether somebody sings at each of `count` times, from `first` in steps of `step` seconds. Time that no segment
    /// covers is instrumental.
    pub fn sampled(&self, first: f64, step: f64, count: usize) -> Vec<bool> {
        let index = |seconds: f64| (((seconds - first) / step).ceil() as usize).min(count);
        // Counting starts and ends keeps the time linear, however the segments overlap.
        let mut changes = vec![0_isize; count + 1];
        for segment in self.0.iter().filter(|segment| segment.vocal) {
            changes[index(segment.start)] += 1;
            changes[index(segment.end)] -= 1;
        }
        let mut open_segments = 0;
        let mut is_sung = Vec::with_capacity(count);
        for change in &changes[..count] {
            open_segments += change;
            is_sung.push(open_segments > 0);
        }
        is_sung
    }

    /// Continues the segments up to `end`, if that is later than they reach.
    fn extend_to(&mut self, end: f64, vocal: bool) {
        let start = self.0.last().map_or(0.0, |last| last.end);
        if end > start {
            self.0.push(Segment { start, end, vocal });
        }
    }
}

/// The times of a recording's frames.
pub(super) struct Grid {
    frame_seconds: f64,
    /// Where frame 0 begins, in frames.
    origin: f64,
    duration: f64,
}

impl Grid {
    /// Frame `i` begins at `i * frame_seconds`.
    pub fn starting(frame_seconds: f64, duration: f64) -> Self {
        Self { frame_seconds, origin: 0.0, duration }
    }

    /// Frame `i` is centred on `i * frame_seconds`.
    pub fn centred(frame_seconds: f64, duration: f64) -> Self {
        Self { frame_seconds, origin: -0.5, duration }
    }

    /// Covers the recording from end to end, given its runs of sung frames in order.
    pub fn segments(&self, sung: &[Range<usize>]) -> Segments {
        let mut segments = Segments::default();
        for run in sung {
            segments.extend_to(self.start_of(run.start), false);
            let end = self.start_of(run.end);
            // The last frame may stop up to half a frame short of the end.
            let reaches_end = end + 0.51 * self.frame_seconds >= self.duration;
            segments.extend_to(if reaches_end { self.duration } else { end }, true);
        }
        segments.extend_to(self.duration, false);
        segments
    }

    fn start_of(&self, frame: usize) -> f64 {
        ((frame as f64 + self.origin) * self.frame_seconds).min(self.duration)
    }
}
