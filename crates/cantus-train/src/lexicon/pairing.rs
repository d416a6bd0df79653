//! Decides which phones belong to which letter, by hard (Viterbi) expectation maximisation.

use std::collections::HashMap;

use cantus_lyrics::{Phone, Pronunciation, Sound};
use rayon::prelude::*;

const PASSES: usize = 4;
const MOST_PHONES_PER_LETTER: usize = 2;
/// The count assumed for a letter that is silent, has one phone or has two, before it has been seen so.
const UNSEEN_COUNTS: [f32; MOST_PHONES_PER_LETTER + 1] = [1.0, 0.1, 0.001];
/// A bonus in nats for using phones early. It settles ties, as in a doubled letter, always the same way.
const TIE_BREAK: f32 = 1e-3;

/// A word's letters, and the sound of each.
pub struct Paired {
    pub letters: Vec<char>,
    pub sounds: Vec<Sound>,
}

type Counts = HashMap<(char, Sound), f32>;

/// Words with more than two phones a letter, such as abbreviations, are left out.
pub fn pair_letters(entries: &[(&str, Pronunciation)]) -> Vec<Paired> {
    let mut paired: Vec<Paired> =
        entries.iter().filter_map(|(word, phones)| one_to_one(word, phones)).collect();
    for _ in 0..PASSES {
        let mut counts = Counts::new();
        for word in &paired {
            for (&letter, &sound) in word.letters.iter().zip(&word.sounds) {
                *counts.entry((letter, sound)).or_default() += 1.0;
            }
        }
        paired =
            entries.par_iter().filter_map(|(word, phones)| best_pairing(word, phones, &counts)).collect();
    }
    paired
}

/// The first guess: words with as many phones as letters pair up in order more often than not.
fn one_to_one(word: &str, phones: &[Phone]) -> Option<Paired> {
    let letters: Vec<char> = word.chars().collect();
    let sounds: Vec<Sound> = phones.chunks(1).map(Sound::new).collect();
    (letters.len() == sounds.len()).then_some(Paired { letters, sounds })
}

/// The best way to pair some first letters with some first phones.
#[derive(Clone, Copy)]
struct Cell {
    score: f32,
    phones_of_last_letter: usize,
}

fn best_pairing(word: &str, phones: &[Phone], counts: &Counts) -> Option<Paired> {
    let letters: Vec<char> = word.chars().collect();
    let unreached = Cell { score: f32::NEG_INFINITY, phones_of_last_letter: 0 };
    // By the number of letters, and then of phones.
    let mut table = vec![vec![unreached; phones.len() + 1]; letters.len() + 1];
    table[0][0].score = 0.0;
    for (index, &letter) in letters.iter().enumerate() {
        for used in 0..=phones.len().min(MOST_PHONES_PER_LETTER * index) {
            for length in 0..=MOST_PHONES_PER_LETTER.min(phones.len() - used) {
                let sound = Sound::new(&phones[used..used + length]);
                let count = counts.get(&(letter, sound)).unwrap_or(&UNSEEN_COUNTS[length]);
                let score = table[index][used].score + count.ln() + TIE_BREAK * used as f32;
                let cell = &mut table[index + 1][used + length];
                if score > cell.score {
                    *cell = Cell { score, phones_of_last_letter: length };
                }
            }
        }
    }

    let mut sounds = vec![Sound::default(); letters.len()];
    let mut end = phones.len();
    for (sound, row) in sounds.iter_mut().zip(&table[1..]).rev() {
        let start = end - row[end].phones_of_last_letter;
        *sound = Sound::new(&phones[start..end]);
        end = start;
    }
    (end == 0).then_some(Paired { letters, sounds })
}
