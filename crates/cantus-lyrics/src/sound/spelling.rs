//! Reduces a word as typed to the plain words that are sung for it.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_script::{Script, UnicodeScript};

use super::numbers;
use crate::Language;

/// Lower case, composed accents, one kind of apostrophe, and no invisible characters.
pub fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase().replace('`', "'");
    }
    let plain = word.chars().filter_map(|letter| match letter {
        '’' | '‘' | 'ʼ' | '`' | '´' | '′' => Some('\''),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        other => Some(other),
    });
    plain.nfkc().flat_map(char::to_lowercase).collect()
}

/// Lyrics sites mark their copies with Cyrillic letters that look like Latin ones.
pub fn without_lookalikes(word: &str) -> String {
    let latin = |letter| {
        "аеорсухі".chars().zip("aeopcyxi".chars()).find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1)
    };
    if word.contains(|letter: char| letter.is_ascii_alphabetic()) {
        word.chars().map(latin).collect()
    } else {
        word.into()
    }
}

/// The first script in `word` other than Latin.
pub fn foreign_script(word: &str) -> Option<&'static str> {
    let mut scripts = word.chars().filter(|letter| letter.is_alphanumeric()).map(|letter| letter.script());
    scripts
        .find(|script| ![Script::Latin, Script::Common, Script::Inherited].contains(script))
        .map(Script::full_name)
}

/// Replaces the letters that `is_known` refuses by their nearest plain ones.
pub fn without_accents(word: &str, is_known: impl Fn(char) -> bool) -> String {
    let mut plain = String::new();
    for letter in word.chars() {
        match letter {
            _ if is_known(letter) => plain.push(letter),
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'þ' | 'ð' => plain.push_str("th"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'ı' => plain.push('i'),
            _ => plain.extend(letter.nfd().filter(|&part| !is_combining_mark(part))),
        }
    }
    plain
}

/// Shortens each run of three or more equal letters to `keep`.
pub fn without_stretching(word: &str, keep: usize) -> String {
    let letters: Vec<char> = word.chars().collect();
    letters
        .chunk_by(|a, b| a == b)
        .flat_map(|run| &run[..if run.len() > 2 { keep } else { run.len() }])
        .collect()
}

pub fn is_word_character(letter: char) -> bool {
    letter.is_alphabetic() || letter == '\''
}

/// Splits a folded token into what is sung in turn. Each part has one or more readings of plain words.
pub fn parts(token: &str, language: Language) -> Vec<Vec<String>> {
    let has_digits = token.contains(|letter: char| letter.is_ascii_digit());
    let (mut parts, mut currency, mut rest) = (Vec::new(), None, token);
    while let Some(first) = rest.chars().next() {
        if first.is_ascii_digit() {
            let digits = take_number(&mut rest);
            let (ending, after) = split_while(rest, is_word_character);
            match numbers::with_ending(&digits, ending, language) {
                Some(reading) => {
                    parts.push(vec![reading]);
                    rest = after;
                }
                None => parts.push(numbers::readings(&digits, language)),
            }
        } else if is_word_character(first) {
            let word;
            (word, rest) = split_while(rest, is_word_character);
            parts.extend(word.contains(char::is_alphabetic).then(|| vec![word.to_owned()]));
        } else {
            rest = &rest[first.len_utf8()..];
            let before_digit = rest.starts_with(|letter: char| letter.is_ascii_digit());
            let reading = numbers::sign(first, language).map(|word| vec![word.to_owned()]);
            match first {
                '$' | '€' | '£' if has_digits => currency = reading,
                '.' if before_digit && !parts.is_empty() => parts.extend(reading),
                '%' | '°' | '#' if has_digits => parts.extend(reading),
                '&' => parts.extend(reading),
                _ => {}
            }
        }
    }
    parts.extend(currency);
    parts
}

fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|letter| !belongs(letter)).unwrap_or(text.len()))
}

/// Takes digits, with any groups of three that follow a separator.
fn take_number(rest: &mut &str) -> String {
    let mut digits = String::new();
    loop {
        let (group, after) = split_while(rest, |letter| letter.is_ascii_digit());
        digits.push_str(group);
        *rest = after;
        match after.strip_prefix([',', '.']) {
            Some(next) if split_while(next, |letter| letter.is_ascii_digit()).0.len() == 3 => *rest = next,
            _ => return digits,
        }
    }
}
