//! The model as an automaton, in a hash table with linear probing, as in KenLM (Heafield, 2011).
//!
//! A state is the longest history that can still matter to a later word. For a word that the state has no n-gram for,
//! the search adds the back-off weight and tries the state's suffix.

use crate::gram::{Gram, Key, ROOT};
use crate::vocabulary::Vocabulary;

/// A word's log probability in a state, and the state after it.
#[derive(Debug, Clone, Copy)]
pub struct Transition {
    pub log10: f32,
    pub next: u32,
}

/// Aligned, so that no slot lies in two cache lines.
#[derive(Debug, Clone, Copy)]
#[repr(align(16))]
struct Slot {
    key: Key,
    transition: Transition,
}

const EMPTY: Slot = Slot { key: Key::new(ROOT, u32::MAX), transition: Transition { log10: 0.0, next: ROOT } };

/// Where a state turns for a word that it has no n-gram for.
#[derive(Debug, Clone, Copy)]
struct Backoff {
    log10: f32,
    state: u32,
}

#[derive(Debug, Clone)]
pub struct Index {
    unigrams: Vec<Transition>,
    /// The longer n-grams. The table is at most half full.
    slots: Vec<Slot>,
    /// For each n-gram.
    backoffs: Vec<Backoff>,
}

/// Room for a table that is read at random. Huge pages make queries of a large model a fifth faster.
#[allow(unsafe_code)]
fn large_table<T>(length: usize) -> Vec<T> {
    let table = Vec::<T>::with_capacity(length);
    #[cfg(all(target_os = "linux", feature = "huge-pages"))]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = table.as_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let bytes = (length * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies within the allocation or is empty, and this advice changes no content.
        unsafe { libc::madvise(start.wrapping_add(skipped).cast_mut().cast(), bytes, libc::MADV_HUGEPAGE) };
    }
    table
}

/// Mixes every bit of a key into the upper bits. The constants are the fractions of π and of the golden ratio.
#[inline]
fn hash(key: Key) -> u64 {
    const SEED: u64 = 0x243f_6a88_85a3_08d3;
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = u128::from(key.0 ^ SEED) * u128::from(MULTIPLIER);
    let folded = product as u64 ^ (product >> 64) as u64;
    folded.wrapping_mul(MULTIPLIER)
}

impl Index {
    /// For n-grams of which the first `words` are the unigrams.
    pub fn new(grams: &[Gram], words: usize) -> Self {
        // An n-gram that no longer one extends, and that has no back-off weight, acts as its suffix does.
        let mut is_state: Vec<bool> = grams.iter().map(|gram| gram.backoff != 0.0).collect();
        for gram in &grams[words..] {
            is_state[gram.history as usize] = true;
        }

        let size = 2 * (grams.len() - words) + 1;
        let mut slots = large_table(size);
        slots.resize(size, EMPTY);
        let mut index =
            Self { unigrams: Vec::with_capacity(words), slots, backoffs: large_table(grams.len()) };
        for (number, gram) in grams.iter().enumerate() {
            let suffix = index.suffix_state(gram);
            index.backoffs.push(Backoff { log10: gram.backoff, state: suffix });
            let next = if is_state[number] { number as u32 } else { suffix };
            let transition = Transition { log10: gram.log10, next };
            if number < words {
                index.unigrams.push(transition);
            } else {
                let key = Key::new(gram.history, gram.word);
                let position = index.position(key);
                index.slots[position] = Slot { key, transition };
            }
        }
        index
    }

    /// The slot that holds `key`, or else the empty one where it belongs.
    #[inline]
    fn position(&self, key: Key) -> usize {
        // Scaling the hash to the table's length needs no division.
        let mut position = ((u128::from(hash(key)) * self.slots.len() as u128) >> 64) as usize;
        while self.slots[position].key != key && self.slots[position].key != EMPTY.key {
            position = if position + 1 == self.slots.len() { 0 } else { position + 1 };
        }
        position
    }

    #[inline]
    pub fn advance(&self, mut state: u32, word: u32) -> Transition {
        let word = if (word as usize) < self.unigrams.len() { word } else { Vocabulary::UNKNOWN };
        let mut backed_off = 0.0;
        while let Some(backoff) = self.backoffs.get(state as usize) {
            let slot = &self.slots[self.position(Key::new(state, word))];
            if slot.key != EMPTY.key {
                return Transition { log10: backed_off + slot.transition.log10, next: slot.transition.next };
            }
            backed_off += backoff.log10;
            state = backoff.state;
        }
        let unigram = self.unigrams[word as usize];
        Transition { log10: backed_off + unigram.log10, next: unigram.next }
    }

    /// The transition on the word of an n-gram above the unigrams, from the suffix of its history.
    pub fn lower_order(&self, gram: &Gram) -> Transition {
        self.advance(self.backoffs[gram.history as usize].state, gram.word)
    }

    /// The state that stands for an n-gram's suffix.
    pub fn suffix_state(&self, gram: &Gram) -> u32 {
        if gram.history == ROOT { ROOT } else { self.lower_order(gram).next }
    }

    pub fn set_backoff(&mut self, gram: usize, log10: f32) {
        self.backoffs[gram].log10 = log10;
    }
}
