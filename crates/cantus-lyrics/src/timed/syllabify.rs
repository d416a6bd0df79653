//! Splits a word into the syllables that are sung: one for each vowel among its phones.
//!
//! The consonants between two vowels go to the later one as far as they can begin a syllable (the maximal onset
//! principle). The text is cut at the letter of the onset's first phone, and the cut is then moved to where writers
//! put it: between doubled letters, after a hyphen, and never inside a pair such as `ck` or `wh`.

use unicode_normalization::char::decompose_canonical;

use super::phone_letters::{is_vowel_letter, letter_of_each_phone};
use crate::{Language, MAX_WORD_LENGTH, Phone};

/// Where a syllable begins.
pub struct SyllableStart {
    /// An index into the phones.
    pub phone: usize,
    /// How many characters of the text come before it.
    pub character: usize,
}

/// The starts of all syllables but the first. Where the letters do not suffice, the last syllables get none.
pub fn syllable_starts(text: &str, phones: &[Phone], language: Language) -> Vec<SyllableStart> {
    let vowels: Vec<usize> = (0..phones.len()).filter(|&index| phones[index].is_vowel()).collect();
    if vowels.len() < 2 {
        return Vec::new();
    }
    let letters: Vec<char> = text.chars().map(base_letter).collect();
    // Numbers and other scripts have no letters to go by. The lengths bound the table of the edit distance.
    let is_spelled = letters.iter().any(|&letter| is_vowel_letter(letter))
        && !letters.iter().any(|letter| letter.is_numeric())
        && letters.len().max(phones.len()) <= MAX_WORD_LENGTH;
    let places =
        if is_spelled { letter_of_each_phone(&letters, phones) } else { vec![letters.len(); phones.len()] };
    let word = Spelling { letters: &letters, phones, places, language };
    let last_letter = letters.iter().rposition(|letter| letter.is_alphabetic()).unwrap_or(0);

    let mut starts: Vec<SyllableStart> = Vec::new();
    for &[vowel, next_vowel] in vowels.array_windows() {
        let mut start = word.start_between(vowel, next_vowel);
        let earliest = starts.last().map_or(1, |before| before.character);
        start.character = start.character.max(earliest);
        // Punctuation alone is no syllable.
        if start.character > last_letter {
            start.character = letters.len();
        }
        starts.push(start);
    }
    starts
}

/// The letter in lower case and without its accent.
fn base_letter(letter: char) -> char {
    let mut base = None;
    decompose_canonical(letter, |part| base = base.or(Some(part)));
    base.unwrap_or(letter).to_ascii_lowercase()
}

/// A word's letters and phones, paired.
struct Spelling<'a> {
    letters: &'a [char],
    phones: &'a [Phone],
    /// The index of each phone's letter.
    places: Vec<usize>,
    language: Language,
}

impl Spelling<'_> {
    /// The letter at `index`, or a space outside the word.
    fn letter(&self, index: usize) -> char {
        self.letters.get(index).copied().unwrap_or(' ')
    }

    /// Where the syllable of the phone `next_vowel` begins.
    fn start_between(&self, vowel: usize, next_vowel: usize) -> SyllableStart {
        let mut between = self.places[vowel]..self.places[next_vowel];
        if let Some(hyphen) = between.rfind(|&index| "-‐–—/".contains(self.letter(index))) {
            let phone = (vowel + 1..next_vowel).find(|&phone| self.places[phone] > hyphen);
            return SyllableStart { phone: phone.unwrap_or(next_vowel), character: hyphen + 1 };
        }
        // The `n't` of "didn't" is a syllable of its own.
        let place = self.places[next_vowel];
        if self.letter(place) == 'n' && matches!(self.letter(place + 1), '\'' | '’') {
            return SyllableStart { phone: next_vowel, character: place };
        }
        let phone = self.onset(vowel, next_vowel);
        SyllableStart { phone, character: self.cut_before(phone) }
    }

    /// The first phone of the longest onset of `next_vowel`.
    fn onset(&self, vowel: usize, next_vowel: usize) -> usize {
        let mut first = next_vowel;
        while first > vowel + 1 {
            let consonant = first - 1;
            let fits = if first == next_vowel {
                self.phones[consonant].name() != "NG" && self.letter(self.places[consonant]) != 'x'
            } else {
                self.is_cluster(consonant)
            };
            if !fits {
                break;
            }
            first = consonant;
        }
        first
    }

    /// Whether the consonant at `index` and the next one can begin a syllable together.
    fn is_cluster(&self, index: usize) -> bool {
        let first_place = self.places[index];
        let second_place = self.places[index + 1];
        if first_place == second_place {
            return true;
        }
        // A silent vowel ends a part of a compound, as in "someone" and "safely".
        if (first_place + 1..second_place).any(|place| is_vowel_letter(self.letter(place))) {
            return false;
        }
        let second_letter = self.letter(second_place);
        match (self.phones[index].name(), self.phones[index + 1].name()) {
            ("NG", _) => false,
            (_, "W" | "Y") if matches!(second_letter, 'i' | 'o' | 'u') => true,
            ("T", "W") | ("P" | "B" | "K" | "G" | "F", "L") => true,
            ("K", "V") => second_letter == 'u',
            ("N", "Y") => self.letter(first_place.wrapping_sub(1)) == 'g',
            ("P" | "B" | "T" | "D" | "K" | "G" | "F" | "V" | "TH" | "DH", _) => second_letter == 'r',
            _ => false,
        }
    }

    /// Where the text is cut for a syllable that begins with the phone at `index`.
    fn cut_before(&self, index: usize) -> usize {
        let place = self.places[index];
        // Two vowels that one letter spells leave the later one the letters that follow.
        if place == self.places[index - 1] {
            return place + 1;
        }
        let before = self.letter(place - 1);
        let letter = self.letter(place);
        let after = self.letter(place + 1);
        let is_before_silent = place - 1 > self.places[index - 1];
        if self.phones[index].is_vowel() {
            // As in "a-round", "flow-er" and "a-ho-ra".
            let takes_r = before == 'r' && self.phones[index - 1].name() == "ER";
            let takes_e = before == 'e' && letter == 'r' && is_before_silent;
            let takes_h = before == 'h' && place == self.places[index - 1] + 2;
            return place - usize::from(takes_r || takes_e || takes_h);
        }
        let is_spanish_letter = self.language == Language::Spanish && matches!(letter, 'l' | 'r');
        let is_one_letter = is_spanish_letter || (letter == 'l' && self.phones[index].name() == "Y");
        match (before, letter, after) {
            _ if letter == after && !is_one_letter => place + 1,
            (_, 'c', 'k') if is_vowel_letter(self.letter(place + 2)) => place + 2,
            (_, 'c', 'k') | (_, 't', 'z') => place + 1,
            ('k' | 'g', 'n', _) | ('w', 'r' | 'h', _)
                if is_before_silent && self.phones[index - 1].name() != "AY" =>
            {
                place - 1
            }
            _ => place,
        }
    }
}
