//! Turns frames into times that rise and never overlap, in whole hundredths so that every format keeps them so.

use cantus_lyrics::{Line, Phone, TimedLine, TimedPhone, TimedWord, Word};

use super::Pin;
use super::posterior::Found;
use crate::Heard;
use crate::acoustic::Spelling;

fn hundredths(seconds: f64) -> i64 {
    (seconds * 100.0).round() as i64
}

fn seconds(hundredths: i64) -> f64 {
    hundredths as f64 / 100.0
}

/// How much later than its first sound a word is heard to begin: at most two thirds of a first consonant.
fn onset_lag(heard: &Heard, word: &Found) -> i64 {
    let consonant = word
        .span
        .units
        .first()
        .filter(|first| Phone::from_index(first.unit).is_some_and(|phone| !phone.is_vowel()));
    consonant.map_or(0, |first| {
        hundredths(
            super::weights::Weights::of(heard.classes().kind())
                .onset_lag
                .min(first.frames.len() as f64 * heard.emissions().frame_seconds() * 2.0 / 3.0),
        )
    })
}

/// Each word's start and end. Words that found no room take a hundredth each from the end of the word before.
fn spans(heard: &Heard, found: &[Option<Found>], pins: &[(usize, Pin)]) -> Vec<[i64; 2]> {
    let edges = |word: &Found| {
        [word.span.frames.start, word.span.frames.end]
            .map(|frame| hundredths(heard.emissions().seconds(frame)))
    };
    let mut spans: Vec<[i64; 2]> =
        found.iter().map(|word| word.as_ref().map_or([i64::MAX; 2], edges)).collect();
    for (index, word) in found.iter().enumerate() {
        let lag = word.as_ref().map_or(0, |word| onset_lag(heard, word));
        if let Some(before) = index.checked_sub(1).filter(|&before| spans[before][1] == spans[index][0]) {
            spans[before][1] += lag;
        }
        spans[index][0] += lag;
    }
    pins.iter().for_each(|(word, pin)| spans[*word][0] = hundredths(pin.start));
    let mut limit = (heard.duration() * 100.0) as i64;
    for span in spans.iter_mut().rev() {
        let start = span[0].min(limit - 1);
        *span = [start, span[1].clamp(start + 1, limit)];
        limit = start;
    }
    let mut reached = 0;
    for span in &mut spans {
        let start = span[0].max(reached);
        reached = span[1].max(start + 1);
        *span = [start, reached];
    }
    spans
}

fn phones(heard: &Heard, word: &Found, [start, end]: [i64; 2]) -> Vec<TimedPhone> {
    let units =
        if matches!(heard.classes().spelling(), Spelling::Phones) { word.span.units.as_slice() } else { &[] };
    let mut reached = start;
    let phone = |unit: &cantus_hmm::UnitSpan| {
        let is_last = unit.frames.end == word.span.frames.end;
        let until = if is_last {
            end
        } else {
            hundredths(heard.emissions().seconds(unit.frames.end)).clamp(reached, end)
        };
        let from = std::mem::replace(&mut reached, until);
        Phone::from_index(unit.unit).filter(|_| from < until).map(|phone| TimedPhone {
            phone,
            start: seconds(from),
            end: seconds(until),
        })
    };
    units.iter().filter_map(phone).collect()
}

pub fn timed_lines(
    heard: &Heard,
    lines: &[Line],
    found: &[Option<Found>],
    pins: &[(usize, Pin)],
) -> Vec<TimedLine> {
    let mut placed = found.iter().zip(spans(heard, found, pins));
    let word = |(word, (found, span)): (&Word, (&Option<Found>, [i64; 2]))| {
        let confidence = found.as_ref().map_or(0.0, |found| found.confidence);
        let phones = found.as_ref().map(|found| phones(heard, found, span)).unwrap_or_default();
        TimedWord::new(&word.text, seconds(span[0])..seconds(span[1]), confidence, phones)
    };
    let line = |line: &Line| {
        let words: Vec<TimedWord> = line.words.iter().zip(&mut placed).map(word).collect();
        TimedLine::sung(line, words)
    };
    let mut timed: Vec<TimedLine> = lines.iter().map(line).collect();
    pins.iter().for_each(|(_, pin)| timed[pin.line].words[pin.word].confidence = 1.0);
    timed
}
