//! Typed queries.

use std::collections::HashMap;

use cantus_hmm::Unit;
use cantus_lyrics::{Lyrics, Phone, Pronouncer, plain_word};
use ndarray::Array2;

use super::index::{Song, phones_of};
use super::shortlist::{TRIGRAMS, trigram};
use crate::query::{SHORTLIST, best_first};
use crate::{Error, Index, Match, Query};

/// The rest of a longer query is not needed.
const MOST_WORDS: usize = 100;
/// The share of a query's phones that must be found, less those that differ.
const LEAST_SHARE: f32 = 0.45;

impl Index {
    /// Songs in which the words, or others that sound like them, come in this order; best first. A perfect match
    /// scores 1. Words that the index has are pronounced as they are there.
    pub fn query_text(&self, text: &Lyrics, pronouncer: &Pronouncer) -> Result<Vec<Match>, Error> {
        let words = || text.words().take(MOST_WORDS);
        let mut known: HashMap<String, Option<&Vec<u8>>> = words().map(|word| (word.plain(), None)).collect();
        for word in &self.content.spelled {
            if let Some(phones) = known
                .get_mut(&plain_word(&word.text))
                .filter(|own| own.is_none() || word.language == pronouncer.language())
            {
                *phones = Some(&word.phones);
            }
        }
        let sounds = words()
            .flat_map(|word| known[&word.plain()].cloned().unwrap_or_else(|| phones_of(word, pronouncer)));
        let phones: Vec<usize> = sounds.map(usize::from).collect();
        let mut trigrams = vec![-0.5; TRIGRAMS];
        phones.array_windows().for_each(|&three| trigrams[trigram(three)] = 1.0);
        // Two frames a phone, so that a phone can be put in at the cost of one.
        let scores = Array2::from_shape_fn((2 * phones.len(), Phone::COUNT + 1), |(frame, phone)| {
            (if phones[frame / 2] == phone { 0.5 } else { -0.5 }) / phones.len() as f32
        });
        let units: Vec<Unit> = (0..Phone::COUNT).map(Unit::free).collect();
        let entry = 4.0 / phones.len() as f32;
        let entry = entry.min(0.5);
        let query =
            Query { trigrams, scores, units: &units, pause: Phone::COUNT, entry, least: LEAST_SHARE - entry };
        let mut matches = self.find(&query)?;
        matches.iter_mut().for_each(|found| found.score = (found.score + f64::from(entry)).min(1.0));
        Ok(matches)
    }

    /// The paper's bag of words: up to 200 songs by how many of the different words they hold; best first.
    pub fn query_words<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> Vec<Match> {
        let wanted: HashMap<String, usize> = words.into_iter().map(plain_word).zip(1..).collect();
        let numbers: Vec<usize> = self
            .content
            .spelled
            .iter()
            .map(|word| wanted.get(&plain_word(&word.text)).copied().unwrap_or(0))
            .collect();
        let mut last_song = vec![usize::MAX; wanted.values().max().map_or(1, |last| last + 1)];
        let mut count = |(place, song): (usize, &Song)| {
            let held = song.words.iter().map(|&word| numbers[word as usize]).filter(|&number| number > 0);
            held.filter(|&number| std::mem::replace(&mut last_song[number], place) != place).count()
        };
        let mut counts: Vec<(usize, &Song)> =
            self.content.songs.iter().enumerate().map(|song| (count(song), song.1)).collect();
        counts.retain(|(count, _)| *count > 0);
        counts.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        let found = |(count, song): (usize, &Song)| {
            let hits = |window: &[u32]| window.iter().filter(|&&word| numbers[word as usize] > 0).count();
            let densest = song
                .words
                .windows(song.words.len().min(6))
                .enumerate()
                .rev()
                .max_by_key(|(_, window)| hits(window));
            let start = densest.map_or(0, |(start, _)| start);
            Match { name: song.name.clone(), score: count as f64, line: self.line(song, start..start + 6) }
        };
        best_first(counts.into_iter().take(SHORTLIST).map(found).collect())
    }
}
