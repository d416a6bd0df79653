//! The JSON that scripts rely on. It has its own types so that the library's can grow without changing it.

use serde::Serialize;

use crate::{TimedLine, TimedLyrics, TimedWord};

#[derive(Serialize)]
struct Song<'a> {
    mismatch: bool,
    lines: Vec<Line<'a>>,
}

#[derive(Serialize)]
struct Line<'a> {
    text: &'a str,
    start: f64,
    end: f64,
    words: Vec<Word<'a>>,
}

#[derive(Serialize)]
struct Word<'a> {
    text: &'a str,
    start: f64,
    end: f64,
    confidence: f64,
}

fn word(word: &TimedWord) -> Word<'_> {
    Word {
        text: &word.text,
        start: word.start,
        end: word.end,
        confidence: (word.confidence * 1e3).round() / 1e3,
    }
}

fn line(line: &TimedLine) -> Line<'_> {
    Line { text: &line.text, start: line.start, end: line.end, words: line.words.iter().map(word).collect() }
}

pub fn write(lyrics: &TimedLyrics) -> String {
    let song = Song { mismatch: lyrics.mismatch, lines: lyrics.lines.iter().map(line).collect() };
    serde_json::to_string_pretty(&song).expect("strings and numbers always serialise") + "\n"
}
