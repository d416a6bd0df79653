//! The words of lyrics, as the Jam-ALT benchmark counts them (Cífka et al., 2024).
//!
//! Its `alt-eval` package runs the Moses tokeniser and keeps the tokens that have letters or digits. Here one pass
//! finds the same words, by giving each character a role from its neighbours.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_script::{Script, UnicodeScript};

/// The living scripts without spaces between words. Each of their characters counts as a word.
const UNSPACED_SCRIPTS: [Script; 9] = [
    Script::Han,
    Script::Hiragana,
    Script::Katakana,
    Script::Khmer,
    Script::Lao,
    Script::Myanmar,
    Script::Tai_Tham,
    Script::Thai,
    Script::Tibetan,
];

/// What a character does to the word that is being read.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Continues,
    Begins,
    Ends,
    StandsAlone,
    Separates,
    /// It is left out, and the word goes on: `u.s.a.` is `usa`.
    Vanishes,
}

/// A place in a text.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a [char],
    index: usize,
}

impl Cursor<'_> {
    /// The character at an offset from here; a space beyond the text's ends.
    fn at(self, offset: isize) -> char {
        self.index.checked_add_signed(offset).and_then(|index| self.text.get(index)).copied().unwrap_or(' ')
    }

    /// Whether a word begins with `start` and ends just before here, in any letter case.
    fn follows(self, start: &str) -> bool {
        let length = start.chars().count() as isize;
        let letters = (-length..0).flat_map(|offset| self.at(offset).to_lowercase());
        letters.eq(start.chars()) && !is_word_character(self.at(-length - 1))
    }
}

fn is_letter(character: char) -> bool {
    character.is_alphabetic() || is_combining_mark(character)
}

/// Fractions and superscripts are numeric too, but count as symbols.
fn is_digit(character: char) -> bool {
    character.is_ascii_digit() || (character.is_numeric() && character.script() != Script::Common)
}

fn is_word_character(character: char) -> bool {
    is_letter(character) || is_digit(character) || character == '_'
}

fn letter_role(here: Cursor) -> Role {
    let script = here.at(0).script();
    let script_before = here.at(-1).script();
    let changes_script = here.at(0).is_alphabetic()
        && here.at(-1).is_alphabetic()
        && ![script, Script::Common, Script::Inherited].contains(&script_before)
        && script != Script::Inherited;
    if UNSPACED_SCRIPTS.contains(&script) {
        Role::StandsAlone
    } else if changes_script {
        Role::Begins
    } else {
        Role::Continues
    }
}

/// `geht's` and `wie'n` are two words each.
fn german_apostrophe_role(here: Cursor) -> Role {
    let is_contraction = match here.at(1) {
        's' | 'S' => true,
        'n' | 'N' => here.follows("wie") || here.follows("für"),
        _ => false,
    };
    if is_contraction && !is_word_character(here.at(2)) { Role::Begins } else { Role::Continues }
}

/// English splits before an apostrophe (`don 't`), French and Italian after it (`l' amour`). One at the edge of a
/// word stays with it (`'cause`).
fn apostrophe_role(here: Cursor, language: &str, split_two_back: bool) -> Role {
    let split = match language {
        "en" => Role::Begins,
        "fr" | "it" => Role::Ends,
        "de" => return german_apostrophe_role(here),
        _ => return Role::Continues,
    };
    let before = here.at(-1);
    let after = here.at(1);
    if is_word_character(before) != is_word_character(after) {
        Role::Continues
    } else if is_letter(before) && is_letter(after) {
        // Moses uses up the letter after a split, so `rock'n'roll` is `rock 'n'roll`.
        if split_two_back { Role::Continues } else { split }
    } else if language == "en" && is_digit(before) && is_letter(after) {
        if after == 's' { Role::Begins } else { Role::Continues }
    } else {
        Role::Separates
    }
}

fn punctuation_role(here: Cursor) -> Role {
    let before = here.at(-1);
    let after = here.at(1);
    let is_in_word = |character: char| is_word_character(character) || "'*".contains(character);
    match here.at(0) {
        '_' => Role::StandsAlone,
        '*' => Role::Vanishes,
        '-' if !is_in_word(before) || !is_in_word(after) => Role::Vanishes,
        '.' if before != '.' && after != '.' => Role::Vanishes,
        ',' if is_digit(before) && is_digit(after) => Role::Vanishes,
        _ => Role::Separates,
    }
}

/// Composed characters, with one kind of apostrophe and of hyphen. Two apostrophes in a row are a quotation mark.
fn normalised(text: &str) -> Vec<char> {
    let text: String = text.nfc().collect();
    let text = text.replace("''", " ").replace(['‘', '’', '‚'], "'").replace("''", " ");
    text.replace('–', "-").chars().collect()
}

/// The words of a transcript in lower case and without punctuation, as Jam-ALT's `alt-eval` splits them.
/// `language` is an ISO 639-1 code, and decides where an apostrophe splits a word.
///
/// ```
/// use cantus_eval::lyrics_words;
///
/// assert_eq!(lyrics_words("Don’t stop, worn-out", "en"), ["don", "'t", "stop", "worn", "out"]);
/// assert_eq!(lyrics_words("C'est l'été !", "fr"), ["c'", "est", "l'", "été"]);
/// ```
#[doc(alias = "tokenize")]
pub fn lyrics_words(text: &str, language: &str) -> Vec<String> {
    let text = normalised(text);
    let mut spaced = String::new();
    let mut last_split_apostrophe = None;
    for (index, &character) in text.iter().enumerate() {
        let here = Cursor { text: &text, index };
        let role = if character == '\'' {
            let split_two_back = last_split_apostrophe.is_some_and(|last| last + 2 == index);
            apostrophe_role(here, language, split_two_back)
        } else if is_letter(character) || is_digit(character) {
            letter_role(here)
        } else {
            punctuation_role(here)
        };
        if character == '\'' && matches!(role, Role::Begins | Role::Ends) {
            last_split_apostrophe = Some(index);
        }
        match role {
            Role::Continues => spaced.push(character),
            Role::Begins => spaced.extend([' ', character]),
            Role::Ends => spaced.extend([character, ' ']),
            Role::StandsAlone => spaced.extend([' ', character, ' ']),
            Role::Separates => spaced.push(' '),
            Role::Vanishes => {}
        }
    }
    spaced.split(' ').filter(|token| token.contains(is_word_character)).map(str::to_lowercase).collect()
}
