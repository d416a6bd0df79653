use std::collections::{BTreeMap, HashMap, HashSet};

use super::tiers::{Grid, Interval, Tier};
use crate::format::builder;
use crate::{Error, Phone, TimedLine, TimedLyrics, TimedPhone, TimedSyllable, TimedWord};

/// Where no tier gives lines, a pause this long between words starts one, in seconds. Set by judgement.
const LINE_PAUSE: f64 = 0.3;
/// Where no tier gives lines, they have at most this many words.
const LONGEST_LINE: usize = 12;
/// What forced aligners write for a pause.
const PAUSE_LABELS: [&str; 8] = ["sil", "sp", "SIL", "SP", "AP", "<eps>", "<sil>", "<p:>"];

/// What a tier holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Lines,
    Words,
    Syllables,
    Phones,
    Voices,
}

impl Role {
    /// The role that a word in a tier's name stands for.
    fn named(word: &str) -> Option<Self> {
        match word.to_lowercase().trim_end_matches('s') {
            "line" | "phrase" | "sentence" | "utterance" | "lyric" => Some(Self::Lines),
            "word" | "ort" | "ort-mau" => Some(Self::Words),
            "syllable" => Some(Self::Syllables),
            "phone" | "phoneme" | "segment" | "mau" => Some(Self::Phones),
            "voice" => Some(Self::Voices),
            _ => None,
        }
    }
}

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
    fn set(&mut self, role: Role, intervals: Vec<Interval>) {
        match role {
            Role::Lines => self.lines = intervals,
            Role::Words => self.words = intervals,
            Role::Syllables => self.syllables = intervals,
            Role::Phones => self.phones = intervals,
            Role::Voices => self.voices = intervals,
        }
    }

    fn to_lines(&self) -> Vec<TimedLine> {
        let mut words_of_lines = vec![Vec::new(); self.lines.len()];
        let mut loose_words = Vec::new();
        let written: HashSet<&str> = self.lines.iter().flat_map(|line| line.text.split(' ')).collect();
        for interval in &self.words {
            let text = interval.text.as_str();
            if PAUSE_LABELS.contains(&text) && !written.contains(text) {
                continue;
            }
            match index_around(&self.lines, interval) {
                Some(index) => words_of_lines[index].push(self.word(interval)),
                None => loose_words.push(self.word(interval)),
            }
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

/// Each tier with its role, and renamed for its owner by the rest of its name: a lane's number, or a speaker as in
/// `Ann - words`. If no tier is named for lines or words, each of the others holds a speaker's lines.
fn roles(tiers: Vec<Tier>) -> Vec<(Role, Tier)> {
    let mut named = Vec::new();
    let mut unnamed = Vec::new();
    for tier in tiers {
        let mut words: Vec<&str> =
            tier.name.split([' ', '_']).filter(|word| !matches!(*word, "" | "-")).collect();
        match words.iter().enumerate().rev().find_map(|(place, word)| Some((place, Role::named(word)?))) {
            Some((place, role)) => {
                words.remove(place);
                named.push((role, Tier { name: words.join(" "), intervals: tier.intervals }));
            }
            None => unnamed.push(tier),
        }
    }
    if !named.iter().any(|(role, _)| matches!(role, Role::Lines | Role::Words)) {
        if let [only] = unnamed.as_mut_slice() {
            only.name.clear();
        }
        named.extend(unnamed.into_iter().map(|tier| (Role::Lines, tier)));
    }
    named
}

/// Tiers of one name are told apart by their order.
fn layers_by_owner(tiers: Vec<Tier>) -> BTreeMap<(String, usize), Layers> {
    let mut owners: BTreeMap<(String, usize), Layers> = BTreeMap::new();
    let mut counts: HashMap<(String, Role), usize> = HashMap::new();
    for (role, tier) in roles(tiers) {
        let count = counts.entry((tier.name.clone(), role)).or_default();
        owners.entry((tier.name, *count)).or_default().set(role, tier.intervals);
        *count += 1;
    }
    owners
}

pub fn read(text: &str) -> Result<TimedLyrics, Error> {
    let grid = Grid::parse(text)?;
    let mut lines = Vec::new();
    for ((owner, _), layers) in layers_by_owner(grid.tiers) {
        let speaker = builder::voice(&owner).filter(|name| name.parse::<usize>().is_err());
        for mut line in layers.to_lines() {
            line.voice = line.voice.or_else(|| speaker.clone());
            lines.push(line);
        }
    }
    lines.sort_by(|line, other| line.start.total_cmp(&other.start));
    Ok(TimedLyrics { lines, duration: grid.duration, ..TimedLyrics::default() })
}
