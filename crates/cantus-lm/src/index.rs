//! The model as an automaton. A state is the longest history that can still matter, and a word that it has no
//! n-gram for falls back to its tail.

use crate::Model;
use crate::model::{Gram, ROOT};

#[derive(Debug, Clone, Copy)]
#[repr(align(16))]
struct Slot {
    key: u64,
    log10: f32,
    next: u32,
}

const EMPTY: u64 = u64::MAX;

#[derive(Debug, Clone)]
pub struct Index {
    unigrams: Vec<(f32, u32)>,
    /// Longer n-grams, by linear probing; at most half full.
    slots: Vec<Slot>,
    /// Each n-gram's back-off weight and tail.
    fallbacks: Vec<(f32, u32)>,
}

pub fn key(history: u32, word: u32) -> u64 {
    u64::from(history) << 32 | u64::from(word)
}

/// Room for a table that is read at random. Huge pages make queries of a large model a fifth faster.
#[allow(unsafe_code)]
fn table<T>(length: usize) -> Vec<T> {
    let table = Vec::<T>::with_capacity(length);
    #[cfg(target_os = "linux")]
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

impl Index {
    pub fn new(model: &Model) -> Self {
        let (grams, words) = (&model.grams, model.orders[0].len());
        let mut matters: Vec<bool> = grams.iter().map(|gram| gram.backoff != 0.0).collect();
        grams[words..].iter().for_each(|gram| matters[gram.history as usize] = true);
        let size = 2 * (grams.len() - words) + 1;
        let mut index =
            Self { unigrams: Vec::with_capacity(words), slots: table(size), fallbacks: table(grams.len()) };
        index.slots.resize(size, Slot { key: EMPTY, log10: 0.0, next: ROOT });
        for (number, gram) in grams.iter().enumerate() {
            let tail = if number < words { ROOT } else { index.backed_off(gram).1 };
            let next = if matters[number] { number as u32 } else { tail };
            index.fallbacks.push((gram.backoff, tail));
            if number < words {
                index.unigrams.push((gram.log10, next));
            } else {
                let key = key(gram.history, gram.word);
                let place = index.place(key);
                index.slots[place] = Slot { key, log10: gram.log10, next };
            }
        }
        index
    }

    /// The slot that holds `key`, or else the empty one where it belongs.
    #[inline]
    fn place(&self, key: u64) -> usize {
        let mixed = u128::from(key ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        let hash = (mixed as u64 ^ (mixed >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut place = ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize;
        while self.slots[place].key != key && self.slots[place].key != EMPTY {
            place = if place + 1 == self.slots.len() { 0 } else { place + 1 };
        }
        place
    }

    /// A word's score in a state, and the next state.
    #[inline]
    pub fn advance(&self, mut state: u32, word: u32) -> (f32, u32) {
        let word = if (word as usize) < self.unigrams.len() { word } else { 0 };
        let mut cost = 0.0;
        while let Some(&(backoff, tail)) = self.fallbacks.get(state as usize) {
            let slot = &self.slots[self.place(key(state, word))];
            if slot.key != EMPTY {
                return (cost + slot.log10, slot.next);
            }
            (cost, state) = (cost + backoff, tail);
        }
        let (log10, next) = self.unigrams[word as usize];
        (cost + log10, next)
    }

    /// The step on an n-gram's word from the tail of its history.
    pub fn backed_off(&self, gram: &Gram) -> (f32, u32) {
        self.advance(self.fallbacks[gram.history as usize].1, gram.word)
    }

    pub fn set_backoff(&mut self, gram: usize, backoff: f32) {
        self.fallbacks[gram].0 = backoff;
    }
}
