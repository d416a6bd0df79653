//! Note segmentation: each voiced run is fitted with a piecewise constant pitch, by dynamic programming.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::melody::Melody;
use crate::spectrogram::Spectrogram;

/// The frames (80 ms) of the shortest note. Shorter runs are glides and scraps.
const MIN_FRAMES: usize = 4;
/// The frames (10 s) of the longest note. A longer one is cut, which keeps the search linear in time.
const MAX_FRAMES: usize = 500;
/// What a further note costs, in squared semitones summed over frames. Half a cycle of vibrato costs less.
const NOTE_PENALTY: f32 = 5.0;
const HIGHEST_KEY: u8 = 127;

/// A sung note.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// When it begins, in seconds.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    /// The MIDI note number: 60 is middle C.
    pub key: u8,
}

/// The best way to cut the frames up to some end.
struct Segmentation {
    cost: f32,
    last_start: usize,
}

/// The parts that give the least squared error around each one's mean, plus a penalty for each part.
fn steady_parts(midi: &[f32]) -> Vec<Range<usize>> {
    let mut best = vec![Segmentation { cost: 0.0, last_start: 0 }];
    for end in 1..=midi.len() {
        let mut choice = Segmentation { cost: f32::INFINITY, last_start: 0 };
        let mut sum = 0.0;
        let mut squares = 0.0;
        for start in (end.saturating_sub(MAX_FRAMES)..end).rev() {
            // Small offsets lose less to rounding than note numbers would.
            let offset = midi[start] - midi[end - 1];
            sum += offset;
            squares += offset * offset;
            let length = end - start;
            let cost = best[start].cost + NOTE_PENALTY + squares - sum * sum / length as f32;
            if length >= MIN_FRAMES && cost < choice.cost {
                choice = Segmentation { cost, last_start: start };
            }
        }
        best.push(choice);
    }

    let mut parts = Vec::new();
    let mut end = midi.len();
    while end >= MIN_FRAMES {
        let start = best[end].last_start;
        parts.push(start..end);
        end = start;
    }
    parts.reverse();
    parts
}

impl Melody {
    /// The notes, in order. Each lasts at least 80 ms, and has the median pitch of its frames.
    ///
    /// ```
    /// use cantus_separate::{Melody, Note, Pitch};
    ///
    /// let half_second = |hertz| [Pitch { hertz, voiced: true }; 25];
    /// let melody = Melody { pitches: [half_second(440.0), half_second(494.0)].concat() };
    /// assert_eq!(melody.notes()[1], Note { start: 0.5, end: 1.0, key: 71 });
    /// ```
    pub fn notes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        let mut run_start = 0;
        for run in self.pitches.chunk_by(|a, b| a.voiced == b.voiced) {
            if run[0].voiced {
                let midi: Vec<f32> = run.iter().map(|pitch| pitch.midi()).collect();
                for part in steady_parts(&midi) {
                    notes.extend(self.note(run_start + part.start..run_start + part.end));
                }
            }
            run_start += run.len();
        }
        notes
    }

    fn note(&self, frames: Range<usize>) -> Option<Note> {
        let start = frames.start as f64 * Spectrogram::FRAME_SECONDS;
        let end = frames.end as f64 * Spectrogram::FRAME_SECONDS;
        let key = (self.median_midi(start..end)?.round() as u8).min(HIGHEST_KEY);
        Some(Note { start, end, key })
    }
}
