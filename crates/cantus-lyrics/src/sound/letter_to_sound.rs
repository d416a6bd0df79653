//! Decision trees from letters to phones, after Black, Lenzo and Pagel (1998).

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Phone, Pronunciation};

/// The phones of one letter, none to two, packed into a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default, Serialize, Deserialize)]
pub struct Sound(u16);

impl Sound {
    /// The sound of the first two `phones`.
    pub fn new(phones: &[Phone]) -> Self {
        Self(phones.iter().take(2).fold(0, |code, phone| code << 6 | (phone.index() as u16 + 1)))
    }

    fn phones(self) -> impl Iterator<Item = Phone> {
        [self.0 >> 6, self.0 & 63]
            .into_iter()
            .filter_map(|code| Phone::from_index(usize::from(code).checked_sub(1)?))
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
        let is_vowel = |letter: &char| "aeiouyáàâäéèêëíîïóôöúùûü".contains(*letter);
        let letter = |offset: isize| index.checked_add_signed(offset).and_then(|at| letters.get(at));
        let later = sounds.get(index + 1..).unwrap_or_default();
        let vowels_before = letters.iter().take(index).filter(|letter| is_vowel(letter)).take(3).count();
        let vowels_after =
            later.iter().flat_map(|sound| sound.phones()).filter(|phone| phone.is_vowel()).take(4).count();
        let mut facts = [-4, -3, -2, -1, 1, 2, 3, 4]
            .map(|offset| letter(offset).map_or(0, |&letter| letter as u16))
            .into_iter()
            .chain(
                [-2, -1, 1, 2, 3]
                    .map(|offset| letter(offset).map_or(0, |letter| 1 + u16::from(is_vowel(letter)))),
            )
            .chain([0, 1, 2].map(|ahead| later.get(ahead).map_or(u16::MAX, |sound| sound.0)))
            .chain([later
                .iter()
                .flat_map(|sound| sound.phones())
                .find(|phone| phone.is_vowel())
                .map_or(u16::MAX, |vowel| vowel.index() as u16)])
            .chain([vowels_before as u16, vowels_after as u16]);
        std::array::from_fn(|_| facts.next().unwrap_or_default())
    }

    /// The phones of a lower-case word. Letters without a tree are silent.
    pub fn pronounce(&self, word: &str) -> Pronunciation {
        let letters: Vec<char> = word.chars().collect();
        let mut sounds = vec![Sound::default(); letters.len()];
        for (index, letter) in letters.iter().enumerate().rev() {
            let context = Self::context(&letters, index, &sounds);
            let mut nodes = self.trees.get(letter).map_or(&[][..], Vec::as_slice);
            while let [Node::Question { slot, value, otherwise }, rest @ ..] = nodes {
                let yes = context.get(usize::from(*slot)) == Some(value);
                nodes = if yes { rest } else { rest.get(*otherwise as usize..).unwrap_or_default() };
            }
            if let [Node::Leaf(sound), ..] = nodes {
                sounds[index] = *sound;
            }
        }
        sounds.into_iter().flat_map(Sound::phones).collect()
    }
}
