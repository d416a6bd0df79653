//! Lyrics with their times, in seconds from the start of the audio.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::lyrics::is_word;
use crate::{Language, Line, Phone};

/// A phone as it was sung.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TimedPhone {
    /// The phone.
    pub phone: Phone,
    /// When it begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
}

/// A word as it was sung.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TimedWord {
    /// As typed.
    pub text: String,
    /// When it begins.
    pub start: f64,
    /// When the voice leaves it.
    pub end: f64,
    /// The estimated chance that `start` is right to within 0.3 s.
    pub confidence: f64,
    /// Its phones; none where it found no room, or was aligned by its letters.
    pub phones: Vec<TimedPhone>,
}

/// A line as it was sung.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TimedLine {
    /// As typed.
    pub text: String,
    /// When its first word begins.
    pub start: f64,
    /// When its last word ends.
    pub end: f64,
    /// Its words.
    pub words: Vec<TimedWord>,
    /// The stanza of the text that it is in.
    pub stanza: usize,
    /// The singer that the lyrics name for it.
    pub voice: Option<String>,
    /// `false` for written text that nobody sings.
    pub sung: bool,
    /// Whether it is a repeat that is sung but not written.
    pub inferred: bool,
}

/// Neighbouring lines whose times are probably wrong.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DoubtfulStretch {
    /// Indexes into [`TimedLyrics::lines`].
    pub lines: Range<usize>,
    /// When it begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
}

/// The result of an alignment. Words follow each other without overlap, and each lasts at least 0.01 s.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TimedLyrics {
    /// Whether the lyrics seem not to be what is sung. The times then mean little.
    pub mismatch: bool,
    /// The lines.
    pub lines: Vec<TimedLine>,
    /// The audio's duration.
    pub duration: f64,
    /// The lyrics' language.
    pub language: Language,
    /// The stretches that a user should check, in order.
    pub doubtful: Vec<DoubtfulStretch>,
}

impl TimedWord {
    /// A word with its seconds, its confidence and its phones, if they are known.
    pub fn new(
        text: impl Into<String>,
        seconds: Range<f64>,
        confidence: f64,
        phones: Vec<TimedPhone>,
    ) -> Self {
        Self { text: text.into(), start: seconds.start, end: seconds.end, confidence, phones }
    }

    /// Whether the time is more likely wrong than right.
    pub fn is_doubtful(&self) -> bool {
        self.confidence < 0.5
    }
}

impl TimedLine {
    /// A line of the lyrics with a timed word for each of its words.
    pub fn sung(line: &Line, words: Vec<TimedWord>) -> Self {
        let start = words.first().map_or(0.0, |word| word.start);
        let end = words.last().map_or(0.0, |word| word.end);
        Self { end, words, sung: true, ..Self::unsung(line, start) }
    }

    /// A line of the lyrics that nobody sings. It takes no time, and stands at `seconds` among the others.
    pub fn unsung(line: &Line, seconds: f64) -> Self {
        Self {
            text: line.text.clone(),
            start: seconds,
            end: seconds,
            words: Vec::new(),
            stanza: line.stanza,
            voice: line.voice.clone(),
            sung: false,
            inferred: false,
        }
    }

    /// Each word with the text that shows it: itself, and the loose punctuation beside it.
    pub(crate) fn shown_words(&self) -> Vec<(&TimedWord, String)> {
        let (mut shown, mut words, mut leading) =
            (Vec::<(&TimedWord, String)>::new(), self.words.iter(), String::new());
        for token in self.text.split_whitespace() {
            match (is_word(token).then(|| words.next()).flatten(), shown.last_mut()) {
                (Some(word), _) => shown.push((word, std::mem::take(&mut leading) + token)),
                (None, Some((_, text))) => text.extend([" ", token]),
                (None, None) => leading.extend([token, " "]),
            }
        }
        shown
    }
}

impl TimedLyrics {
    /// Lines in audio of `duration` seconds, with no mismatch and no doubts.
    pub fn new(lines: Vec<TimedLine>, duration: f64, language: Language) -> Self {
        Self { mismatch: false, lines, duration, language, doubtful: Vec::new() }
    }

    /// The words of all lines.
    pub fn words(&self) -> impl Iterator<Item = &TimedWord> {
        self.lines.iter().flat_map(|line| &line.words)
    }
}
