//! From bytes to lines.

use std::borrow::Cow;

use crate::Error;

/// The largest file of lyrics or pronunciations that is read, in bytes.
pub const MAX_TEXT_BYTES: usize = 16 << 20;

/// Decodes up to `limit` bytes of UTF-8, or of UTF-16 with its byte-order mark.
pub fn decode_text(bytes: &[u8], limit: usize) -> Result<Cow<'_, str>, Error> {
    if bytes.len() > limit {
        return Err(Error::TooLong { limit: limit >> 20, what: "MB" });
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 without its mark is valid UTF-8 full of zeros.
    if malformed || text.contains('\0') { Err(Error::Encoding) } else { Ok(text) }
}

/// The trimmed lines of a text with any line ends, numbered from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = text
        .split("\r\n")
        .flat_map(|part| part.trim_end_matches('\r').split(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']));
    (1..)
        .zip(all.map(|line| line.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}')))
}

/// The fields of each line of a small table that has any, without comments.
pub fn rows(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    lines(text).filter(|(_, line)| !line.starts_with(";;;")).filter_map(|(number, line)| {
        let fields = line.split(|letter: char| letter.is_whitespace() || ",;\"".contains(letter));
        let fields: Vec<&str> =
            fields.filter(|field| !field.is_empty()).take_while(|field| !field.starts_with('#')).collect();
        (!fields.is_empty()).then_some((number, fields))
    })
}

/// Reads seconds (`63.5`) or a clock time (`1:03.5`, `0:01:03,5`).
pub fn parse_time(text: &str) -> Option<f64> {
    let text = text.trim().replace(',', ".");
    let valid = text.matches(':').count() <= 2
        && text.chars().all(|letter| letter.is_ascii_digit() || ":.".contains(letter));
    let seconds = text.split(':').try_fold(0.0, |total, part| Some(total * 60.0 + part.parse::<f64>().ok()?));
    seconds.filter(|seconds| valid && seconds.is_finite())
}

/// The extensions of the lyrics files that are looked for in folders.
pub const LYRICS_EXTENSIONS: [&str; 2] = ["lrc", "txt"];
