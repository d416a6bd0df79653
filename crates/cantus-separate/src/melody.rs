//! A pitch for each frame.

use std::ops::Range;

use cantus_features::Pitch;
use serde::{Deserialize, Serialize};

use crate::spectrogram::Spectrogram;

/// The sung pitch in each frame of a [`Spectrogram`]. [`Melody::track`] finds it in a mixture, and
/// [`Melody::track_solo`] in the sound of one voice or instrument.
///
/// ```
/// use cantus_separate::{Melody, Pitch};
///
/// let melody = Melody { pitches: vec![Pitch { hertz: 440.0, voiced: true }; 50] };
/// assert_eq!(melody.median_midi(0.2..0.4), Some(69.0));
/// ```
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Melody {
    /// Pitch `i` is at `i * Spectrogram::FRAME_SECONDS`.
    pub pitches: Vec<Pitch>,
}

impl Melody {
    /// The median MIDI pitch of the voiced frames between two times in seconds, if there are any. At least one
    /// frame is looked at.
    pub fn median_midi(&self, seconds: Range<f64>) -> Option<f32> {
        let frame_at = |time: f64| (time / Spectrogram::FRAME_SECONDS).round() as usize;
        let first = frame_at(seconds.start);
        let end = frame_at(seconds.end).max(first.saturating_add(1));
        let frames = self.pitches.iter().take(end).skip(first);
        let mut notes: Vec<f32> = frames.filter(|pitch| pitch.voiced).map(|pitch| pitch.midi()).collect();
        notes.sort_by(f32::total_cmp);
        notes.get(notes.len() / 2).copied()
    }
}
