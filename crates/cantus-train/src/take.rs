//! A solo voice with the times of its phones.

use std::ops::Range;

use cantus::acoustic::RATE;
use cantus_lyrics::Phone;
use serde::{Deserialize, Serialize};

/// The first and last part of a long phone are its transitions, which singers do not stretch. In samples.
const LONGEST_TRANSITION: usize = samples(0.07);

/// The samples in a duration, at the models' rate.
pub const fn samples(seconds: f32) -> usize {
    (seconds * RATE as f32) as usize
}

/// The mean square of a signal, or 0 if it is empty.
pub(crate) fn power(signal: &[f32]) -> f32 {
    cantus_math::dot(signal, signal) / signal.len().max(1) as f32
}

/// Multiplies a signal by `gain`.
pub(crate) fn amplify(signal: &mut [f32], gain: f32) {
    for sample in signal {
        *sample *= gain;
    }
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

impl Segment {
    /// The same segment with both ends moved.
    pub(crate) fn moved(&self, new_position: impl Fn(usize) -> usize) -> Self {
        Self { span: new_position(self.span.start)..new_position(self.span.end), ..*self }
    }

    /// The frames whose centres lie in it.
    pub(crate) fn frames(&self, hop: usize) -> Range<usize> {
        self.span.start.div_ceil(hop)..self.span.end.div_ceil(hop)
    }

    /// Which of its `parts`, two or three, a sample belongs to.
    fn part_at(&self, sample: usize, parts: usize) -> usize {
        let transition = (self.span.len() / parts).min(LONGEST_TRANSITION);
        if sample < self.span.start + transition {
            0
        } else if sample + transition < self.span.end {
            1
        } else {
            parts - 1
        }
    }
}

/// A span cut into `count` equal pieces.
pub(crate) fn divide(span: Range<usize>, count: usize) -> impl Iterator<Item = Range<usize>> {
    let edge = move |index: usize| span.start + span.len() * index / count;
    (0..count).map(move |index| edge(index)..edge(index + 1))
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
///
/// ```
/// use cantus_train::take::{Label, Segment, Take};
///
/// let sung = Segment { phone: None, span: 320..640, starts_word: true };
/// let take = Take { samples: vec![0.1; 800], segments: vec![sung] };
/// assert_eq!(take.labels(320, |_| 3), [Label::Rest, Label::Voice, Label::Rest]);
/// ```
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Take {
    /// The samples.
    pub samples: Vec<f32>,
    /// The segments, in order.
    pub segments: Vec<Segment>,
}

impl Take {
    /// The number of frames that lie `hop` samples apart, the first at sample 0.
    pub(crate) fn frame_count(&self, hop: usize) -> usize {
        1 + self.samples.len() / hop
    }

    /// The label of each frame, `hop` samples apart, with each phone cut into `parts(phone)`: two or three.
    pub fn labels(&self, hop: usize, parts: impl Fn(Phone) -> usize) -> Vec<Label> {
        let mut labels = vec![Label::Rest; self.frame_count(hop)];
        for segment in &self.segments {
            let frames = segment.frames(hop);
            for (frame, label) in labels.iter_mut().enumerate().take(frames.end).skip(frames.start) {
                *label = match segment.phone {
                    Some(phone) => Label::Part(phone, segment.part_at(frame * hop, parts(phone))),
                    None => Label::Voice,
                };
            }
        }
        labels
    }

    /// The mean square of the samples inside segments.
    pub fn active_power(&self) -> f32 {
        let mut energy = 0.0;
        // From 1, so that a take without segments has a power of 0.
        let mut count = 1;
        for segment in &self.segments {
            if let Some(sung) = self.samples.get(segment.span.clone()) {
                energy += cantus_math::dot(sung, sung);
                count += sung.len();
            }
        }
        energy / count as f32
    }

    /// The mean square of the samples within `radius` of `centre`.
    pub(crate) fn power_around(&self, centre: usize, radius: usize) -> f32 {
        let end = self.samples.len().min(centre + radius);
        power(&self.samples[centre.saturating_sub(radius)..end])
    }

    /// Appends `other` after a rest of `gap` samples.
    pub fn append(&mut self, gap: usize, other: Self) {
        let offset = self.samples.len() + gap;
        self.samples.resize(offset, 0.0);
        self.samples.extend(other.samples);
        self.segments.extend(other.segments.iter().map(|segment| segment.moved(|sample| sample + offset)));
    }

    /// The part within `range`, padded with silence.
    pub fn cut(&self, range: Range<usize>) -> Self {
        let mut samples: Vec<f32> = self.samples.iter().copied().take(range.end).skip(range.start).collect();
        samples.resize(range.len(), 0.0);
        let within = |sample: usize| sample.clamp(range.start, range.end) - range.start;
        let segments = self.segments.iter().map(|segment| segment.moved(within));
        Self { samples, segments: segments.filter(|segment| !segment.span.is_empty()).collect() }
    }
}
