//! Picks the songs whose phone trigrams are most like the query's. A quick pass over all words bounds each song's
//! score, and only songs that can still make the list are read phone by phone. That needs no inverted lists, and
//! keeps the index small.

use std::hint::select_unpredictable;
use std::ops::Range;

use cantus_lyrics::Phone;

use super::Index;
use super::index::Song;
use crate::{Error, parallel};

const PHONES: usize = Phone::COUNT;
/// The number of different trigrams of phones.
pub const TRIGRAMS: usize = PHONES * PHONES * PHONES;
/// A trigram counts once in this many phones, or "la la la" would match everything with a "la".
const REPEAT: u32 = 120;
const SONGS_PER_TASK: usize = 2048;

/// The number of a trigram, from the indexes of its phones.
pub fn trigram([a, b, c]: [usize; 3]) -> usize {
    (a * PHONES + b) * PHONES + c
}

/// A song's place in the index, and its best run of words.
pub struct Lead {
    pub song: usize,
    pub words: Range<usize>,
    score: f32,
}

/// A word for one query: the weight of the trigrams within it, and the phones that it shares trigrams with.
struct Ends {
    inner: f32,
    /// Its first and last two phones. A word of one phone has that in all four places.
    phones: [u8; 4],
    /// Its phones, counted up to 2.
    length: u8,
}

impl Ends {
    fn new(phones: &[u8], weights: &[f32]) -> Self {
        let inner = phones.array_windows().map(|three| weights[trigram(three.map(usize::from))]).sum();
        let at = |place: usize| phones.get(place).or(phones.first()).copied().unwrap_or(0);
        let last = phones.len().saturating_sub(1);
        Self {
            inner,
            phones: [0, 1, last.saturating_sub(1), last].map(at),
            length: phones.len().min(2) as u8,
        }
    }
}

/// The score of a song's best run if repeated trigrams all counted, which is never below the true one.
fn bound(song: &Song, ends: &[Ends], weights: &[f32]) -> f32 {
    let (mut best, mut score, mut before) = (0.0_f32, 0.0_f32, [0; 2]);
    for word in song.words.iter().map(|&word| &ends[word as usize]).filter(|word| word.length > 0) {
        let ([a, b], [first, second, last_but_one, last]) = (before, word.phones.map(usize::from));
        let is_long = word.length > 1;
        let across =
            weights[trigram([a, b, first])] + f32::from(is_long) * weights[trigram([b, first, second])];
        score += word.inner + across;
        score = if score > 0.0 { score } else { 0.0 };
        best = if score > best { score } else { best };
        before = [select_unpredictable(is_long, last_but_one, b), last];
    }
    best
}

impl Index {
    /// The `count` songs with the runs of highest summed `weights`, one for each trigram.
    pub(super) fn shortlist(&self, weights: &[f32], count: usize) -> Result<Vec<Lead>, Error> {
        let ends: Vec<Ends> =
            self.content.spelled.iter().map(|word| Ends::new(&word.phones, weights)).collect();
        let bounds = |songs: &[Song]| {
            Ok::<Vec<_>, Error>(songs.iter().map(|song| bound(song, &ends, weights)).collect())
        };
        let bounds =
            parallel::map_stream(self.content.songs.chunks(SONGS_PER_TASK).map(Ok), bounds)?.concat();
        let mut songs: Vec<usize> = (0..bounds.len()).collect();
        songs.sort_by(|&a, &b| bounds[b].total_cmp(&bounds[a]));
        let mut leads = Vec::<Lead>::new();
        for batch in songs.chunks(SONGS_PER_TASK) {
            if leads.len() == count && leads.last().is_none_or(|last| last.score >= bounds[batch[0]]) {
                break;
            }
            leads.extend(self.leads(batch, weights));
            leads.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.song.cmp(&b.song)));
            leads.truncate(count);
        }
        Ok(leads)
    }

    fn leads(&self, songs: &[usize], weights: &[f32]) -> Vec<Lead> {
        let (mut table, mut clock): (Vec<(f32, u32)>, _) =
            (weights.iter().map(|&weight| (weight, 0)).collect(), REPEAT);
        let lead = |&song: &usize| {
            let (mut best, mut score, mut start) = (Lead { song, words: 0..1, score: 0.0 }, 0.0_f32, 0);
            let [mut a, mut b] = [0; 2];
            clock = clock.wrapping_add(REPEAT);
            for (place, &word) in self.content.songs[song].words.iter().enumerate() {
                for &phone in &self.content.spelled[word as usize].phones {
                    let (weight, seen) = &mut table[trigram([a, b, phone.into()])];
                    let is_new = clock.wrapping_sub(std::mem::replace(seen, clock)) >= REPEAT;
                    score += select_unpredictable(is_new | (*weight < 0.0), *weight, 0.0);
                    (a, b, clock) = (b, phone.into(), clock.wrapping_add(1));
                }
                (score, start) = select_unpredictable(score > 0.0, (score, start), (0.0, place + 1));
                if score > best.score {
                    best = Lead { song, words: start..place + 1, score };
                }
            }
            best
        };
        songs.iter().map(lead).collect()
    }
}

#[cfg(test)]
mod tests {
    use cantus_lyrics::{Language, Lexicon, Lyrics, Pronouncer};
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    #[test]
    fn the_bounds_lose_no_song_that_reading_all_would_list() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let pronouncer = Pronouncer::new(Lexicon { language: Language::German, ..Lexicon::default() });
        let words = ["o", "la", "du", "ei", "mond", "sonne", "nacht", "rose", "himmel", "am", "wiese"];
        let mut index = Index::default();
        for song in 0..2 * SONGS_PER_TASK + 5 {
            let text: Vec<&str> =
                (0..1 + song % 17).map(|_| words[random.random_range(0..words.len())]).collect();
            index.add(&song.to_string(), &Lyrics::parse(&text.join(" ")).unwrap(), &pronouncer).unwrap();
        }
        let all: Vec<usize> = (0..index.names().len()).collect();
        for _ in 0..5 {
            // Eighths add up without rounding.
            let weights: Vec<f32> = (0..TRIGRAMS).map(|_| random.random_range(-8..12) as f32 / 8.0).collect();
            let mut expected: Vec<f32> = index.leads(&all, &weights).iter().map(|lead| lead.score).collect();
            expected.sort_by(|a, b| b.total_cmp(a));
            for count in [20, 2000] {
                let found: Vec<f32> =
                    index.shortlist(&weights, count).unwrap().iter().map(|lead| lead.score).collect();
                assert_eq!(found, expected[..count]);
            }
        }
    }
}
