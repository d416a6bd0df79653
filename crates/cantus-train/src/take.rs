//! A solo voice with the times of its phones.

use std::ops::Range;

use cantus::acoustic::RATE;
use cantus_lyrics::Phone;
use serde::{Deserialize, Serialize};

/// The first and last part of a long phone are its transitions, which singers do not stretch.
const LONGEST_TRANSITION: usize = samples(0.07);

/// The samples in a duration.
pub const fn samples(seconds: f32) -> usize {
    (seconds * RATE as f32) as usize
}

/// A phone, or a stretch of singing whose phones are unknown.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    /// The phone, if known.
    pub phone: Option<Phone>,
    /// Its samples.
    pub span: Range<usize>,
    /// Whether a singer could pause before it.
    pub starts_word: bool,
}

/// What a frame holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    /// No voice.
    Rest,
    /// A voice, on an unknown phone.
    Voice,
    /// One part of a phone, counted from 0.
    Part(Phone, usize),
}

/// Mono samples at the models' rate. Whatever no segment covers is a rest.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Take {
    /// The samples.
    pub samples: Vec<f32>,
    /// The segments, in order.
    pub segments: Vec<Segment>,
}

impl Take {
    /// The label of each frame, `hop` samples apart, with each phone cut into `parts(phone)`: two or three.
    pub fn labels(&self, hop: usize, parts: impl Fn(Phone) -> usize) -> Vec<Label> {
        let mut labels = vec![Label::Rest; 1 + self.samples.len() / hop];
        for Segment { phone, span, .. } in &self.segments {
            let frames =
                labels.iter_mut().enumerate().take(span.end.div_ceil(hop)).skip(span.start.div_ceil(hop));
            for (frame, label) in frames {
                *label = phone.map_or(Label::Voice, |phone| {
                    let (count, at) = (parts(phone), frame * hop);
                    let edge = (span.len() / count).min(LONGEST_TRANSITION);
                    let part = if at < span.start + edge {
                        0
                    } else if at + edge < span.end {
                        1
                    } else {
                        count - 1
                    };
                    Label::Part(phone, part)
                });
            }
        }
        labels
    }

    /// The mean square of the samples inside segments.
    pub fn active_power(&self) -> f32 {
        let spans = self.segments.iter().filter_map(|segment| self.samples.get(segment.span.clone()));
        let (energy, count) = spans.fold((0.0, 1), |(energy, count), span| {
            (energy + cantus_math::dot(span, span), count + span.len())
        });
        energy / count as f32
    }

    /// Appends `other` after a rest of `gap` samples.
    pub fn append(&mut self, gap: usize, other: Self) {
        let offset = self.samples.len() + gap;
        self.samples.resize(offset, 0.0);
        self.samples.extend(other.samples);
        let moved = |segment: Segment| Segment {
            span: segment.span.start + offset..segment.span.end + offset,
            ..segment
        };
        self.segments.extend(other.segments.into_iter().map(moved));
    }

    /// The part within `range`, padded with silence.
    pub fn cut(&self, range: Range<usize>) -> Self {
        let mut samples =
            self.samples.get(range.start..range.end.min(self.samples.len())).unwrap_or_default().to_vec();
        samples.resize(range.len(), 0.0);
        let within = |at: usize| at.clamp(range.start, range.end) - range.start;
        let segments = self.segments.iter().map(|segment| Segment {
            span: within(segment.span.start)..within(segment.span.end),
            ..*segment
        });
        Self { samples, segments: segments.filter(|segment| !segment.span.is_empty()).collect() }
    }
}
