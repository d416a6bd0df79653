//! Turns a file of any format into rows of text, with the times and voices that the format gives.

use super::item::Row;
use super::{furniture, html};
use crate::format::lrc;
use crate::lyrics::TOO_MANY_WORDS;
use crate::script::{is_foreign, is_mostly_latin};
use crate::text::{self, comparable, is_word};
use crate::{Error, Format, MAX_WORDS, TimedLyrics};

// Probabilities that a row is unsung, set by judgement.
/// A subtitle's later row: mostly the rest of a long line, sometimes a translation.
const LATER_ROW: f32 = 0.2;
/// A line without a stamp, among lines that have one.
const UNSTAMPED: f32 = 0.4;
/// The first line, if `---` or `===` is under it.
const UNDERLINED: f32 = 0.25;
/// What a timed file calls unsung, or an opening line that holds the artist's name.
const KNOWN_UNSUNG: f32 = 0.9;

/// The artist is looked for in this many opening lines.
const OPENING_LINES: usize = 3;
/// Tags and chords are not words, so a text may have more tokens than [`MAX_WORDS`].
const MAX_TOKENS: usize = 4 * MAX_WORDS;

pub fn rows(text: &str) -> Result<Vec<Row>, Error> {
    let mut rows = match Format::of_text(text) {
        None | Some(Format::Lrc) => pasted_rows(&html::to_text(text))?,
        Some(format) => timed_rows(&TimedLyrics::parse_as(text, format)?),
    };
    if rows.iter().flat_map(|row| row.text.split_whitespace()).nth(MAX_TOKENS).is_some() {
        return Err(TOO_MANY_WORDS);
    }
    // Two blank lines say all that more would.
    let mut blanks = 0;
    rows.retain(|row| {
        blanks = if row.text.is_empty() { blanks + 1 } else { 0 };
        blanks <= 2
    });
    Ok(split_translations(rows))
}

/// Some files have each line's translation in another script on the line itself. It gets a row of its own.
fn split_translations(rows: Vec<Row>) -> Vec<Row> {
    let translated = rows.iter().filter(|row| translation_start(&row.text).is_some()).count();
    if 2 * translated <= rows.iter().filter(|row| is_word(&row.text)).count() {
        return rows;
    }
    let mut split = Vec::new();
    for mut row in rows {
        let translation = translation_start(&row.text).map(|start| row.text.split_off(start));
        if translation.is_some() {
            row.text.truncate(row.text.trim_end_matches([' ', '/', '|', '(', '（', '【', '「']).len());
        }
        split.push(row);
        split.extend(translation.map(|text| Row::new(&text)));
    }
    split
}

/// Where another script begins, in a row that starts in Latin letters and does not return to them.
fn translation_start(text: &str) -> Option<usize> {
    let start = text.find(is_foreign)?;
    let (original, translation) = text.split_at(start);
    let is_split =
        is_word(original) && !original.ends_with(char::is_alphabetic) && !is_mostly_latin(translation);
    is_split.then_some(start)
}

fn pasted_rows(text: &str) -> Result<Vec<Row>, Error> {
    // Some files have stamps for their words only.
    if Format::of_text(text) == Some(Format::Lrc) || text.contains("<00:") {
        return Ok(lrc_rows(lrc::File::parse(text)?));
    }
    let lines = text::lines(text).flat_map(|(_, line)| furniture::unglue(line));
    let mut rows: Vec<Row> = lines.map(Row::new).collect();
    if let Some(first) = rows.iter().position(|row| !row.text.is_empty())
        && rows
            .get(first + 1)
            .is_some_and(|next| next.text.starts_with("---") || next.text.starts_with("==="))
    {
        rows[first].doubt = UNDERLINED;
    }
    Ok(rows)
}

fn lrc_rows(mut file: lrc::File) -> Vec<Row> {
    // Without repeats the file's order is the song's, even where its old times are wrong.
    if file.has_repeats {
        file.sort();
    }
    let mut rows = Vec::new();
    let mut voice = None;
    for row in &file.rows {
        // A label holds until the next one.
        voice = row.voice.as_ref().or(voice);
        rows.push(Row { text: row.text(), stamp: row.stamp, voice: voice.cloned(), doubt: 0.0 });
    }
    let mut worded: Vec<&mut Row> = rows.iter_mut().filter(|row| is_word(&row.text)).collect();
    if 2 * worded.iter().filter(|row| row.stamp.is_some()).count() >= worded.len() {
        let last_stamped = worded.iter().rposition(|row| row.stamp.is_some()).unwrap_or(0);
        // The rest of a file that is stamped only in part is sung as usual.
        for row in worded.iter_mut().take(last_stamped + 2).filter(|row| row.stamp.is_none()) {
            row.doubt = UNSTAMPED;
        }
    }
    if let Some(artist) = file.metadata.artist.as_deref().map(comparable).filter(|artist| !artist.is_empty())
    {
        for row in worded.iter_mut().take(OPENING_LINES) {
            if row.text.split(" - ").any(|part| comparable(part) == artist) {
                row.doubt = KNOWN_UNSUNG;
            }
        }
    }
    rows
}

fn timed_rows(timed: &TimedLyrics) -> Vec<Row> {
    let mut rows = Vec::new();
    for (index, line) in timed.lines.iter().enumerate() {
        if index > 0 && timed.lines[index - 1].stanza != line.stanza {
            rows.push(Row::default());
        }
        for (number, text) in text::lines(&line.text()) {
            let mut row = Row { voice: line.voice.clone(), ..Row::new(text) };
            if !line.sung {
                row.doubt = KNOWN_UNSUNG;
            } else if number > 1 {
                row.doubt = LATER_ROW;
            } else {
                row.stamp = Some(line.start);
            }
            rows.push(row);
        }
    }
    rows
}
