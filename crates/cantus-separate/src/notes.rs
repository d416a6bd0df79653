//! Cuts a melody into notes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Melody, Spectrogram};

/// Shorter runs are glides and scraps.
const LEAST_FRAMES: usize = 4;
/// What a new note costs, against a frame's squared distance in semitones from its note. Vibrato costs less.
const NEW_NOTE: f32 = 5.0;
/// A longer note may be cut in two.
const MOST_FRAMES: usize = 500;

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

/// The cuts that give the least squared error around each part's mean, plus a cost for each part.
fn steady_parts(midi: &[f32]) -> Vec<Range<usize>> {
    // For each length: the least cost, and where its last part starts.
    let mut best = vec![(0.0_f32, 0)];
    for end in 1..=midi.len() {
        let (mut sum, mut squares, mut choice) = (0.0, 0.0, (f32::INFINITY, 0));
        for start in (end.saturating_sub(MOST_FRAMES)..end).rev() {
            let offset = midi[start] - midi[end - 1];
            (sum, squares) = (sum + offset, squares + offset * offset);
            let cost = best[start].0 + NEW_NOTE + squares - sum * sum / (end - start) as f32;
            if end - start >= LEAST_FRAMES && cost < choice.0 {
                choice = (cost, start);
            }
        }
        best.push(choice);
    }
    let ends = std::iter::successors(Some(midi.len()), |&end| Some(best[end].1))
        .take_while(|&end| end >= LEAST_FRAMES);
    let mut parts: Vec<_> = ends.map(|end| best[end].1..end).collect();
    parts.reverse();
    parts
}

impl Melody {
    /// The notes, in order.
    pub fn notes(&self) -> Vec<Note> {
        let (mut notes, mut first) = (Vec::new(), 0);
        for run in self.pitches.chunk_by(|a, b| a.voiced == b.voiced) {
            let midi: Vec<f32> = run.iter().filter(|pitch| pitch.voiced).map(|pitch| pitch.midi()).collect();
            for part in steady_parts(&midi) {
                let [start, end] =
                    [part.start, part.end].map(|frame| (first + frame) as f64 * Spectrogram::FRAME_SECONDS);
                notes.extend(self.median_midi(start..end).map(|key| Note {
                    start,
                    end,
                    key: (key.round() as u8).min(127),
                }));
            }
            first += run.len();
        }
        notes
    }

    /// The notes as a standard MIDI file of one track, at 120 beats a minute and 1000 ticks a second.
    pub fn to_midi(&self) -> Vec<u8> {
        let (mut track, mut clock) = (vec![0, 0xff, 0x51, 3, 0x07, 0xa1, 0x20], 0);
        let events = self
            .notes()
            .into_iter()
            .flat_map(|note| [(note.start, [0x90, note.key, 90]), (note.end, [0x80, note.key, 0])]);
        for (seconds, event) in events {
            let ticks = (seconds * 1000.0).round() as u32;
            let wait = ticks - std::mem::replace(&mut clock, ticks);
            let high_groups = [21, 14, 7]
                .into_iter()
                .filter(|shift| wait >> shift > 0)
                .map(|shift| (wait >> shift) as u8 | 0x80);
            track.extend(high_groups.chain([wait as u8 & 0x7f]).chain(event));
        }
        track.extend([0, 0xff, 0x2f, 0]);
        [&b"MThd\0\0\0\x06\0\0\0\x01\x01\xf4MTrk"[..], &(track.len() as u32).to_be_bytes(), &track].concat()
    }
}
