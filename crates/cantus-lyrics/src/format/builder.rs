//! Puts a timed line together for a reader.
//!
//! Karaoke formats time fragments of a line, and only the spaces tell words from syllables: a fragment that follows
//! another without a space is a further syllable of the same word.

use std::ops::Range;

use super::clock::tidy;
use super::escape::one_line;
use crate::text::is_word;
use crate::{MAX_WORD_LENGTH, Metadata, Note, TimedLine, TimedSyllable, TimedWord};

/// The confidence of a word whose start was estimated within a fragment of several words.
const ESTIMATED_CONFIDENCE: f64 = 0.5;

/// Text with a time of its own, and with the spaces around it.
pub struct Fragment {
    pub text: String,
    pub seconds: Range<f64>,
    pub note: Option<Note>,
}

impl Fragment {
    pub fn new(text: String, seconds: Range<f64>) -> Self {
        Self { text, seconds, note: None }
    }
}

/// A line whose words have no times. Its rows are kept, with single spaces.
pub fn untimed_line(text: &str, seconds: Range<f64>) -> TimedLine {
    let single_spaced = |row: &str| one_line(row).split_whitespace().collect::<Vec<_>>().join(" ");
    let rows: Vec<String> = text.lines().map(single_spaced).filter(|row| !row.is_empty()).collect();
    TimedLine::new(rows.join("\n"), tidy_span(seconds))
}

/// The line that the fragments spell. If all its words are in one fragment, only the line is timed.
pub fn line_of(fragments: &[Fragment], seconds: Range<f64>) -> TimedLine {
    let text: String = fragments.iter().map(|fragment| fragment.text.as_str()).collect();
    let timed_fragments = fragments.iter().filter(|fragment| is_word(&fragment.text)).count();
    if timed_fragments <= 1 && text.split_whitespace().filter(|token| is_word(token)).count() != 1 {
        return untimed_line(&text, seconds);
    }
    let mut tokens = Tokens::default();
    for fragment in fragments {
        tokens.push_fragment(fragment);
    }
    let mut line = TimedLine::new("", tidy_span(seconds));
    for token in tokens.words {
        if is_word(&token.text) {
            line.start = line.start.min(token.start);
            line.end = line.end.max(token.end);
            line.words.push(token);
        } else {
            line.push_untimed(&token.text);
        }
    }
    line
}

fn tidy_span(seconds: Range<f64>) -> Range<f64> {
    let start = tidy(seconds.start);
    start..tidy(seconds.end).max(start)
}

/// The space-separated tokens so far, loose punctuation included.
#[derive(Default)]
struct Tokens {
    words: Vec<TimedWord>,
    /// Whether no space has followed the last token yet.
    is_open: bool,
}

impl Tokens {
    /// The words of one fragment share its time by their lengths.
    fn push_fragment(&mut self, fragment: &Fragment) {
        let Range { start, end } = tidy_span(fragment.seconds.clone());
        let text = one_line(&fragment.text);
        if text.trim().is_empty() && fragment.note.is_some() {
            self.push_syllable("", start..end, fragment.note);
        }
        let weight = |token: &str| if is_word(token) { token.chars().count() } else { 0 };
        let total: usize = text.split_whitespace().map(weight).sum();
        let time_after = |done: usize| tidy(start + (end - start) * done as f64 / total.max(1) as f64);
        let mut done = 0;
        for (index, token) in text.split(char::is_whitespace).enumerate() {
            self.is_open &= index == 0;
            if token.is_empty() {
                continue;
            }
            if !self.is_open {
                let confidence = if done == 0 { 1.0 } else { ESTIMATED_CONFIDENCE };
                self.open_word(time_after(done), confidence);
            }
            let until = if total == 0 { end } else { time_after(done + weight(token)) };
            self.push_syllable(token, time_after(done)..until, fragment.note);
            done += weight(token);
        }
    }

    fn open_word(&mut self, start: f64, confidence: f64) {
        let mut word = TimedWord::new("", start..start, confidence, Vec::new());
        word.syllables.clear();
        self.words.push(word);
        self.is_open = true;
    }

    fn push_syllable(&mut self, text: &str, seconds: Range<f64>, note: Option<Note>) {
        let Some(word) = self.words.last_mut() else { return };
        word.text.push_str(text);
        let characters = text.chars().count();
        match word.syllables.last_mut() {
            // Punctuation with a stamp of its own is not sung.
            Some(last) if note.is_none() && !is_word(text) => last.characters += characters,
            _ => {
                word.end = word.end.max(seconds.end);
                word.syllables.push(TimedSyllable { note, ..TimedSyllable::new(characters, seconds) });
            }
        }
    }
}

/// A singer's name, unless it is blank. Every line holds a copy, so its length is bounded.
pub fn voice(name: &str) -> Option<String> {
    let name = name[..name.floor_char_boundary(MAX_WORD_LENGTH)].trim();
    (!name.is_empty()).then(|| name.into())
}

/// Headers that shift times or describe the file itself. They would be wrong in a file that is written anew.
const FILE_HEADERS: [&str; 15] = [
    "offset",
    "length",
    "re",
    "ve",
    "tool",
    "version",
    "encoding",
    "bpm",
    "gap",
    "relative",
    "medleystartbeat",
    "medleyendbeat",
    "notesgap",
    "resolution",
    "calcmedley",
];

/// Keeps a header of an LRC or UltraStar file. `name` is in lower case.
pub fn keep_header(metadata: &mut Metadata, name: &str, value: &str) {
    let value = value.trim().to_owned();
    match name {
        _ if value.is_empty() => {}
        "ti" | "title" => metadata.title = Some(value),
        "ar" | "artist" => metadata.artist = Some(value),
        "al" | "album" => metadata.album = Some(value),
        "mp3" | "audio" => metadata.audio = Some(value),
        _ if is_other_header(name) => {
            metadata.other.insert(name.into(), value);
        }
        _ => {}
    }
}

/// Whether a name may be among [`Metadata::other`] in a file.
pub fn is_other_header(name: &str) -> bool {
    let is_plain = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase());
    is_plain && !FILE_HEADERS.contains(&name)
}
