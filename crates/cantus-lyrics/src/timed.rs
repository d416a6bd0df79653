//! Lyrics with their times, in seconds from the start of the audio.

use serde::{Deserialize, Serialize};

use crate::lyrics::is_word;
use crate::{Language, Phone};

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
}

impl TimedWord {
    /// Whether the time is more likely wrong than right.
    pub fn is_doubtful(&self) -> bool {
        self.confidence < 0.5
    }
}

impl TimedLine {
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
    /// The words of all lines.
    pub fn words(&self) -> impl Iterator<Item = &TimedWord> {
        self.lines.iter().flat_map(|line| &line.words)
    }
}
