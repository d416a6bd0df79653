use serde::{Deserialize, Serialize};

/// A recognised word or phone. Times are seconds from the start of the audio.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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

/// One way to read a passage.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// Its natural-log weight.
    pub score: f64,
    /// The tokens of each line.
    pub lines: Vec<Vec<Token>>,
}

/// Up to 30 s of singing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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

    /// Their tokens.
    pub fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.lines().flatten()
    }

    /// Their text, a line to a line.
    pub fn to_text(&self) -> String {
        self.lines()
            .map(|line| line.iter().map(|token| &*token.text).collect::<Vec<_>>().join(" ") + "\n")
            .collect()
    }
}
