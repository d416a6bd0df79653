use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::tiers::{Grid, Interval, Tier};
use crate::format::clock::{thousandths, tidy};
use crate::format::pieces::{Detail, shown_lines};
use crate::{TimedLine, TimedLyrics};

/// The length in seconds of an interval whose text has no time to itself. Praat refuses one without any length.
const SHORTEST_INTERVAL: f64 = 0.001;

pub fn write(lyrics: &TimedLyrics, detail: Detail) -> String {
    let mut tiers = Vec::new();
    for (number, lines) in (1..).zip(lanes(shown_lines(lyrics))) {
        for mut tier in tiers_of(&lines, detail) {
            if number > 1 {
                tier.name += &format!(" {number}");
            }
            tiers.push(tier);
        }
    }
    let ends = tiers.iter().filter_map(|tier| tier.intervals.last()).map(|interval| interval.end);
    let duration =
        if lyrics.duration.is_finite() { lyrics.duration.max(SHORTEST_INTERVAL) } else { SHORTEST_INTERVAL };
    Grid { duration: ends.fold(duration, f64::max), tiers }.to_text()
}

/// Shares out lines that are sorted by their starts: each goes to the first lane in which it overlaps none.
fn lanes(lines: Vec<&TimedLine>) -> Vec<Vec<&TimedLine>> {
    let mut lanes = vec![Vec::new()];
    let mut free = BinaryHeap::from([Reverse(0)]);
    let mut busy_until = BinaryHeap::new();
    for line in lines {
        while let Some(&Reverse((end, lane))) = busy_until.peek()
            && end <= thousandths(line.start)
        {
            busy_until.pop();
            free.push(Reverse(lane));
        }
        let Reverse(lane) = free.pop().unwrap_or(Reverse(lanes.len()));
        if lane == lanes.len() {
            lanes.push(Vec::new());
        }
        lanes[lane].push(line);
        busy_until.push(Reverse((thousandths(line.end), lane)));
    }
    lanes
}

fn tiers_of(lines: &[&TimedLine], detail: Detail) -> Vec<Tier> {
    let named = |name: &str| Tier { name: name.into(), intervals: Vec::new() };
    let [mut line_tier, mut words, mut phones, mut syllables, mut voices] =
        ["lines", "words", "phones", "syllables", "voices"].map(named);
    for line in lines {
        push(&mut line_tier, line.start, line.end, &line.text());
        if let Some(voice) = &line.voice {
            push(&mut voices, line.start, line.end, voice);
        }
        for word in &line.words {
            push(&mut words, word.start, word.end, &word.text);
            for phone in &word.phones {
                push(&mut phones, phone.start, phone.end, phone.phone.name());
            }
            for (text, syllable) in word.spelled_syllables() {
                push(&mut syllables, syllable.start, syllable.end, text);
            }
        }
    }
    let mut tiers = vec![line_tier, words, phones];
    if detail == Detail::Syllables {
        tiers.push(syllables);
    }
    if !voices.intervals.is_empty() {
        tiers.push(voices);
    }
    tiers
}

/// Adds an interval. If it overlaps the one before, that one gives way as far as it can.
fn push(tier: &mut Tier, start: f64, end: f64, text: &str) {
    let mut start = tidy(start);
    if let Some(before) = tier.intervals.last_mut()
        && before.end > start
    {
        start = start.max(tidy(before.start + SHORTEST_INTERVAL));
        before.end = start;
    }
    let end = tidy(end).max(tidy(start + SHORTEST_INTERVAL));
    tier.intervals.push(Interval { start, end, text: text.into() });
}
