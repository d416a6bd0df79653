//! Grapheme-to-phoneme (G2P) conversion by decision trees, after Black, Lenzo and Pagel (1998).
//!
//! Each letter has a tree that asks about the letters around it and answers with none, one or two phones. A word is
//! sounded from its end, so that a tree can also ask what was chosen for the ending, which governs the vowels before it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Phone, Pronunciation};

/// A phone's index plus one fits in this many bits, and zero stands for no phone.
const PHONE_BITS: u16 = 6;
/// In a context, stands for a sound that is not there.
const NO_SOUND: u16 = u16::MAX;
/// The neighbours whose letters a tree may ask about, and those of which it may ask whether they are vowels.
const LETTER_OFFSETS: [isize; 8] = [-4, -3, -2, -1, 1, 2, 3, 4];
const VOWEL_OFFSETS: [isize; 5] = [-2, -1, 1, 2, 3];
/// How many of the following letters' sounds a tree may ask about.
const LATER_SOUNDS: usize = 3;
/// Vowels are counted up to these numbers.
const MOST_VOWELS_BEFORE: usize = 3;
const MOST_VOWELS_AFTER: usize = 4;

/// The phones of one letter, none to two, packed into a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default, Serialize, Deserialize)]
pub struct Sound(u16);

impl Sound {
    /// The sound of the first two `phones`.
    pub fn new(phones: &[Phone]) -> Self {
        let mut code = 0;
        for phone in phones.iter().take(2) {
            code = code << PHONE_BITS | (phone.index() as u16 + 1);
        }
        Self(code)
    }

    fn phones(self) -> impl Iterator<Item = Phone> {
        let codes = [self.0 >> PHONE_BITS, self.0 & ((1 << PHONE_BITS) - 1)];
        codes.into_iter().filter_map(|code| Phone::from_index(usize::from(code).checked_sub(1)?))
    }
}

/// A node of a letter's tree, which is stored in depth-first order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Node {
    /// Goes on to the next node if the [context](LetterToSound::context) has `value` at `slot`.
    Question {
        /// The place in the context.
        slot: u8,
        /// The value asked for.
        value: u16,
        /// How many nodes to pass over otherwise.
        otherwise: u32,
    },
    /// The answer.
    Leaf(Sound),
}

/// Pronounces words that no dictionary holds. Letters are sounded from the last to the first.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[doc(alias = "G2P", alias = "LTS")]
pub struct LetterToSound {
    /// The tree of each letter.
    pub trees: BTreeMap<char, Vec<Node>>,
}

impl LetterToSound {
    /// The number of facts in a context.
    pub const SLOTS: usize = 19;

    /// What a tree may ask about the letter at `index`: the letters around it, which of them are vowels, the
    /// `sounds` already given to later letters, and how many vowels come before and after.
    pub fn context(letters: &[char], index: usize, sounds: &[Sound]) -> [u16; Self::SLOTS] {
        let is_vowel = |letter: char| "aeiouyáàâäéèêëíîïóôöúùûü".contains(letter);
        let letter_at = |offset: isize| letters.get(index.checked_add_signed(offset)?).copied();
        let later = &sounds[sounds.len().min(index + 1)..];
        let later_vowels = || later.iter().flat_map(|sound| sound.phones()).filter(|phone| phone.is_vowel());
        let earlier_vowels = letters.iter().take(index).filter(|&&letter| is_vowel(letter));

        // The order of the slots is part of the stored trees.
        let mut context = [0; Self::SLOTS];
        let mut slot = 0;
        let mut push = |value: u16| {
            context[slot] = value;
            slot += 1;
        };
        for offset in LETTER_OFFSETS {
            push(letter_at(offset).map_or(0, |letter| letter as u16));
        }
        for offset in VOWEL_OFFSETS {
            push(letter_at(offset).map_or(0, |letter| 1 + u16::from(is_vowel(letter))));
        }
        for ahead in 0..LATER_SOUNDS {
            push(later.get(ahead).map_or(NO_SOUND, |sound| sound.0));
        }
        push(later_vowels().next().map_or(NO_SOUND, |vowel| vowel.index() as u16));
        push(earlier_vowels.take(MOST_VOWELS_BEFORE).count() as u16);
        push(later_vowels().take(MOST_VOWELS_AFTER).count() as u16);
        context
    }

    /// The phones of a lower-case word. Letters without a tree are silent.
    pub fn pronounce(&self, word: &str) -> Pronunciation {
        let letters: Vec<char> = word.chars().collect();
        let mut sounds = vec![Sound::default(); letters.len()];
        for (index, letter) in letters.iter().enumerate().rev() {
            if let Some(tree) = self.trees.get(letter) {
                sounds[index] = answer(tree, &Self::context(&letters, index, &sounds));
            }
        }
        sounds.into_iter().flat_map(Sound::phones).collect()
    }
}

/// Follows a tree to its leaf. A damaged tree that leads nowhere answers with silence.
fn answer(tree: &[Node], context: &[u16]) -> Sound {
    let mut position: usize = 0;
    while let Some(&node) = tree.get(position) {
        match node {
            Node::Leaf(sound) => return sound,
            Node::Question { slot, value, otherwise } => {
                position += 1;
                if context.get(usize::from(slot)) != Some(&value) {
                    position = position.saturating_add(otherwise as usize);
                }
            }
        }
    }
    Sound::default()
}
