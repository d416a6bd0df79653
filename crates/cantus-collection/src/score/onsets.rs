//! Scores the onsets of words.

use cantus_eval::onset_errors;
use cantus_lyrics::{Format, TimedLyrics};
use serde::Deserialize;

use super::figures::Figures;
use super::pairing::Pair;
use crate::Error;
use crate::numbers::{NumberTable, START};
use crate::text::read_text;

/// The part of `cantus-align`'s JSON that is scored. Another program's predictions need have no more than this.
#[derive(Deserialize)]
struct Song {
    lines: Vec<Line>,
}

#[derive(Deserialize)]
struct Line {
    #[serde(default)]
    words: Vec<Word>,
    sung: Option<bool>,
}

#[derive(Deserialize)]
struct Word {
    start: Option<f64>,
}

fn json_onsets(text: &str) -> Result<Vec<f64>, Error> {
    let song: Song = serde_json::from_str(text).map_err(Error::Json)?;
    let sung_lines = song.lines.iter().filter(|line| line.sung != Some(false));
    Ok(sung_lines.flat_map(|line| &line.words).filter_map(|word| word.start).collect())
}

fn timed_onsets(timed: &TimedLyrics) -> Result<Vec<f64>, Error> {
    let onsets: Vec<f64> = timed.sung_lines().flat_map(|line| &line.words).map(|word| word.start).collect();
    if onsets.is_empty() {
        return Err(Error::NoWordTimes);
    }
    Ok(onsets)
}

fn parse_onsets(text: &str) -> Result<Vec<f64>, Error> {
    if text.trim_start().starts_with('{') {
        return json_onsets(text);
    }
    if Format::of_text(text).is_some() {
        return timed_onsets(&TimedLyrics::parse(text)?);
    }
    NumberTable::new(text, [START], "a start time in seconds").read(|[onset], _| Ok(onset))
}

pub fn figures(pair: &Pair) -> Result<Figures, Error> {
    let reference = read_text(&pair.reference, parse_onsets)?;
    let estimate = read_text(&pair.estimate, parse_onsets)?;
    let errors = onset_errors(&reference, &estimate)?;
    Ok(Figures::of(&[
        ("within_0.3_s", errors.within_tolerance),
        ("mean_error", errors.mean),
        ("median_error", errors.median),
    ]))
}
