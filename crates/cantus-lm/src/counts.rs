//! Counts n-grams by sorting, without a hash table.
//!
//! The occurrences of each n-gram lie together in one list. To count the next order, each such group is sorted by the
//! word that follows, which splits it into the groups of the longer n-grams. It is a suffix sort that stops at the
//! model's order.

use std::cmp::Reverse;
use std::ops::Range;

use crate::error::Error;
use crate::gram::{Gram, ROOT};
use crate::params::ModelParams;
use crate::text::{lines, tokens};
use crate::vocabulary::Vocabulary;

/// The n-grams of a text.
pub struct Counts {
    /// Without probabilities. Those with one history lie together.
    pub grams: Vec<Gram>,
    pub counts: Vec<u32>,
    /// The number of each n-gram's suffix.
    pub suffixes: Vec<u32>,
}

/// An n-gram's last word and the position in the text where it starts, as one number that sorts by the word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Occurrence(u64);

impl Occurrence {
    fn new(last_word: u32, start: usize) -> Self {
        Self(u64::from(last_word) << 32 | start as u64)
    }

    fn last_word(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn start(self) -> usize {
        self.0 as u32 as usize
    }
}

/// The n-grams of one order, and where they are in the text.
struct Level {
    grams: Range<usize>,
    /// Grouped by n-gram, in the order of their numbers.
    occurrences: Vec<Occurrence>,
    /// The n-gram that starts at each position.
    gram_at: Vec<u32>,
}

/// The vocabulary, and the text in its numbers with the marks around each sentence.
pub fn numbered(text: &str, params: &ModelParams) -> Result<(Vocabulary, Vec<u32>), Error> {
    let mut vocabulary = Vocabulary::new();
    let mut ids = Vec::new();
    for line in lines(text)? {
        if tokens(line).next().is_some() {
            ids.push(Vocabulary::START);
            ids.extend(tokens(line).map(|token| vocabulary.add(token)));
            ids.push(Vocabulary::END);
        }
    }
    if ids.is_empty() {
        return Err(Error::NoWords);
    }

    let mut counts = word_counts(&ids, vocabulary.words().len());
    let mut by_frequency: Vec<usize> = (Vocabulary::MARKS..counts.len()).collect();
    by_frequency.sort_by_key(|&id| Reverse(counts[id]));
    for &id in by_frequency.iter().skip(params.max_words) {
        counts[id] = 0;
    }
    let (kept, new_ids) = vocabulary.restricted(|id, _| counts[id] as usize >= params.min_count.max(1));
    for id in &mut ids {
        *id = new_ids[*id as usize];
    }
    Ok((kept, ids))
}

fn word_counts(text: &[u32], words: usize) -> Vec<u32> {
    let mut counts = vec![0; words];
    for &id in text {
        counts[id as usize] += 1;
    }
    counts
}

impl Counts {
    /// Counts up to `order` in a text that is numbered in a vocabulary of `words` tokens.
    pub fn new(text: &[u32], words: usize, order: usize) -> Self {
        let mut counts = Self {
            grams: (0..words as u32).map(|word| Gram::new(ROOT, word, 0.0)).collect(),
            counts: word_counts(text, words),
            suffixes: vec![ROOT; words],
        };
        let mut occurrences: Vec<_> =
            text.iter().enumerate().map(|(start, &id)| Occurrence::new(id, start)).collect();
        occurrences.sort_unstable();
        let mut level = Level { grams: 0..words, occurrences, gram_at: text.to_vec() };
        for length in 2..=order {
            level = counts.add_order(text, level, length, length < order);
        }
        // The start of a sentence is never predicted.
        counts.counts[Vocabulary::START as usize] = 0;
        counts
    }

    /// Adds the n-grams of `length` words. Their positions are recorded only if a further order `needs_positions`.
    fn add_order(
        &mut self,
        text: &[u32],
        mut histories: Level,
        length: usize,
        needs_positions: bool,
    ) -> Level {
        let positions = if needs_positions { text.len() } else { 0 };
        let mut occurrences = Vec::with_capacity(positions);
        let mut gram_at = vec![ROOT; positions];
        let mut group_end = 0;
        for history in histories.grams.clone() {
            let group_start = group_end;
            group_end += self.counts[history] as usize;
            if self.grams[history].word == Vocabulary::END {
                continue;
            }
            let group = &mut histories.occurrences[group_start..group_end];
            for occurrence in group.iter_mut() {
                let start = occurrence.start();
                *occurrence = Occurrence::new(text[start + length - 1], start);
            }
            group.sort_unstable();
            for same in group.chunk_by(|a, b| a.last_word() == b.last_word()) {
                if needs_positions {
                    for occurrence in same {
                        gram_at[occurrence.start()] = self.grams.len() as u32;
                    }
                    occurrences.extend_from_slice(same);
                }
                self.grams.push(Gram::new(history as u32, same[0].last_word(), 0.0));
                self.counts.push(same.len() as u32);
                self.suffixes.push(histories.gram_at[same[0].start() + 1]);
            }
        }
        Level { grams: histories.grams.end..self.grams.len(), occurrences, gram_at }
    }
}
