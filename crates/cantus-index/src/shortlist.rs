//! The first pass of a search: picks the songs whose phone trigrams are most like the query's.
//!
//! A song's score is that of its best run of words, the maximum subarray of its trigrams' weights (Kadane's
//! algorithm). A quick pass word by word gives an upper bound for each song, and only songs that can still make the
//! list are read phone by phone. That needs no inverted lists, and keeps the index small.

use std::hint::select_unpredictable;
use std::ops::Range;

use cantus_lyrics::Phone;
use cantus_math::parallel::map_stream;

use crate::Error;
use crate::content::{Content, Song};

const PHONES: usize = Phone::COUNT;
/// The number of trigrams of phones.
pub const TRIGRAMS: usize = PHONES * PHONES * PHONES;
/// A trigram is rewarded once in this many phones, or "la la la" would match everything with a "la".
const REPEAT_DISTANCE: u32 = 120;
const SONGS_PER_BATCH: usize = 2048;

/// The index of a trigram, from the indices of its phones.
pub fn trigram([a, b, c]: [usize; 3]) -> usize {
    (a * PHONES + b) * PHONES + c
}

/// A song's index, and its best run of words.
pub struct Candidate {
    pub song: usize,
    pub words: Range<usize>,
    score: f32,
}

/// All that the bound needs of a word, for one query.
struct WordSummary {
    /// The weight of the trigrams within it.
    inner_weight: f32,
    /// Its first two and last two phones. A word of one phone has that in all four places.
    edge_phones: [u8; 4],
    /// The number of its phones, counted up to 2.
    length: u8,
}

impl WordSummary {
    fn new(phones: &[u8], weights: &[f32]) -> Self {
        let inner_weight = phones.array_windows().map(|three| weights[trigram(three.map(usize::from))]).sum();
        let edge_phones = match *phones {
            [] => [0; 4],
            [only] => [only; 4],
            [first, .., last] => [first, phones[1], phones[phones.len() - 2], last],
        };
        Self { inner_weight, edge_phones, length: phones.len().min(2) as u8 }
    }
}

/// The score of a song's best run if repeated trigrams all counted, which is never below the true one.
fn upper_bound(song: &Song, summaries: &[WordSummary], weights: &[f32]) -> f32 {
    let mut best = 0.0_f32;
    let mut run = 0.0_f32;
    let mut history = [0; 2];
    for &id in &song.words {
        let word = &summaries[id as usize];
        if word.length == 0 {
            continue;
        }
        let [older, newer] = history;
        let [first, second, last_but_one, last] = word.edge_phones.map(usize::from);
        let is_long = word.length > 1;
        let across_boundary = weights[trigram([older, newer, first])]
            + f32::from(is_long) * weights[trigram([newer, first, second])];
        run += word.inner_weight + across_boundary;
        // These compile to one instruction each, which `f32::max` does not because of NaN.
        run = if run > 0.0 { run } else { 0.0 };
        best = if run > best { run } else { best };
        history = [select_unpredictable(is_long, last_but_one, newer), last];
    }
    best
}

/// A trigram's weight, and the clock when it last occurred.
struct Slot {
    weight: f32,
    last_seen: u32,
}

/// Scores songs phone by phone.
struct ExactScorer<'a> {
    content: &'a Content,
    slots: Vec<Slot>,
    /// Counts phones. It leaps between songs, which spares clearing the slots.
    clock: u32,
}

impl<'a> ExactScorer<'a> {
    fn new(content: &'a Content, weights: &[f32]) -> Self {
        let slots = weights.iter().map(|&weight| Slot { weight, last_seen: 0 }).collect();
        Self { content, slots, clock: 0 }
    }

    fn best_run(&mut self, song: usize) -> Candidate {
        let mut best = Candidate { song, words: 0..1, score: 0.0 };
        let mut run = 0.0_f32;
        let mut start = 0;
        let mut history = [0; 2];
        let mut clock = self.clock.wrapping_add(REPEAT_DISTANCE);
        for (position, &id) in self.content.songs[song].words.iter().enumerate() {
            for &phone in &self.content.entry(id).phones {
                let phone = usize::from(phone);
                let slot = &mut self.slots[trigram([history[0], history[1], phone])];
                let is_new = clock.wrapping_sub(slot.last_seen) >= REPEAT_DISTANCE;
                run += select_unpredictable(is_new | (slot.weight < 0.0), slot.weight, 0.0);
                slot.last_seen = clock;
                history = [history[1], phone];
                clock = clock.wrapping_add(1);
            }
            start = select_unpredictable(run > 0.0, start, position + 1);
            run = select_unpredictable(run > 0.0, run, 0.0);
            if run > best.score {
                best = Candidate { song, words: start..position + 1, score: run };
            }
        }
        self.clock = clock;
        best
    }
}

fn upper_bounds(content: &Content, weights: &[f32]) -> Result<Vec<f32>, Error> {
    let summaries: Vec<WordSummary> =
        content.vocabulary.iter().map(|entry| WordSummary::new(&entry.phones, weights)).collect();
    let batches = content.songs.chunks(SONGS_PER_BATCH).map(Ok::<_, Error>);
    let bounds: Vec<Vec<f32>> = map_stream(batches, |songs| {
        Ok(songs.iter().map(|song| upper_bound(song, &summaries, weights)).collect())
    })?;
    Ok(bounds.concat())
}

/// The `count` songs whose runs have the highest sums of `weights`, which has one for each trigram.
pub fn shortlist(content: &Content, weights: &[f32], count: usize) -> Result<Vec<Candidate>, Error> {
    let bounds = upper_bounds(content, weights)?;
    let mut by_bound: Vec<usize> = (0..bounds.len()).collect();
    by_bound.sort_by(|&a, &b| bounds[b].total_cmp(&bounds[a]));
    let mut scorer = ExactScorer::new(content, weights);
    let mut candidates = Vec::<Candidate>::new();
    for batch in by_bound.chunks(SONGS_PER_BATCH) {
        let highest_bound = bounds[batch[0]];
        if candidates.len() == count && candidates.last().is_none_or(|last| last.score >= highest_bound) {
            break;
        }
        candidates.extend(batch.iter().map(|&song| scorer.best_run(song)));
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.song.cmp(&b.song)));
        candidates.truncate(count);
    }
    Ok(candidates)
}

#[cfg(test)]
mod tests {
    use cantus_lyrics::Language;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::content::Entry;

    fn random_content(rng: &mut Xoshiro256PlusPlus) -> Content {
        let mut content = Content::default();
        for id in 0..12 {
            let phones = (0..id % 6).map(|_| rng.random_range(0..PHONES as u8)).collect();
            content.vocabulary.push(Entry { text: String::new(), language: Language::English, phones });
        }
        for song in 0..2 * SONGS_PER_BATCH + 5 {
            let words = (0..1 + song % 17).map(|_| rng.random_range(0..12)).collect();
            content.songs.push(Song { name: String::new(), words, line_lengths: Vec::new(), file: None });
        }
        content
    }

    #[test]
    fn the_bounds_lose_no_song_that_reading_all_would_list() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let content = random_content(&mut rng);
        for _ in 0..5 {
            // Eighths add up without rounding.
            let weights: Vec<f32> = (0..TRIGRAMS).map(|_| rng.random_range(-8..12) as f32 / 8.0).collect();
            let mut scorer = ExactScorer::new(&content, &weights);
            let mut expected: Vec<f32> =
                (0..content.songs.len()).map(|song| scorer.best_run(song).score).collect();
            expected.sort_by(|a, b| b.total_cmp(a));
            for count in [20, 2000] {
                let candidates = shortlist(&content, &weights, count).unwrap();
                let found: Vec<f32> = candidates.iter().map(|candidate| candidate.score).collect();
                assert_eq!(found, expected[..count]);
            }
        }
    }
}
