//! Tells Latin letters, which can be pronounced, from other scripts.

use unicode_script::{Script, UnicodeScript};

/// A song counts as written in Latin letters if this share of its lines is. With a translation and a transcription under
/// each line, a third are. Set by judgement.
pub const LEAST_LATIN_SHARE: f32 = 0.2;

/// The script of a letter, unless it is Latin or belongs to all scripts.
fn foreign(letter: char) -> Option<Script> {
    if letter.is_ascii() || !letter.is_alphanumeric() {
        return None;
    }
    Some(letter.script())
        .filter(|script| ![Script::Latin, Script::Common, Script::Inherited].contains(script))
}

/// Whether a character is a letter of another script than Latin.
pub fn is_foreign(letter: char) -> bool {
    foreign(letter).is_some()
}

/// The name of the first script in `text` other than Latin.
pub fn foreign_script(text: &str) -> Option<&'static str> {
    text.chars().find_map(foreign).map(Script::full_name)
}

/// Whether at least half of the letters are Latin.
pub fn is_mostly_latin(text: &str) -> bool {
    text.is_ascii()
        || 2 * text.chars().filter_map(foreign).count() <= text.matches(char::is_alphabetic).count()
}
