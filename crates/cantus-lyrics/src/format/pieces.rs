//! Takes timed lyrics apart for a writer, so that all of a line's text is shown with some time.

use serde::{Deserialize, Serialize};

use super::escape::one_line;
use crate::{Note, TimedLine, TimedLyrics, TimedWord};

/// What gets a time of its own in the formats that can time parts of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Detail {
    /// Each word.
    #[default]
    Words,
    /// Each syllable.
    Syllables,
}

/// A word or a syllable, with the untimed text beside it.
pub struct Piece<'a> {
    pub word: &'a TimedWord,
    /// On one line. It is empty only for a further note on the same vowel.
    pub text: String,
    pub start: f64,
    pub end: f64,
    pub note: Option<Note>,
    /// Whether a space follows it.
    pub is_before_space: bool,
}

impl Piece<'_> {
    pub fn space(&self) -> &'static str {
        if self.is_before_space { " " } else { "" }
    }
}

/// The lines that every format but JSON holds: those that are sung and have text, in the order of their starts.
pub fn shown_lines(lyrics: &TimedLyrics) -> Vec<&TimedLine> {
    let has_text = |line: &&TimedLine| !one_line(&line.text()).trim().is_empty();
    let mut lines: Vec<&TimedLine> = lyrics.sung_lines().filter(has_text).collect();
    lines.sort_by(|line, other| line.start.total_cmp(&other.start));
    lines
}

/// The pieces of a line, all with text. There are none if only the line is timed.
pub fn pieces(line: &TimedLine, detail: Detail) -> Vec<Piece<'_>> {
    let mut pieces: Vec<Piece> = Vec::new();
    for piece in split(line, detail) {
        match pieces.last_mut() {
            Some(held) if piece.text.is_empty() => {
                held.end = piece.end;
                held.is_before_space = piece.is_before_space;
            }
            _ => pieces.push(piece),
        }
    }
    pieces
}

/// The syllables of a line, those without text included.
pub fn notes(line: &TimedLine) -> Vec<Piece<'_>> {
    split(line, Detail::Syllables)
}

fn split(line: &TimedLine, detail: Detail) -> Vec<Piece<'_>> {
    let mut pieces: Vec<Piece> = Vec::new();
    for word in line.words.iter().filter(|word| !word.text.is_empty() || !word.untimed_text.is_empty()) {
        if let Some(before) = pieces.last_mut() {
            before.is_before_space = true;
        }
        pieces.extend(split_word(word, detail));
    }
    if let Some(first) = pieces.first_mut()
        && !line.untimed_text.is_empty()
    {
        first.text = format!("{} {}", one_line(&line.untimed_text), first.text);
    }
    pieces
}

fn split_word(word: &TimedWord, detail: Detail) -> Vec<Piece<'_>> {
    let piece = |text: &str, start: f64, end: f64, note: Option<Note>| Piece {
        word,
        text: one_line(text),
        start,
        end,
        note,
        is_before_space: false,
    };
    let mut pieces = Vec::new();
    if detail == Detail::Syllables && !word.syllables.is_empty() {
        // The word's own times rule, since a caller may have moved it and left its syllables.
        let within_word = |seconds: f64| seconds.min(word.end).max(word.start);
        for (text, syllable) in word.spelled_syllables() {
            pieces.push(piece(text, within_word(syllable.start), within_word(syllable.end), syllable.note));
        }
        pieces[0].start = word.start;
        pieces[word.syllables.len() - 1].end = word.end;
    } else {
        pieces.push(piece(&word.text, word.start, word.end, None));
    }
    if !word.untimed_text.is_empty() {
        let last_spelled = pieces.iter().rposition(|piece| !piece.text.is_empty()).unwrap_or(0);
        pieces[last_spelled].text.extend([" ", &one_line(&word.untimed_text)]);
    }
    pieces
}
