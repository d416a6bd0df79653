//! Turns frames into times that rise and never overlap, in whole hundredths so that every format keeps them so.

use std::ops::Range;

use cantus_hmm::{Edge, PlacedLine, PlacedWord, WordSpan};
use cantus_lyrics::{Line, Phone, TimedLine, TimedPhone, TimedWord};

use super::pin::PinnedEdge;
use crate::acoustic::{Emissions, ScoreKind, Spelling};

/// Seconds by which listeners hear a word begin later than its first consonant does. Beats fall on vowels, and
/// people who time lyrics lean towards them. It was chosen on real songs, for the shipped models.
const ONSET_LAG: f64 = 0.05;
/// The lag takes at most this share of the consonant.
const MOST_LAG_SHARE: f64 = 2.0 / 3.0;

type Hundredths = i64;

fn hundredths(seconds: f64) -> Hundredths {
    (seconds * 100.0).round() as Hundredths
}

fn seconds(hundredths: Hundredths) -> f64 {
    hundredths as f64 / 100.0
}

/// A word of a sung line.
struct Entry<'a> {
    placed: Option<&'a PlacedWord>,
    time: Range<Hundredths>,
    is_start_pinned: bool,
}

fn onset_lag(emissions: &Emissions, span: &WordSpan) -> Hundredths {
    let has_lag = matches!(emissions.classes().kind(), ScoreKind::Likelihoods | ScoreKind::ScaledLikelihoods);
    match span.units.first() {
        Some(first) if has_lag && Phone::from_index(first.unit).is_some_and(|phone| !phone.is_vowel()) => {
            let consonant = first.frames.len() as f64 * emissions.frame_seconds();
            hundredths(ONSET_LAG.min(MOST_LAG_SHARE * consonant))
        }
        _ => 0,
    }
}

/// The words of the sung lines. Those that found no room stand past the end for now.
fn entries<'a>(emissions: &Emissions, lines: &'a [PlacedLine]) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry> = Vec::new();
    for placed in lines.iter().filter(|line| line.is_sung).flat_map(|line| &line.words) {
        let mut time = Hundredths::MAX..Hundredths::MAX;
        if let Some(PlacedWord { span, .. }) = placed {
            let onset = hundredths(emissions.seconds(span.frames.start));
            time = onset + onset_lag(emissions, span)..hundredths(emissions.seconds(span.frames.end));
            if let Some(before) = entries.last_mut()
                && before.time.end == onset
            {
                before.time.end = time.start;
            }
        }
        entries.push(Entry { placed: placed.as_ref(), time, is_start_pinned: false });
    }
    entries
}

/// The search keeps a pin to the nearest frame; this keeps it exactly. The pins are in the order of their words.
fn apply_pins(entries: &mut [Entry], lines: &[PlacedLine], pins: &[PinnedEdge]) {
    let mut first_words = vec![0];
    for line in lines {
        first_words
            .push(first_words[first_words.len() - 1] + if line.is_sung { line.words.len() } else { 0 });
    }
    for pin in pins {
        let index = first_words[pin.line] + pin.word;
        let time = hundredths(pin.seconds);
        match pin.edge {
            Edge::Start => {
                entries[index].time.start = time;
                entries[index].is_start_pinned = true;
            }
            Edge::End => {
                entries[index].time.end = time;
                entries[index].time.start = entries[index].time.start.min(time - 1);
                if let Some(next) = entries.get_mut(index + 1) {
                    next.time.start = next.time.start.max(time);
                }
            }
        }
    }
}

/// Gives every word at least a hundredth. Words that found no room take theirs from the end of the word before.
fn remove_overlaps(entries: &mut [Entry], duration: f64) {
    let mut limit = (duration * 100.0) as Hundredths;
    for Entry { time, .. } in entries.iter_mut().rev() {
        time.start = time.start.min(limit - 1);
        time.end = time.end.clamp(time.start + 1, limit);
        limit = time.start;
    }
    let mut reached = 0;
    for Entry { time, .. } in entries {
        time.start = time.start.max(reached);
        time.end = time.end.max(time.start + 1);
        reached = time.end;
    }
}

/// The phones of a word, fitted into its final time.
fn phones(emissions: &Emissions, span: &WordSpan, time: &Range<Hundredths>) -> Vec<TimedPhone> {
    let mut phones = Vec::new();
    let mut start = time.start;
    for (index, unit) in span.units.iter().enumerate() {
        // Each phone keeps a hundredth where the word is long enough.
        let later_phones = (span.units.len() - 1 - index) as Hundredths;
        let heard_end =
            if later_phones == 0 { time.end } else { hundredths(emissions.seconds(unit.frames.end)) };
        let end = heard_end.min(time.end - later_phones).max(start + 1).min(time.end);
        if let Some(phone) = Phone::from_index(unit.unit)
            && start < end
        {
            phones.push(TimedPhone { phone, start: seconds(start), end: seconds(end) });
        }
        start = end;
    }
    phones
}

fn timed_word(emissions: &Emissions, text: &str, entry: &Entry) -> TimedWord {
    let time = seconds(entry.time.start)..seconds(entry.time.end);
    let Some(placed) = entry.placed else { return TimedWord::new(text, time, 0.0, Vec::new()) };
    let confidence = if entry.is_start_pinned { 1.0 } else { placed.confidence };
    let phones = match emissions.classes().spelling() {
        Spelling::Phones => phones(emissions, &placed.span, &entry.time),
        Spelling::Letters(_) => Vec::new(),
    };
    TimedWord::new(text, time, confidence, phones)
}

/// The lines of the result, from their text and their frames.
pub fn timed_lines(
    emissions: &Emissions,
    lines: &[&Line],
    placed: &[PlacedLine],
    pins: &[PinnedEdge],
) -> Vec<TimedLine> {
    let mut entries = entries(emissions, placed);
    apply_pins(&mut entries, placed, pins);
    remove_overlaps(&mut entries, emissions.duration());

    let mut entries = entries.iter();
    let mut timed: Vec<TimedLine> = Vec::with_capacity(lines.len());
    for (line, placed) in lines.iter().zip(placed) {
        if placed.is_sung {
            let words = line
                .words
                .iter()
                .zip(&mut entries)
                .map(|(word, entry)| timed_word(emissions, &word.text, entry));
            let mut sung = TimedLine::sung(line, words.collect());
            sung.inferred = placed.is_inferred;
            timed.push(sung);
        } else {
            timed.push(TimedLine::unsung(line, timed.last().map_or(0.0, |before| before.end)));
        }
    }
    timed
}
