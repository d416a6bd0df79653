use std::collections::BTreeMap;

use super::tiers::{Grid, Interval, Tier};
use crate::format::builder;
use crate::{Error, Phone, TimedLine, TimedLyrics, TimedPhone, TimedSyllable, TimedWord};

/// Where no tier gives lines, a pause this long between words starts one, in seconds. Set by judgement.
const LINE_PAUSE: f64 = 0.3;
/// Where no tier gives lines, they have at most this many words.
const LONGEST_LINE: usize = 12;
/// What forced aligners write for a pause.
const PAUSE_LABELS: [&str; 8] = ["sil", "sp", "SIL", "SP", "AP", "<eps>", "<sil>", "<p:>"];

/// The tiers of one speaker or lane.
#[derive(Default)]
struct Layers {
    lines: Vec<Interval>,
    words: Vec<Interval>,
    syllables: Vec<Interval>,
    phones: Vec<Interval>,
    voices: Vec<Interval>,
}

impl Layers {
    /// The layer that a word in a tier's name stands for.
    fn named(&mut self, word: &str) -> Option<&mut Vec<Interval>> {
        match word.to_lowercase().trim_end_matches('s') {
            "line" | "phrase" | "sentence" | "utterance" | "lyric" => Some(&mut self.lines),
            "word" | "ort" | "ort-mau" => Some(&mut self.words),
            "syllable" => Some(&mut self.syllables),
            "phone" | "phoneme" | "segment" | "mau" => Some(&mut self.phones),
            "voice" => Some(&mut self.voices),
            _ => None,
        }
    }

    fn to_lines(&self) -> Vec<TimedLine> {
        let mut words_of_lines = vec![Vec::new(); self.lines.len()];
        let mut loose_words = Vec::new();
        for interval in &self.words {
            let line = index_around(&self.lines, interval);
            let is_written =
                |index: usize| self.lines[index].text.split(' ').any(|token| token == interval.text);
            if PAUSE_LABELS.contains(&interval.text.as_str()) && !line.is_some_and(is_written) {
                continue;
            }
            line.map_or(&mut loose_words, |index| &mut words_of_lines[index]).push(self.word(interval));
        }

        let mut lines = Vec::new();
        for (interval, words) in self.lines.iter().zip(words_of_lines) {
            let mut line = TimedLine::new("", interval.start..interval.end);
            line.words = words;
            line.keep_untimed_parts_of(&interval.text);
            line.voice = index_around(&self.voices, interval)
                .and_then(|index| builder::voice(&self.voices[index].text));
            lines.push(line);
        }
        for phrase in loose_words.chunk_by(|word, next| next.start - word.end < LINE_PAUSE) {
            lines.extend(phrase.chunks(LONGEST_LINE).map(|words| TimedLine::of_words(words.to_vec())));
        }
        lines
    }

    /// Phones in another alphabet than ARPAbet are left out.
    fn word(&self, interval: &Interval) -> TimedWord {
        let phone = |own: &Interval| {
            Some(TimedPhone { phone: Phone::from_name(&own.text)?, start: own.start, end: own.end })
        };
        let phones: Option<Vec<TimedPhone>> = within(&self.phones, interval).iter().map(phone).collect();
        let mut word =
            TimedWord::new(&interval.text, interval.start..interval.end, 1.0, phones.unwrap_or_default());
        let syllables = within(&self.syllables, interval);
        if syllables.iter().flat_map(|own| own.text.chars()).eq(word.text.chars()) {
            let syllable = |own: &Interval| TimedSyllable::new(own.text.chars().count(), own.start..own.end);
            word.syllables = syllables.iter().map(syllable).collect();
        }
        word
    }
}

fn middle(interval: &Interval) -> f64 {
    interval.start.midpoint(interval.end)
}

/// The index of the interval that holds the middle of `inner`.
fn index_around(intervals: &[Interval], inner: &Interval) -> Option<usize> {
    let index = intervals.partition_point(|interval| interval.end < middle(inner));
    intervals.get(index).is_some_and(|interval| interval.start <= middle(inner)).then_some(index)
}

/// The intervals whose middles are in `outer`.
fn within<'a>(intervals: &'a [Interval], outer: &Interval) -> &'a [Interval] {
    let later = &intervals[intervals.partition_point(|interval| middle(interval) < outer.start)..];
    &later[..later.partition_point(|interval| middle(interval) < outer.end)]
}

/// Sorts the tiers by the rest of their names: a lane's number, or a speaker as in `Ann - words`. If no tier is named
/// for lines or words, each of the others holds a speaker's lines.
fn layers_by_owner(tiers: Vec<Tier>) -> BTreeMap<String, Layers> {
    let mut owners: BTreeMap<String, Layers> = BTreeMap::new();
    let mut unnamed = Vec::new();
    for tier in tiers {
        let mut words: Vec<&str> =
            tier.name.split([' ', '_']).filter(|word| !matches!(*word, "" | "-")).collect();
        let Some(place) = words.iter().rposition(|word| Layers::default().named(word).is_some()) else {
            unnamed.push(tier);
            continue;
        };
        let kind = words.remove(place);
        if let Some(layer) = owners.entry(words.join(" ")).or_default().named(kind) {
            layer.extend(tier.intervals);
        }
    }
    if owners.values().all(|layers| layers.lines.is_empty() && layers.words.is_empty()) {
        let is_alone = unnamed.len() == 1;
        for tier in unnamed {
            let owner = if is_alone { String::new() } else { tier.name };
            owners.entry(owner).or_default().lines.extend(tier.intervals);
        }
    }
    owners
}

pub fn read(text: &str) -> Result<TimedLyrics, Error> {
    let grid = Grid::parse(text)?;
    let mut lines = Vec::new();
    for (owner, layers) in layers_by_owner(grid.tiers) {
        let speaker = builder::voice(&owner).filter(|name| name.parse::<usize>().is_err());
        for mut line in layers.to_lines() {
            line.voice = line.voice.or_else(|| speaker.clone());
            lines.push(line);
        }
    }
    lines.sort_by(|line, other| line.start.total_cmp(&other.start));
    Ok(TimedLyrics { lines, duration: grid.duration, ..TimedLyrics::default() })
}
