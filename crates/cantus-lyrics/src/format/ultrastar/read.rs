use std::collections::BTreeMap;

use super::notes::{NoteRow, split_number};
use crate::format::builder::{self, Fragment};
use crate::format::escape::WORD_JOINER;
use crate::{Error, Language, TimedLyrics, text};

pub fn read(text: &str) -> Result<TimedLyrics, Error> {
    let mut reader = Reader::default();
    // A space at the end of a note's line ends its word.
    for (number, line) in text::untrimmed_lines(text) {
        let line = line.trim_start();
        let error = |expected| Error::Syntax { line: number, expected };
        if let Some(header) = line.strip_prefix('#') {
            let (name, value) = header.split_once(':').unwrap_or((header, ""));
            reader.read_header(&name.trim().to_lowercase(), value.trim());
        } else if let Some(row) = NoteRow::parse(line) {
            reader.read_note(row).ok_or(error("a header such as #BPM:300 before the notes"))?;
        } else if let Some(beats) = line.strip_prefix('-') {
            reader.read_line_break(beats);
        } else if let Some((player, _)) = line.strip_prefix('P').and_then(split_number) {
            reader.end_line();
            reader.player = Some(player as u8);
            reader.origin = 0.0;
        } else if matches!(line.trim_end(), "E" | "END") {
            break;
        } else if !line.is_empty() {
            return Err(error("a note such as `: 12 4 7 la`, or `-` to end a line"));
        }
    }
    reader.end_line();
    reader.lyrics.lines.sort_by(|line, other| line.start.total_cmp(&other.start));
    Ok(reader.lyrics)
}

#[derive(Default)]
struct Reader {
    lyrics: TimedLyrics,
    beats_per_minute: Option<f64>,
    gap_seconds: f64,
    /// Whether beats count from the start of their line.
    is_relative: bool,
    /// The beat from which they count.
    origin: f64,
    singers: BTreeMap<u8, String>,
    player: Option<u8>,
    /// The notes of the line so far.
    fragments: Vec<Fragment>,
}

impl Reader {
    fn read_header(&mut self, name: &str, value: &str) {
        let number = split_number(value).map(|(number, _)| number);
        let player =
            name.trim_start_matches("duetsinger").strip_prefix('p').and_then(|number| number.parse().ok());
        match name {
            "bpm" => self.beats_per_minute = number.filter(|&number| number > 0.0),
            "gap" => self.gap_seconds = number.unwrap_or(0.0) / 1000.0,
            "relative" => self.is_relative = value.eq_ignore_ascii_case("yes"),
            "language" if let Ok(language) = value.parse::<Language>() => {
                self.lyrics.language = Some(language.code().into());
            }
            _ if let Some(player) = player => {
                self.singers.extend(builder::voice(value).map(|name| (player, name)))
            }
            _ => builder::keep_header(&mut self.lyrics.metadata, name, value),
        }
    }

    /// `None` if the tempo is not known.
    fn read_note(&mut self, row: NoteRow) -> Option<()> {
        let beat_seconds = 60.0 / (4.0 * self.beats_per_minute?);
        let start = self.gap_seconds + (self.origin + row.start) * beat_seconds;
        let seconds = start..start + row.length * beat_seconds;
        self.fragments.push(Fragment { text: without_holds(row.text), seconds, note: Some(row.note) });
        Some(())
    }

    /// In relative mode, the break's last number moves the origin.
    fn read_line_break(&mut self, beats: &str) {
        self.end_line();
        if self.is_relative
            && let Some((first, rest)) = split_number(beats)
        {
            self.origin += split_number(rest).map_or(first, |(second, _)| second);
        }
    }

    fn end_line(&mut self) {
        let fragments = std::mem::take(&mut self.fragments);
        let (Some(first), Some(last)) = (fragments.first(), fragments.last()) else { return };
        let mut line = builder::line_of(&fragments, first.seconds.start..last.seconds.end);
        line.voice =
            self.player.map(|player| self.singers.get(&player).cloned().unwrap_or(format!("P{player}")));
        if !line.text().is_empty() {
            self.lyrics.lines.push(line);
        }
    }
}

/// A tilde after a word joiner is text.
fn without_holds(text: &str) -> String {
    let mut plain = String::new();
    let mut is_escaped = false;
    for letter in text.chars() {
        if letter != WORD_JOINER && (letter != '~' || is_escaped) {
            plain.push(letter);
        }
        is_escaped = letter == WORD_JOINER;
    }
    plain
}
