//! Text normalisation: reduces a word as typed to the plain words that are sung for it.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::numbers;
use crate::Language;
use crate::text::split_while;

/// Lyrics sites mark their copies with Cyrillic letters that look like Latin ones.
pub fn without_lookalikes(word: &str) -> String {
    let latin = |letter: char| match letter {
        '\u{430}' => 'a',
        '\u{435}' => 'e',
        '\u{43e}' => 'o',
        '\u{440}' => 'p',
        '\u{441}' => 'c',
        '\u{443}' => 'y',
        '\u{445}' => 'x',
        '\u{456}' => 'i',
        other => other,
    };
    let has_latin = word.contains(|letter: char| letter.is_ascii_alphabetic());
    if has_latin { word.chars().map(latin).collect() } else { word.into() }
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
    let mut short = String::with_capacity(word.len());
    for run in letters.chunk_by(|letter, next| letter == next) {
        short.extend(if run.len() > 2 { &run[..keep] } else { run });
    }
    short
}

fn is_word_character(letter: char) -> bool {
    letter.is_alphabetic() || letter == '\''
}

/// Splits a folded token into what is sung in turn. Each part has one or more readings of plain words.
pub fn parts(token: &str, language: Language) -> Vec<Vec<String>> {
    let has_digits = token.contains(|letter: char| letter.is_ascii_digit());
    let mut parts = Vec::new();
    // A currency's sign stands before the amount, but is sung after it.
    let mut currency = None;
    let mut rest = token;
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
            let (word, after) = split_while(rest, is_word_character);
            if word.contains(char::is_alphabetic) {
                parts.push(vec![word.to_owned()]);
            }
            rest = after;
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
