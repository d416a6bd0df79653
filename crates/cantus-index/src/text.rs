//! Typed queries. Their phones are turned into scores like those of a sung query, so that one search serves both.

use std::collections::HashMap;

use cantus_hmm::Unit;
use cantus_lyrics::{Lyrics, Phone, Pronouncer, plain_word};
use ndarray::Array2;

use crate::content::{Content, phones_of};
use crate::query::{Match, Query};
use crate::shortlist::{TRIGRAMS, trigram};
use crate::{Error, Index};

/// The words of a query that are used.
const MAX_WORDS: usize = 100;
/// The share of a query's phones that must be found, less those that differ.
const MIN_SHARE: f32 = 0.45;
/// The shortlist's weights for a trigram that the query has, and for one that it lacks.
const PRESENT_WEIGHT: f32 = 1.0;
const ABSENT_WEIGHT: f32 = -0.5;
/// With two frames for each phone, the lyrics can have a phone more than the query at the cost of one.
const FRAMES_PER_PHONE: usize = 2;
/// The cost of each stretch of lyrics in phones, and its limit as a share of a short query.
const ENTRY_PHONES: f32 = 4.0;
const MAX_ENTRY_SHARE: f32 = 0.5;

/// The query's phones. A word that the index has is pronounced as it is there, for preference in the query's language.
fn query_phones(content: &Content, text: &Lyrics, pronouncer: &Pronouncer) -> Vec<usize> {
    let words: Vec<_> = text.words().take(MAX_WORDS).collect();
    let mut indexed: HashMap<String, Option<&[u8]>> = words.iter().map(|word| (word.plain(), None)).collect();
    for entry in &content.vocabulary {
        if let Some(phones) = indexed.get_mut(&plain_word(&entry.text))
            && (phones.is_none() || entry.language == pronouncer.language())
        {
            *phones = Some(&entry.phones);
        }
    }
    let mut phones = Vec::new();
    for word in words {
        match indexed[&word.plain()] {
            Some(known) => phones.extend_from_slice(known),
            None => phones.extend(phones_of(word, pronouncer)),
        }
    }
    phones.into_iter().map(usize::from).collect()
}

fn trigram_weights(phones: &[usize]) -> Vec<f32> {
    let mut weights = vec![ABSENT_WEIGHT; TRIGRAMS];
    for &three in phones.array_windows() {
        weights[trigram(three)] = PRESENT_WEIGHT;
    }
    weights
}

/// Scores that add up to 1 along the query's own phones. The last column is a pause, which never fits.
fn frame_scores(phones: &[usize]) -> Array2<f32> {
    let frames = FRAMES_PER_PHONE * phones.len();
    let reward = 1.0 / frames as f32;
    Array2::from_shape_fn((frames, Phone::COUNT + 1), |(frame, column)| {
        if phones[frame / FRAMES_PER_PHONE] == column { reward } else { -reward }
    })
}

impl Index {
    /// Songs in which the words, or others that sound like them, come in this order; best first. A perfect match
    /// scores 1. The first 100 words are used. The [crate's page](crate) has an example.
    ///
    /// # Errors
    /// The search refuses the scores that are made from the words.
    pub fn query_text(&self, text: &Lyrics, pronouncer: &Pronouncer) -> Result<Vec<Match>, Error> {
        let phones = query_phones(&self.content, text, pronouncer);
        let units: Vec<Unit> = (0..Phone::COUNT).map(Unit::free).collect();
        let entry = (ENTRY_PHONES / phones.len() as f32).min(MAX_ENTRY_SHARE);
        let mut matches = self.find(&Query {
            trigrams: trigram_weights(&phones),
            scores: frame_scores(&phones),
            units: &units,
            pause: Phone::COUNT,
            entry,
            least: MIN_SHARE - entry,
        })?;
        // The first stretch is free, so that a perfect match scores 1.
        for found in &mut matches {
            found.score = (found.score + f64::from(entry)).min(1.0);
        }
        Ok(matches)
    }
}
