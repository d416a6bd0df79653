use cantus_lyrics::{Language, TimedLine, TimedLyrics, TimedWord};
use serde::{Deserialize, Serialize};

/// A recognised word or phone. Times are seconds from the start of the audio.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Token {
    /// As the language model spells it.
    pub text: String,
    /// When it begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    /// Its share of the paths that the search kept, from 0 to 1.
    pub confidence: f64,
}

/// One way to read a passage: an entry of its n-best list.
#[doc(alias = "hypothesis")]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reading {
    /// Its natural-log weight.
    pub score: f64,
    /// The tokens of each line.
    pub lines: Vec<Vec<Token>>,
}

/// Up to 30 s of singing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Passage {
    /// When it begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    /// Readings with different tokens, best first.
    pub readings: Vec<Reading>,
}

/// What was recognised. It has no passages if nobody sings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Transcript {
    /// In order of time.
    pub passages: Vec<Passage>,
}

impl Transcript {
    /// The lines of each passage's best reading.
    pub fn lines(&self) -> impl Iterator<Item = &[Token]> {
        let best = self.passages.iter().filter_map(|passage| passage.readings.first());
        best.flat_map(|reading| &reading.lines).map(Vec::as_slice)
    }

    /// The tokens of those lines.
    pub fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.lines().flatten()
    }

    /// The text, with a line of it for each sung line.
    pub fn to_text(&self) -> String {
        self.lines().map(|line| text_of(line) + "\n").collect()
    }

    /// The best reading as timed lyrics, which can be written as LRC, subtitles or any other timed format. `duration`
    /// is the recording's, in seconds.
    pub fn to_timed(&self, duration: f64, language: Language) -> TimedLyrics {
        let word = |token: &Token| {
            TimedWord::new(&*token.text, token.start..token.end, token.confidence, Vec::new())
        };
        let lines = self.lines().map(|line| TimedLine::of_words(line.iter().map(word).collect()));
        TimedLyrics::new(lines.collect(), duration, language)
    }
}

fn text_of(line: &[Token]) -> String {
    let words: Vec<&str> = line.iter().map(|token| token.text.as_str()).collect();
    words.join(" ")
}
