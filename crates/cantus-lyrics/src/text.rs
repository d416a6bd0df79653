//! From bytes to lines, and from words to the forms in which they are compared.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::Error;
use crate::recording::recording_type;

/// The largest file of lyrics or pronunciations that is read, in bytes.
pub const MAX_TEXT_BYTES: usize = 16 << 20;

/// The extensions of the lyrics files that are looked for in folders, the preferred one first.
pub const LYRICS_EXTENSIONS: [&str; 7] = ["txt", "lrc", "srt", "vtt", "ass", "ssa", "ttml"];

/// The most lines in a text. A spreadsheet may save 2^20 empty rows.
const MAX_LINES: usize = 1_100_000;

/// How many bytes of a file that is not read are looked at to name the cause.
const SNIFFED_BYTES: usize = 4096;

/// Decodes up to `limit` bytes of UTF-8, or of UTF-16 with its byte-order mark.
///
/// # Errors
///
/// [`Error::Recording`] or [`Error::Binary`] if the bytes are not text, [`Error::TooLong`] past the limit, and
/// [`Error::Encoding`] for text in another encoding.
pub fn decode_text(bytes: &[u8], limit: usize) -> Result<Cow<'_, str>, Error> {
    if bytes.len() > limit {
        return Err(why_not_text(bytes).unwrap_or(Error::TooLong { limit: limit >> 20, what: "MB" }));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 without its mark is valid UTF-8 full of zeros.
    if malformed || text.contains('\0') {
        return Err(why_not_text(bytes).unwrap_or(Error::Encoding));
    }
    Ok(text)
}

/// The error for bytes that are not text in any encoding.
fn why_not_text(bytes: &[u8]) -> Option<Error> {
    if encoding_rs::Encoding::for_bom(bytes).is_some() {
        return None;
    }
    if let Some(kind) = recording_type(bytes) {
        return Some(Error::Recording { extension: kind.extension });
    }
    // A tenth of random bytes are control codes. UTF-16 has single zeros, and a few codes for its punctuation.
    let head = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    let controls = head.iter().filter(|byte| matches!(byte, 1..=8 | 14..=31)).count();
    let has_zero_run = head.windows(4).any(|run| run == [0; 4]);
    (has_zero_run || 20 * controls > head.len()).then_some(Error::Binary)
}

/// The lines of a text with any line ends, numbered from 1.
pub(crate) fn untrimmed_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    let lines = text.split("\r\n").flat_map(|part| part.trim_end_matches('\r').split(LINE_ENDS));
    (1..).zip(lines)
}

/// The trimmed lines of a text with any line ends, numbered from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    untrimmed_lines(text).map(|(number, line)| (number, trim(line)))
}

/// The text without spaces and byte-order marks around it.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}')
}

/// Refuses a text that is past the limits of size, before memory is spent on each of its lines.
pub(crate) fn check_size(text: &str) -> Result<(), Error> {
    // Text that was read as UTF-16 grows by up to a half.
    if text.len() > MAX_TEXT_BYTES * 3 / 2 {
        return Err(Error::TooLong { limit: MAX_TEXT_BYTES >> 20, what: "MB" });
    }
    if text.len() >= MAX_LINES && untrimmed_lines(text).nth(MAX_LINES).is_some() {
        return Err(Error::TooLong { limit: MAX_LINES, what: "lines" });
    }
    Ok(())
}

/// Reads seconds (`63.5`) or a clock time (`1:03.5`, `0:01:03,5`).
///
/// ```
/// assert_eq!(cantus_lyrics::parse_time("1:03,5"), Some(63.5));
/// ```
pub fn parse_time(text: &str) -> Option<f64> {
    let text = text.trim();
    let is_allowed = |letter: char| letter.is_ascii_digit() || ":.,".contains(letter);
    if !text.chars().all(is_allowed) || text.matches(':').count() > 2 {
        return None;
    }
    let mut seconds = 0.0;
    for part in text.replace(',', ".").split(':') {
        seconds = seconds * 60.0 + part.parse::<f64>().ok()?;
    }
    seconds.is_finite().then_some(seconds)
}

/// Whether a space-separated token is a word, and not loose punctuation.
pub(crate) fn is_word(token: &str) -> bool {
    token.contains(char::is_alphanumeric)
}

/// Splits a text before the first character that does not belong.
pub(crate) fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|letter| !belongs(letter)).unwrap_or(text.len()))
}

/// Lower case, composed accents, one kind of apostrophe, and no invisible characters.
pub fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase().replace('`', "'");
    }
    let visible = word.chars().filter_map(|letter| match letter {
        '’' | '‘' | 'ʼ' | '`' | '´' | '′' => Some('\''),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        other => Some(other),
    });
    visible.nfkc().flat_map(char::to_lowercase).collect()
}

/// A word in lower case and without the punctuation around it, as language models and searches know it.
pub fn plain_word(word: &str) -> String {
    fold(word).trim_matches(|letter: char| !letter.is_alphanumeric()).into()
}

/// Lower-case letters and digits without accents or apostrophes, with single spaces between words.
pub(crate) fn comparable(text: &str) -> String {
    let mut key = String::with_capacity(text.len());
    let mut push = |letter: char| {
        if letter.is_ascii_alphanumeric() {
            key.push(letter.to_ascii_lowercase());
        } else if letter.is_alphanumeric() {
            key.extend(letter.to_lowercase());
        } else if !matches!(letter, '\'' | '’') && !key.is_empty() && !key.ends_with(' ') {
            key.push(' ');
        }
    };
    if text.is_ascii() {
        text.chars().for_each(&mut push);
    } else {
        text.nfkd().filter(|&letter| !is_combining_mark(letter)).for_each(&mut push);
    }
    key.truncate(key.trim_end().len());
    key
}
