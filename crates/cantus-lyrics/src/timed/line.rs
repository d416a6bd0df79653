//! A timed line, and how its text is shared among its words.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::word::TimedWord;
use crate::Line;
use crate::text::is_word;

/// A line as it was sung. Its [text](Self::text) is `untimed_text` followed by its words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TimedLine {
    /// When it begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    /// The text that no word holds: all of a line without timed words, or else what stands before the first word,
    /// such as a dash. A subtitle's rows are parted by `\n`.
    pub untimed_text: String,
    /// Its words. There are none if only the line is timed, or if nobody sings it.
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

impl TimedLine {
    /// A sung line whose words have no times of their own.
    ///
    /// ```
    /// let line = cantus_lyrics::TimedLine::new("Row your boat", 1.0..3.5);
    /// assert_eq!(line.text(), "Row your boat");
    /// assert!(line.words.is_empty());
    /// ```
    pub fn new(text: impl Into<String>, seconds: Range<f64>) -> Self {
        Self {
            start: seconds.start,
            end: seconds.end,
            untimed_text: text.into(),
            words: Vec::new(),
            stanza: 0,
            voice: None,
            sung: true,
            inferred: false,
        }
    }

    /// A sung line that lasts from its first word to its last.
    pub fn of_words(words: Vec<TimedWord>) -> Self {
        let start = words.first().map_or(0.0, |word| word.start);
        let end = words.last().map_or(0.0, |word| word.end);
        Self { words, ..Self::new("", start..end) }
    }

    /// A line of the lyrics with a timed word for each of its words.
    pub fn sung(line: &Line, words: Vec<TimedWord>) -> Self {
        let mut timed = Self { stanza: line.stanza, voice: line.voice.clone(), ..Self::of_words(words) };
        timed.keep_untimed_parts_of(&line.text);
        timed
    }

    /// A line of the lyrics that nobody sings. It takes no time, and stands at `seconds` among the others.
    pub fn unsung(line: &Line, seconds: f64) -> Self {
        Self {
            stanza: line.stanza,
            voice: line.voice.clone(),
            sung: false,
            ..Self::new(&line.text, seconds..seconds)
        }
    }

    /// The whole text.
    pub fn text(&self) -> String {
        let mut parts = vec![self.untimed_text.as_str()];
        for word in &self.words {
            parts.extend([word.text.as_str(), word.untimed_text.as_str()]);
        }
        parts.retain(|part| !part.is_empty());
        parts.join(" ")
    }

    /// Adds text without times at the end.
    pub(crate) fn push_untimed(&mut self, text: &str) {
        let last = self.words.last_mut().map_or(&mut self.untimed_text, |word| &mut word.untimed_text);
        if !last.is_empty() {
            last.push(' ');
        }
        last.push_str(text);
    }

    /// Takes from the line's whole text whatever its words do not hold, such as loose punctuation.
    ///
    /// The words are looked for by their spelling, or else by their number. If neither fits, the words stand alone.
    pub(crate) fn keep_untimed_parts_of(&mut self, text: &str) {
        if self.words.is_empty() {
            self.untimed_text = text.into();
            return;
        }
        let tokens: Vec<&str> = text.split_whitespace().collect();
        let Some(places) = self.places_by_spelling(&tokens).or_else(|| self.places_by_number(&tokens)) else {
            return;
        };
        self.untimed_text = tokens[..places[0]].join(" ");
        for (index, word) in self.words.iter_mut().enumerate() {
            let next = places.get(index + 1).copied().unwrap_or(tokens.len());
            word.untimed_text = tokens[places[index] + 1..next].join(" ");
        }
    }

    /// The index of each word among the tokens, if all of them are there in order.
    fn places_by_spelling(&self, tokens: &[&str]) -> Option<Vec<usize>> {
        let mut rest = tokens.iter().enumerate();
        self.words.iter().map(|word| Some(rest.find(|(_, token)| **token == word.text)?.0)).collect()
    }

    /// The indexes of the tokens that are words, if there is one for each timed word.
    fn places_by_number(&self, tokens: &[&str]) -> Option<Vec<usize>> {
        let places: Vec<usize> = (0..tokens.len()).filter(|&index| is_word(tokens[index])).collect();
        (places.len() == self.words.len()).then_some(places)
    }
}
