//! Scores transcripts of words or of phones.

use std::path::Path;

use cantus_eval::{Edits, lyrics_words};
use cantus_lyrics::{Format, Language, Line, Lyrics, Phone, TimedLyrics, language_of};

use super::figures::Figures;
use super::pairing::Pair;
use crate::Error;
use crate::text::read_text;

/// The lines of a reference from which its language is told.
const LANGUAGE_LINES: usize = 200;

/// The sung lines of timed lyrics, or plain text as it stands. The parser of pasted lyrics would drop or repeat some
/// of that.
fn read_transcript(path: &Path) -> Result<String, Error> {
    read_text(path, |text| {
        if Format::of_text(text).is_none() {
            return Ok(text.into());
        }
        Ok(TimedLyrics::parse(text)?.sung_lines().map(|line| line.text() + "\n").collect())
    })
}

fn language_of_text(text: &str) -> Result<Language, Error> {
    let lines: Vec<Line> = text.lines().filter_map(Line::new).take(LANGUAGE_LINES).collect();
    match Lyrics::try_from(lines) {
        Ok(lyrics) => Ok(language_of(&lyrics)?),
        // No words, or endless ones.
        Err(_) => Ok(Language::English),
    }
}

pub fn word_edits(pair: &Pair, language: Option<&str>) -> Result<Edits, Error> {
    let reference = read_transcript(&pair.reference)?;
    let estimate = read_transcript(&pair.estimate)?;
    let language = match language {
        Some(code) => code,
        None => language_of_text(&reference)?.code(),
    };
    Ok(Edits::jiwer(&lyrics_words(&reference, language), &lyrics_words(&estimate, language))?)
}

pub fn phone_edits(pair: &Pair) -> Result<Edits, Error> {
    let reference = Phone::sequence(&read_transcript(&pair.reference)?);
    let estimate = Phone::sequence(&read_transcript(&pair.estimate)?);
    Ok(Edits::htk(&reference, &estimate)?)
}

pub fn figures(songs: Vec<Edits>) -> Result<Figures, Error> {
    let edits: Edits = songs.into_iter().sum();
    if edits.tokens == 0 {
        return Err(cantus_eval::Error::Empty.into());
    }
    Ok(Figures::of(&[
        ("correct", edits.correct()),
        ("accuracy", edits.accuracy()),
        ("error_rate", edits.error_rate()),
        ("tokens", edits.tokens as f64),
        ("substitutions", edits.substitutions as f64),
        ("deletions", edits.deletions as f64),
        ("insertions", edits.insertions as f64),
    ]))
}
