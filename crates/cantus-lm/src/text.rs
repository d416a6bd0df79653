//! Cuts a text into lines and tokens.

use crate::error::Error;

/// The largest text or ARPA file, in bytes: about 180 million words.
pub const MAX_BYTES: usize = 1 << 30;

/// The lines of a text with any line ends, after its byte order mark.
pub fn lines(text: &str) -> Result<impl Iterator<Item = &str>, Error> {
    if text.len() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    let lines = text.trim_start_matches('\u{feff}').split_terminator('\n');
    Ok(lines.flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

/// The tokens of a line, without the sentence marks that other toolkits write.
pub fn tokens(line: &str) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace().filter(|token| !matches!(*token, "<s>" | "</s>"))
}
