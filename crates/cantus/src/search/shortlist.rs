//! Picks the songs whose phone trigrams are most like the query's. It reads every song once, at a few nanoseconds a
//! phone, which needs no inverted lists and keeps the index small.

use std::ops::Range;

use cantus_lyrics::Phone;

use super::Index;
use super::index::Song;
use crate::{Error, parallel};

const PHONES: usize = Phone::COUNT;
pub const TRIGRAMS: usize = PHONES * PHONES * PHONES;
/// A trigram counts once in this many phones, or "la la la" would match everything with a "la".
const REPEAT: u32 = 120;
const SONGS_PER_TASK: usize = 2048;

pub fn trigram([a, b, c]: [usize; 3]) -> usize {
    (a * PHONES + b) * PHONES + c
}

/// A song's place in the index, and its best run of words.
pub struct Lead {
    pub song: usize,
    pub words: Range<usize>,
    score: f32,
}

impl Index {
    /// The `count` songs with the runs of highest summed `weights`, one for each trigram.
    pub(super) fn shortlist(&self, weights: &[f32], count: usize) -> Result<Vec<Lead>, Error> {
        let scan = |(task, songs): (usize, &[Song])| {
            let (mut table, mut clock): (Vec<(f32, u32)>, _) =
                (weights.iter().map(|&weight| (weight, 0)).collect(), REPEAT);
            let lead = |(song, Song { words, .. }): (usize, &Song)| {
                let (mut best, mut score, mut start) = (Lead { song, words: 0..1, score: 0.0 }, 0.0_f32, 0);
                let [mut a, mut b] = [0; 2];
                clock = clock.wrapping_add(REPEAT);
                for (place, &word) in words.iter().enumerate() {
                    for &phone in &self.content.spelled[word as usize].phones {
                        let (weight, seen) = &mut table[trigram([a, b, phone.into()])];
                        let is_new = clock.wrapping_sub(std::mem::replace(seen, clock)) >= REPEAT;
                        score += std::hint::select_unpredictable(is_new | (*weight < 0.0), *weight, 0.0);
                        (a, b, clock) = (b, phone.into(), clock.wrapping_add(1));
                    }
                    (score, start) =
                        std::hint::select_unpredictable(score > 0.0, (score, start), (0.0, place + 1));
                    if score > best.score {
                        best = Lead { song, words: start..place + 1, score };
                    }
                }
                best
            };
            Ok::<Vec<_>, Error>((task * SONGS_PER_TASK..).zip(songs).map(lead).collect())
        };
        let tasks = self.content.songs.chunks(SONGS_PER_TASK).enumerate().map(Ok);
        let mut leads: Vec<Lead> = parallel::map_stream(tasks, scan)?.into_iter().flatten().collect();
        leads.sort_by(|a, b| b.score.total_cmp(&a.score));
        leads.truncate(count);
        Ok(leads)
    }
}
