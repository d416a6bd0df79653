//! Takes the time stamps out of an LRC file.

use super::TOO_MANY_WORDS;
use crate::{Error, MAX_TEXT_BYTES, parse_time, text};

/// A spreadsheet may save a million empty rows.
const MAX_LINES: usize = 1_100_000;

/// The stamp at the start of `text`, and what follows it.
fn stamp(text: &str, open: char, close: char) -> Option<(f64, &str)> {
    let rest = text.strip_prefix(open)?;
    let length = rest.find(|letter: char| !letter.is_ascii_digit() && !":.,".contains(letter))?;
    let (time, after) = rest.split_at(length);
    // Some players write hundredths after a second colon.
    let time = match time.rsplit_once(':') {
        Some((clock, hundredths)) if clock.contains(':') && !hundredths.contains(['.', ',']) => {
            format!("{clock}.{hundredths}")
        }
        Some(_) => time.to_owned(),
        None => return None,
    };
    Some((parse_time(&time)?, after.strip_prefix(close)?))
}

fn without_word_stamps(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some(letter) = text.chars().next() {
        match stamp(text, '<', '>').or_else(|| stamp(text, '[', ']')) {
            Some((_, after)) => text = after,
            None => {
                plain.push(letter);
                text = &text[letter.len_utf8()..];
            }
        }
    }
    plain.trim().into()
}

/// The lines without stamps. A line with several stands once for each, at its place in time.
pub fn in_sung_order(text: &str) -> Result<Vec<String>, Error> {
    let (mut timed, mut latest, mut repeats, mut size) = (Vec::new(), 0.0, false, 0);
    for (number, mut line) in text::lines(text) {
        if number > MAX_LINES {
            return Err(Error::TooLong { limit: MAX_LINES, what: "lines" });
        }
        let mut times = Vec::new();
        while let Some((time, after)) = stamp(line, '[', ']') {
            times.push(time);
            line = after.trim_start();
        }
        repeats |= times.len() > 1;
        latest = times.first().copied().unwrap_or(latest);
        times.resize(times.len().max(1), latest);
        size += times.len() * (line.len() + 1);
        if size > MAX_TEXT_BYTES {
            return Err(TOO_MANY_WORDS);
        }
        let plain = without_word_stamps(line);
        timed.extend(times.into_iter().map(|time| (time, plain.clone())));
    }
    // Without repeats the file's order is the song's, even where its old times are wrong.
    if repeats {
        timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    Ok(timed.into_iter().map(|(_, line)| line).collect())
}
