//! Tells names and titles from sentences by their capitals.

use crate::Line;

/// The most bytes and words in the names of those who sing or wrote a part.
const LONGEST_NAMES: usize = 80;
const MOST_NAME_WORDS: usize = 8;
/// What joins names, or stands within one.
const JOINERS: [&str; 12] = ["&", "+", "/", "and", "with", "feat.", "ft.", "y", "et", "und", "de", "van"];
/// A title leaves words of up to this many letters in lower case.
const LONGEST_MINOR_WORD: usize = 4;

fn starts_small(word: &str) -> bool {
    word.chars().find(|letter| letter.is_alphanumeric()).is_some_and(char::is_lowercase)
}

/// Whether the text could name one or more people, as `Ann & Bo` does.
pub fn is_names(text: &str) -> bool {
    let text = text.trim();
    text.len() <= LONGEST_NAMES
        && text.contains(char::is_alphabetic)
        && !text.contains(['!', '?', '"', ':'])
        && !starts_small(text)
        && text.split_whitespace().count() <= MOST_NAME_WORDS
        && text.split_whitespace().all(|word| !starts_small(word) || JOINERS.contains(&word))
}

/// Capitals on all longer words, and no punctuation at the end.
pub fn is_title_case(line: &Line) -> bool {
    let mut small_words = 0;
    for (index, word) in line.words.iter().enumerate().filter(|(_, word)| starts_small(&word.text)) {
        if index == 0 || word.text.chars().count() > LONGEST_MINOR_WORD {
            return false;
        }
        small_words += 1;
    }
    2 * small_words <= line.words.len() && !line.text.ends_with([',', ';', '.'])
}
