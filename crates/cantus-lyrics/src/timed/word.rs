//! A timed word with its syllables and phones.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::syllabify::syllable_starts;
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

/// How a karaoke game scores a note.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoteKind {
    /// By its pitch.
    #[default]
    Normal,
    /// By its pitch, for double points.
    Golden,
    /// Not at all.
    Freestyle,
    /// By its timing alone.
    Rap,
    /// By its timing alone, for double points.
    GoldenRap,
}

/// The note on which a syllable is sung.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// The MIDI number; middle C is 60.
    pub pitch: i32,
    /// How it is scored.
    #[serde(default)]
    pub kind: NoteKind,
}

/// A syllable as it was sung. [`TimedWord::spelled_syllables`] gives its text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TimedSyllable {
    /// How many characters of the word's text it takes. A further note on the same vowel takes none.
    pub characters: usize,
    /// When it begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    /// Its note, if that is known.
    pub note: Option<Note>,
}

impl TimedSyllable {
    /// A syllable without a note that takes the next `characters` of its word.
    pub fn new(characters: usize, seconds: Range<f64>) -> Self {
        Self { characters, start: seconds.start, end: seconds.end, note: None }
    }
}

/// A word as it was sung.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TimedWord {
    /// As typed.
    pub text: String,
    /// What stands between it and the next word, such as a dash. Usually nothing.
    pub untimed_text: String,
    /// When it begins.
    pub start: f64,
    /// When the voice leaves it.
    pub end: f64,
    /// The estimated chance that `start` is right to within 0.3 s. It is 1 for a time that a file gives.
    pub confidence: f64,
    /// Its syllables. A word whose parts have no known times is one syllable.
    pub syllables: Vec<TimedSyllable>,
    /// Its phones; none where it found no room, or was aligned by its letters.
    pub phones: Vec<TimedPhone>,
}

impl TimedWord {
    /// A word with its seconds, its confidence and its phones, if they are known. It has a syllable for each vowel
    /// among the phones.
    ///
    /// ```
    /// use cantus_lyrics::{Phone, TimedPhone, TimedWord};
    ///
    /// let timed = |(phone, tenth): (Phone, u8)| {
    ///     TimedPhone { phone, start: f64::from(tenth) / 10.0, end: f64::from(tenth + 1) / 10.0 }
    /// };
    /// let phones = Phone::sequence("S AH M W AH N").into_iter().zip(0..).map(timed).collect();
    /// let word = TimedWord::new("someone", 0.0..0.6, 1.0, phones);
    /// let (text, syllable) = word.spelled_syllables()[1];
    /// assert_eq!((text, syllable.start), ("one", 0.3));
    /// ```
    pub fn new(
        text: impl Into<String>,
        seconds: Range<f64>,
        confidence: f64,
        phones: Vec<TimedPhone>,
    ) -> Self {
        let text: String = text.into();
        let mut word = Self {
            syllables: vec![TimedSyllable::new(text.chars().count(), seconds.clone())],
            text,
            untimed_text: String::new(),
            start: seconds.start,
            end: seconds.end,
            confidence,
            phones,
        };
        word.split_syllables(Language::default());
        word
    }

    /// Whether the time is more likely wrong than right.
    pub fn is_doubtful(&self) -> bool {
        self.confidence < 0.5
    }

    /// Replaces the syllables by one for each vowel among the phones, as `language` spells them. A word without phones
    /// stays as it is.
    pub fn split_syllables(&mut self, language: Language) {
        if self.phones.is_empty() {
            return;
        }
        let phones: Vec<Phone> = self.phones.iter().map(|timed| timed.phone).collect();
        self.syllables.clear();
        let mut character = 0;
        let mut start = self.start;
        for next in syllable_starts(&self.text, &phones, language) {
            let end = self.phones[next.phone].start;
            self.syllables.push(TimedSyllable::new(next.character - character, start..end));
            character = next.character;
            start = end;
        }
        self.syllables.push(TimedSyllable::new(self.text.chars().count() - character, start..self.end));
    }

    /// Each syllable with its part of the text. The parts add up to the text even after it was edited, because the
    /// last syllable that has any characters takes all that are left.
    pub fn spelled_syllables(&self) -> Vec<(&str, &TimedSyllable)> {
        let last_spelled = self.syllables.iter().rposition(|syllable| syllable.characters > 0).unwrap_or(0);
        let mut spelled = Vec::with_capacity(self.syllables.len());
        let mut rest = self.text.as_str();
        for (index, syllable) in self.syllables.iter().enumerate() {
            let length = match rest.char_indices().nth(syllable.characters) {
                Some((offset, _)) if index != last_spelled => offset,
                _ => rest.len(),
            };
            spelled.push((&rest[..length], syllable));
            rest = &rest[length..];
        }
        spelled
    }
}
