//! Rule-based G2P for German, whose spelling is regular enough to need no dictionary.
//!
//! A word is read from the left: a fixed spelling if one fits, and else one letter in its context. The first vowel
//! after any prefix counts as stressed, and a vowel before at most one consonant as long.

use crate::{Phone, Pronunciation};

pub const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzäöüß";
const VOWELS: [char; 9] = ['a', 'e', 'i', 'o', 'u', 'ä', 'ö', 'ü', 'y'];
/// Prefixes whose `e` is a schwa.
const WEAK_PREFIXES: [&str; 2] = ["be", "ge"];
/// What may stand before the start of a stem.
const PREFIXES: [&str; 12] = ["", "be", "ge", "ver", "er", "ent", "zer", "auf", "aus", "an", "vor", "ein"];
/// Words whose vowel is short although one consonant follows.
const SHORT_WORDS: [&str; 12] =
    ["in", "im", "mit", "bin", "hin", "bis", "um", "zum", "von", "vom", "ob", "un"];

/// Spellings that sound the same everywhere, longest first.
const FIXED: [(&str, &str); 30] = [
    ("tion", "T S Y OW N"),
    ("tsch", "CH"),
    ("sch", "SH"),
    ("chs", "K S"),
    ("ei", "AY"),
    ("ai", "AY"),
    ("ey", "AY"),
    ("ay", "AY"),
    ("eu", "OY"),
    ("äu", "OY"),
    ("au", "AW"),
    ("ie", "IY"),
    ("aa", "AA"),
    ("ee", "EY"),
    ("oo", "OW"),
    ("ck", "K"),
    ("ng", "NG"),
    ("nk", "NG K"),
    ("ph", "F"),
    ("qu", "K V"),
    ("th", "T"),
    ("dt", "T"),
    ("tz", "T S"),
    ("ss", "S"),
    ("ß", "S"),
    ("z", "T S"),
    ("x", "K S"),
    ("w", "V"),
    ("v", "F"),
    ("j", "Y"),
];

pub fn pronounce(word: &str) -> Pronunciation {
    let word = word.replace('\'', "");
    let is_short_word = SHORT_WORDS.contains(&word.as_str());
    let mut phones = Vec::new();
    let mut position = 0;
    while let Some(letter) = word[position..].chars().next() {
        let (before, rest) = word.split_at(position);
        let place = Place { before, letter, after: &rest[letter.len_utf8()..], is_short_word };
        let fixed = FIXED.into_iter().find(|(spelling, _)| rest.starts_with(spelling));
        let (length, sound) = match fixed.or_else(|| place.pair()) {
            Some((spelling, sound)) => (spelling.len(), sound),
            None if VOWELS.contains(&letter) => (letter.len_utf8(), place.vowel()),
            None => (letter.len_utf8(), place.consonant()),
        };
        phones.extend(Phone::sequence(sound));
        position += length;
    }
    // A doubled consonant is one sound.
    phones.dedup();
    phones
}

/// A letter in its word.
struct Place<'a> {
    before: &'a str,
    letter: char,
    after: &'a str,
    is_short_word: bool,
}

impl Place<'_> {
    fn is_unstressed(&self) -> bool {
        let through_last_vowel = self.before.trim_end_matches(|letter| !VOWELS.contains(&letter));
        self.before.contains(VOWELS) && !PREFIXES.contains(&through_last_vowel)
    }

    /// The two letters that begin here and their sound, if that depends on the context.
    fn pair(&self) -> Option<(&'static str, &'static str)> {
        let Self { before, after, .. } = *self;
        if self.letter == 'c' && after.starts_with('h') {
            let follows_back_vowel =
                before.ends_with(['a', 'o', 'u']) && !before.ends_with("eu") && !before.ends_with("äu");
            return Some(("ch", if follows_back_vowel { "HH" } else { "SH" }));
        }
        let r_ends_syllable = after.strip_prefix('r').is_some_and(|rest| !rest.starts_with(VOWELS));
        (self.letter == 'e' && r_ends_syllable && self.is_unstressed()).then_some(("er", "AH"))
    }

    fn vowel(&self) -> &'static str {
        let Self { before, after, .. } = *self;
        let consonants = after.chars().take_while(|letter| !VOWELS.contains(letter)).count();
        let is_long = !self.is_short_word && (after.starts_with('h') || consonants <= 1);
        let ends_weak_prefix = WEAK_PREFIXES.iter().any(|prefix| prefix.strip_suffix('e') == Some(before))
            && after.contains(VOWELS)
            && !after.starts_with('h');
        match self.letter {
            'a' => "AA",
            'e' if self.is_unstressed() || ends_weak_prefix => "AH",
            'e' if is_long && after != "s" => "EY",
            'e' | 'ä' => "EH",
            'i' if is_long && !after.starts_with('g') => "IY",
            'i' => "IH",
            'o' if is_long => "OW",
            'o' => "AO",
            'u' | 'ü' | 'y' if is_long => "UW",
            _ => "UH",
        }
    }

    fn consonant(&self) -> &'static str {
        let Self { before, letter, after, .. } = *self;
        let follows_vowel = before.ends_with(VOWELS);
        let precedes_vowel = after.starts_with(VOWELS);
        let follows_voice = before.is_empty() || follows_vowel || before.ends_with(['l', 'm', 'n', 'r']);
        // At the end of a syllable, b, d and g lose their voice.
        let is_voiced = precedes_vowel || after.starts_with(['l', 'r', letter]);
        match letter {
            's' if PREFIXES.contains(&before) && after.starts_with(['p', 't']) => "SH",
            's' if precedes_vowel && follows_voice => "Z",
            's' => "S",
            'h' if follows_vowel && !WEAK_PREFIXES.contains(&before) => "",
            'r' if follows_vowel && after.is_empty() => "AH",
            'h' | 'r' => "HH",
            'g' if is_voiced => "G",
            'g' if before.ends_with('i') => "SH",
            'b' if is_voiced => "B",
            'd' if is_voiced => "D",
            'c' | 'g' | 'k' => "K",
            'b' | 'p' => "P",
            'd' | 't' => "T",
            'f' => "F",
            'l' => "L",
            'm' => "M",
            'n' => "N",
            _ => "",
        }
    }
}
