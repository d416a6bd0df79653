//! Decides which phones belong to which letter, by hard expectation maximisation.

use std::collections::HashMap;

use cantus_lyrics::{Phone, Pronunciation, Sound};
use rayon::prelude::*;

/// A word's letters, and the sound of each.
pub type Paired = (Vec<char>, Vec<Sound>);
type Counts = HashMap<(char, Sound), f32>;

const PASSES: usize = 4;
/// The count assumed for a letter that is silent, has one phone or has two, before it has been seen so.
const UNSEEN: [f32; 3] = [1.0, 0.1, 0.001];

/// Words with more than two phones a letter, such as abbreviations, are left out.
pub fn pair_letters(entries: &[(&str, Pronunciation)]) -> Vec<Paired> {
    let single = |&phone: &Phone| Sound::new(&[phone]);
    // Words with as many phones as letters pair up in order more often than not.
    let even = entries.iter().filter(|(word, phones)| word.chars().count() == phones.len());
    let mut paired: Vec<Paired> =
        even.map(|(word, phones)| (word.chars().collect(), phones.iter().map(single).collect())).collect();
    for _ in 0..PASSES {
        let mut counts = Counts::new();
        for (letters, sounds) in &paired {
            letters
                .iter()
                .zip(sounds)
                .for_each(|(&letter, &sound)| *counts.entry((letter, sound)).or_default() += 1.0);
        }
        paired =
            entries.par_iter().filter_map(|(word, phones)| best_pairing(word, phones, &counts)).collect();
    }
    paired
}

fn best_pairing(word: &str, phones: &[Phone], counts: &Counts) -> Option<Paired> {
    let letters: Vec<char> = word.chars().collect();
    // For each number of letters and of phones used: the best score, and the phones of the last letter.
    let mut table = vec![vec![(f32::NEG_INFINITY, 0); phones.len() + 1]; letters.len() + 1];
    table[0][0].0 = 0.0;
    for (index, &letter) in letters.iter().enumerate() {
        for used in 0..=phones.len().min(2 * index) {
            for length in 0..=2.min(phones.len() - used) {
                let count = counts
                    .get(&(letter, Sound::new(&phones[used..used + length])))
                    .unwrap_or(&UNSEEN[length]);
                // The bonus settles ties, as in a doubled letter, always the same way.
                let score = table[index][used].0 + count.ln() + 1e-3 * used as f32;
                if score > table[index + 1][used + length].0 {
                    table[index + 1][used + length] = (score, length);
                }
            }
        }
    }
    let (mut sounds, mut end) = (vec![Sound::default(); letters.len()], phones.len());
    for (sound, row) in sounds.iter_mut().zip(&table[1..]).rev() {
        let start = end - row[end].1;
        (*sound, end) = (Sound::new(&phones[start..end]), start);
    }
    (end == 0).then_some((letters, sounds))
}
