//! LRC, and enhanced LRC with its stamps for words.
//!
//! A line has one or more stamps such as `[01:03.50]` and lasts until the next stamp. Stamps within it, in angle or
//! square brackets, time the text that follows them. `[offset:500]` makes everything half a second earlier.

use super::builder::{self, Fragment};
use super::clock::{hundredths, minutes_and_hundredths as stamp, tidy};
use super::escape::{self, WORD_JOINER};
use super::pieces::{Detail, pieces, shown_lines};
use crate::lyrics::TOO_MANY_WORDS;
use crate::text::{self, MAX_TEXT_BYTES, parse_time, split_while};
use crate::{Error, Language, Metadata, TimedLine, TimedLyrics};

/// A line stays up through a shorter pause than this, in seconds.
const LONGEST_HELD_PAUSE: f64 = 1.0;
/// How long the last line or word of a file lasts if no stamp ends it, in seconds a word. Set by judgement.
const OPEN_END_PER_WORD: f64 = 0.6;
/// Readers of enhanced LRC end a word at an opening bracket, whatever follows it.
const WORD_MARKUP: [char; 4] = ['[', ']', '<', '>'];

/// `detail` is `None` for plain LRC.
pub fn write(lyrics: &TimedLyrics, detail: Option<Detail>) -> String {
    let mut out = headers(&lyrics.metadata);
    let lines = shown_lines(lyrics);
    for (index, line) in lines.iter().enumerate() {
        out += &detail.and_then(|detail| enhanced_line(line, detail)).unwrap_or_else(|| plain_line(line));
        if lines.get(index + 1).is_none_or(|next| next.start - line.end > LONGEST_HELD_PAUSE) {
            out += &format!("[{}]\n", stamp(line.end));
        }
    }
    out
}

fn headers(metadata: &Metadata) -> String {
    let named = [("ti", &metadata.title), ("ar", &metadata.artist), ("al", &metadata.album)];
    let named = named.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
    let other = metadata.other.iter().map(|(name, value)| (name.as_str(), value));
    let header = |(name, value): (&str, &String)| {
        format!("[{name}:{}]\n", escape::widen(&escape::one_line(value), &['[', ']']))
    };
    named.chain(other.filter(|(name, _)| builder::is_other_header(name))).map(header).collect()
}

fn plain_line(line: &TimedLine) -> String {
    let text = escape::one_line(&line.text());
    let mut safe = String::from(guard_start(&text));
    for letter in text.chars() {
        if safe.ends_with(['[', '<']) && (letter.is_ascii_digit() || letter == '-') {
            safe.push(WORD_JOINER);
        }
        safe.push(letter);
    }
    format!("[{}]{safe}\n", stamp(line.start))
}

/// A word joiner if the text begins like a further tag or a singer's label.
fn guard_start(text: &str) -> &'static str {
    if text.starts_with('[') || split_voice(text).is_some() { "\u{2060}" } else { "" }
}

fn enhanced_line(line: &TimedLine, detail: Detail) -> Option<String> {
    let pieces = pieces(line, detail);
    // lrc-kit ignores the word stamps of a line whose own stamp is zero.
    let mut out = format!("[{}]", stamp(line.start.max(0.01)));
    for (index, piece) in pieces.iter().enumerate() {
        let text = escape::widen(&piece.text, &WORD_MARKUP);
        let guard = if index == 0 { guard_start(&text) } else { "" };
        // The space goes before the stamp that ends the word, since readers drop a stamp that has only a space.
        out += &format!("<{}>{guard}{text}{}", stamp(piece.start), piece.space());
        if pieces.get(index + 1).is_none_or(|next| hundredths(next.start) > hundredths(piece.end)) {
            out += &format!("<{}>", stamp(piece.end));
        }
    }
    (!pieces.is_empty()).then(|| out + "\n")
}

/// The stamp at the start of `text`, and what follows it.
fn split_stamp(text: &str, open: char, close: char) -> Option<(f64, &str)> {
    let inside = text.strip_prefix(open)?;
    let (time, after) = split_while(inside, |letter| letter.is_ascii_digit() || ":.,".contains(letter));
    let after = after.strip_prefix(close)?;
    let (clock, last) = time.rsplit_once(':')?;
    // Some players write hundredths after a second colon.
    let has_hundredths = clock.contains(':') && !last.contains(['.', ',']);
    let seconds = if has_hundredths { parse_time(&format!("{clock}.{last}"))? } else { parse_time(time)? };
    Some((seconds, after))
}

pub fn is_stamped(line: &str) -> bool {
    split_stamp(line, '[', ']').is_some()
}

/// Takes off the label of a duet's part: `v1:`, or `M:`, `F:` and `D:` for male, female and duet.
fn split_voice(text: &str) -> Option<(&str, &str)> {
    let (label, after) = split_while(text.trim_start(), |letter| letter.is_ascii_alphanumeric());
    let is_numbered = label
        .strip_prefix(['v', 'V'])
        .is_some_and(|number| number.len() <= 4 && number.parse::<u16>().is_ok());
    (is_numbered || matches!(label, "M" | "F" | "D")).then_some((label, after.strip_prefix(':')?))
}

/// The name, in lower case, and the value of a line such as `[ar:Ann]`.
fn split_header(line: &str) -> Option<(String, &str)> {
    let (name, value) = line.strip_prefix('[')?.strip_suffix(']')?.split_once(':')?;
    let name = name.trim();
    let is_short =
        ["ti", "ar", "al", "by", "offset", "length"].iter().any(|known| known.eq_ignore_ascii_case(name));
    // A section tag such as `[Chorus: Ann]` has a capital.
    let is_plain =
        !name.is_empty() && name.chars().all(|letter| letter.is_ascii_lowercase() || letter == '#');
    (is_short || is_plain).then(|| (name.to_ascii_lowercase(), value))
}

/// A line of the file at one of its stamps.
#[derive(Debug, Clone)]
pub struct Row {
    /// Seconds, with the offset applied; `None` for a line without a stamp.
    pub stamp: Option<f64>,
    pub voice: Option<String>,
    /// The text between the stamps for words, each part with its start in seconds after the line's stamp.
    parts: Vec<(f64, String)>,
}

impl Row {
    fn new(line: &str, first_stamp: Option<f64>) -> Self {
        let origin = first_stamp.unwrap_or(0.0);
        let mut parts = Vec::new();
        let mut part = (0.0, String::new());
        let mut rest = line;
        while let Some(letter) = rest.chars().next() {
            if let Some((seconds, after)) =
                split_stamp(rest, '<', '>').or_else(|| split_stamp(rest, '[', ']'))
            {
                parts.push(std::mem::replace(&mut part, (seconds - origin, String::new())));
                rest = after;
            } else {
                part.1.push(letter);
                rest = &rest[letter.len_utf8()..];
            }
        }
        parts.push(part);

        let mut voice = None;
        if let Some((_, first)) = parts.iter_mut().find(|(_, text)| !text.trim().is_empty())
            && let Some((label, after)) = split_voice(first)
        {
            voice = Some(label.to_owned());
            *first = after.to_owned();
        }
        for (_, text) in &mut parts {
            *text = escape::restore(text, &WORD_MARKUP);
        }
        Self { stamp: first_stamp, voice, parts }
    }

    /// The text without stamps.
    pub fn text(&self) -> String {
        self.parts.iter().map(|(_, text)| text.as_str()).collect::<String>().trim().into()
    }

    /// The timed line, given when the next one begins.
    fn to_line(&self, start: f64, next_start: Option<f64>) -> TimedLine {
        let (last_offset, last_text) = &self.parts[self.parts.len() - 1];
        let last_start = start + last_offset;
        let end = match last_text.split_whitespace().count() {
            0 => last_start,
            words => next_start
                .filter(|&next| next > last_start)
                .unwrap_or(last_start + OPEN_END_PER_WORD * words as f64),
        };
        if self.parts.len() == 1 {
            return builder::untimed_line(last_text, start..end);
        }
        let fragment = |(index, (offset, text)): (usize, &(f64, String))| {
            let until = self.parts.get(index + 1).map_or(end, |(next_offset, _)| start + next_offset);
            Fragment::new(text.clone(), start + offset..until)
        };
        let fragments: Vec<Fragment> = self.parts.iter().enumerate().map(fragment).collect();
        builder::line_of(&fragments, start..end)
    }
}

/// The content of an LRC file.
#[derive(Default)]
pub struct File {
    /// In the order of the file, blank ones included. A line with several stamps is there for each.
    pub rows: Vec<Row>,
    /// Whether any line has several stamps.
    pub has_repeats: bool,
    pub metadata: Metadata,
    language: Option<String>,
    /// In seconds; 0 if the file does not say.
    length: f64,
    /// In seconds, by which all stamps are made earlier.
    offset: f64,
}

impl File {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut file = Self::default();
        let mut size = 0;
        for (_, mut line) in text::lines(text) {
            if let Some((name, value)) = split_header(line) {
                file.read_header(&name, value.trim());
                continue;
            }
            let mut stamps = Vec::new();
            while let Some((seconds, after)) = split_stamp(line, '[', ']') {
                stamps.push(seconds);
                line = after.trim_start();
            }
            // Stamps multiply a line, and so could make a small file large.
            size += stamps.len() * (line.len() + size_of::<Row>());
            if size > 2 * MAX_TEXT_BYTES {
                return Err(TOO_MANY_WORDS);
            }
            let row = Row::new(line, stamps.first().copied());
            let repeats: Vec<Row> =
                stamps.iter().skip(1).map(|&seconds| Row { stamp: Some(seconds), ..row.clone() }).collect();
            file.has_repeats |= !repeats.is_empty();
            file.rows.push(row);
            file.rows.extend(repeats);
        }
        for stamp in file.rows.iter_mut().filter_map(|row| row.stamp.as_mut()) {
            *stamp = tidy(*stamp - file.offset);
        }
        Ok(file)
    }

    fn read_header(&mut self, name: &str, value: &str) {
        match name {
            "offset" => self.offset = value.parse::<f64>().unwrap_or(0.0) / 1000.0,
            "length" => self.length = tidy(parse_time(value).unwrap_or(0.0)),
            "la" | "language" if let Ok(language) = value.parse::<Language>() => {
                self.language = Some(language.code().into());
            }
            _ => builder::keep_header(&mut self.metadata, name, &escape::restore(value, &['[', ']'])),
        }
    }

    /// Puts the rows in the order of their stamps. One without a stamp stays behind the row before it.
    pub fn sort(&mut self) {
        let mut latest = -1.0;
        let mut keyed: Vec<(f64, Row)> = Vec::with_capacity(self.rows.len());
        for row in self.rows.drain(..) {
            latest = row.stamp.unwrap_or(latest);
            keyed.push((latest, row));
        }
        keyed.sort_by(|(stamp, _), (other, _)| stamp.total_cmp(other));
        self.rows.extend(keyed.into_iter().map(|(_, row)| row));
    }
}

/// A line without a stamp shares the stamp before it, and is unsung if there is none.
pub fn read(text: &str) -> Result<TimedLyrics, Error> {
    let mut file = File::parse(text)?;
    file.sort();
    let stamps: Vec<f64> = file.rows.iter().filter_map(|row| row.stamp).collect();
    let mut lines: Vec<TimedLine> = Vec::new();
    let mut latest = None;
    let mut voice = None;
    let mut stanza = 0;
    for row in &file.rows {
        latest = row.stamp.or(latest);
        // A label holds until the next one.
        voice = row.voice.as_ref().or(voice);
        if row.text().is_empty() {
            if row.stamp.is_none() {
                stanza = lines.last().map_or(0, |line| line.stanza + 1);
            }
            continue;
        }
        let mut line = match latest {
            Some(start) => {
                row.to_line(start, stamps.get(stamps.partition_point(|&stamp| stamp <= start)).copied())
            }
            None => builder::untimed_line(&row.text(), 0.0..0.0),
        };
        line.sung = latest.is_some();
        line.stanza = stanza;
        line.voice = voice.cloned();
        lines.push(line);
    }
    Ok(TimedLyrics {
        lines,
        duration: file.length,
        language: file.language,
        metadata: file.metadata,
        ..TimedLyrics::default()
    })
}
