//! Keeps lyrics from being read as markup in the formats that have no escapes, and undoes that.
//!
//! There are two means. An invisible word joiner breaks up what would be markup. Where players would take even that
//! for markup, the character is replaced by its full-width form, which looks the same and means nothing.

/// U+2060, which has no width.
pub const WORD_JOINER: char = '\u{2060}';

/// From an ASCII character to its full-width form.
const FULL_WIDTH_OFFSET: u32 = 0xfee0;

/// The text with spaces in place of line ends and other characters that no format may hold.
pub fn one_line(text: &str) -> String {
    let is_forbidden = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace(is_forbidden, " ")
}

/// The rows of a subtitle, each escaped, with `separator` between them. A blank row would end a cue, so it is left out.
pub fn rows(text: &str, separator: &str, escape: impl Fn(&str) -> String) -> String {
    let rows = text.lines().map(one_line).filter(|row| !row.trim().is_empty());
    rows.map(|row| escape(&row)).collect::<Vec<_>>().join(separator)
}

fn full_width(letter: char) -> char {
    char::from_u32(u32::from(letter) + FULL_WIDTH_OFFSET).unwrap_or(letter)
}

/// Replaces the ASCII characters in `markup` by their full-width forms.
pub fn widen(text: &str, markup: &[char]) -> String {
    text.chars().map(|letter| if markup.contains(&letter) { full_width(letter) } else { letter }).collect()
}

/// Undoes [`widen`] and takes out the word joiners.
pub fn restore(text: &str, markup: &[char]) -> String {
    let narrow =
        |letter: char| markup.iter().copied().find(|&own| full_width(own) == letter).unwrap_or(letter);
    text.chars().filter(|&letter| letter != WORD_JOINER).map(narrow).collect()
}

/// Players turn every subtitle format into ASS, some without escaping it, and in ASS `\N` breaks the line.
pub fn guard_backslashes(text: &str) -> String {
    text.replace('\\', &format!("\\{WORD_JOINER}"))
}

/// The text for an element or a quoted attribute of XML or HTML.
pub fn xml(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(&one_line(text)).into_owned()
}
