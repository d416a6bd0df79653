//! Where a song is sung, by its words' reference times.

use cantus::detect::{Segment, Segments};

use crate::songs::Song;

/// A shorter gap between two words, in seconds, counts as sung.
const CLOSED_GAP: f64 = 0.5;

impl Song {
    /// Its sung stretches.
    pub fn voice_activity(&self) -> Segments {
        let next_starts = self.words.iter().skip(1).map(|next| next.start).chain([f64::MAX]);
        let sung = self.words.iter().zip(next_starts).map(|(word, next_start)| {
            let end = if next_start - word.end < CLOSED_GAP { word.end.max(next_start) } else { word.end };
            Segment { start: word.start, end, vocal: true }
        });
        Segments(sung.collect())
    }
}
