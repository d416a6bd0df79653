//! German spelling rules. They are regular enough to need no dictionary.

use crate::{Phone, Pronunciation};

pub const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzäöüß";
const VOWELS: [char; 9] = ['a', 'e', 'i', 'o', 'u', 'ä', 'ö', 'ü', 'y'];
const WEAK_PREFIXES: [&str; 2] = ["be", "ge"];
const PREFIXES: [&str; 12] = ["", "be", "ge", "ver", "er", "ent", "zer", "auf", "aus", "an", "vor", "ein"];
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
    let (mut phones, mut at) = (Vec::new(), 0);
    while let Some(letter) = word[at..].chars().next() {
        let (before, rest) = word.split_at(at);
        let (length, sound) = FIXED
            .iter()
            .find(|(spelling, _)| rest.starts_with(spelling))
            .map(|(spelling, sound)| (spelling.len(), *sound))
            .unwrap_or_else(|| {
                in_context(before, letter, &rest[letter.len_utf8()..], SHORT_WORDS.contains(&word.as_str()))
            });
        phones.extend(Phone::sequence(sound));
        at += length;
    }
    phones.dedup();
    phones
}

/// The bytes taken and their sound.
fn in_context(before: &str, letter: char, after: &str, short_word: bool) -> (usize, &'static str) {
    let (after_vowel, before_vowel) = (before.ends_with(VOWELS), after.starts_with(VOWELS));
    let consonants = after.chars().take_while(|letter| !VOWELS.contains(letter)).count();
    let long = !short_word && (after.starts_with('h') || consonants <= 1);
    let unstressed =
        before.contains(VOWELS) && !PREFIXES.contains(&before.trim_end_matches(|c| !VOWELS.contains(&c)));
    let voiced = before_vowel || after.starts_with(['l', 'r', letter]);
    let pick = |first: bool, a, b| if first { a } else { b };
    let sound = match letter {
        'c' if after.starts_with('h') => {
            let back =
                before.ends_with(['a', 'o', 'u']) && !before.ends_with("eu") && !before.ends_with("äu");
            return (2, pick(back, "HH", "SH"));
        }
        'e' if unstressed && after.starts_with('r') && !after[1..].starts_with(VOWELS) => return (2, "AH"),
        'e' if unstressed
            || (after.contains(VOWELS)
                && WEAK_PREFIXES.contains(&format!("{before}e").as_str())
                && !after.starts_with('h')) =>
        {
            "AH"
        }
        'e' => pick(long && after != "s", "EY", "EH"),
        'a' => "AA",
        'ä' => "EH",
        'i' => pick(long && !after.starts_with('g'), "IY", "IH"),
        'o' => pick(long, "OW", "AO"),
        'u' | 'ü' | 'y' => pick(long, "UW", "UH"),
        'ö' => "UH",
        's' if PREFIXES.contains(&before) && after.starts_with(['p', 't']) => "SH",
        's' => pick(
            before_vowel && (before.is_empty() || after_vowel || before.ends_with(['l', 'm', 'n', 'r'])),
            "Z",
            "S",
        ),
        'h' => pick(after_vowel && !WEAK_PREFIXES.contains(&before), "", "HH"),
        'r' if after_vowel && after.is_empty() => "AH",
        'r' => "HH",
        'g' if before.ends_with('i') && !voiced => "SH",
        'g' => pick(voiced, "G", "K"),
        'b' => pick(voiced, "B", "P"),
        'd' => pick(voiced, "D", "T"),
        'c' | 'k' => "K",
        'f' => "F",
        'l' => "L",
        'm' => "M",
        'n' => "N",
        'p' => "P",
        't' => "T",
        _ => "",
    };
    (letter.len_utf8(), sound)
}
