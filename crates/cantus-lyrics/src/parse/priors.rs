//! Gives each line the probability that nobody sings it, from its own text and from the lines around it.
//!
//! Each cue has the probability that it would give alone, and cues add up as in a noisy OR. The values are set by
//! judgement: they only tilt the aligner's search, which has the last word.

use std::collections::HashMap;

use super::names::is_title_case;
use super::stanzas::Stanza;
use super::{furniture, title};
use crate::Line;
use crate::script::{LEAST_LATIN_SHARE, is_mostly_latin};

/// A line in another script than the song's, which is Latin.
const OTHER_SCRIPT: f32 = 0.9;
/// A line in Latin letters in a song that is not.
const STRAY_LATIN: f32 = 0.5;
/// A line between furniture and the text's start or end.
const IN_HEADER_OR_FOOTER: f32 = 0.65;
/// A line next to furniture in its stanza.
const BESIDE_FURNITURE: f32 = 0.15;
/// A line in title case in a list of other songs.
const SUGGESTED_SONG: f32 = 0.8;
/// A line much longer than the song's others.
const PROSE: f32 = 0.4;
/// The first or the last line.
const AT_EDGE: f32 = 0.04;
/// A second text under one stamp, in a file that has them throughout.
const TRANSLATION: f32 = 0.9;
/// The first text in such a file, whose translations could come first instead.
const TRANSLATED: f32 = 0.1;
/// A second text under one stamp, in a file that has few.
const SECOND_TEXT: f32 = 0.4;

/// A header or footer ends where more than this many lines in a row are not furniture.
const LONGEST_GAP: usize = 3;
/// A list of other songs has three titles, each with its artist.
const SUGGESTED_LINES: usize = 6;
/// A line of prose has at least this many words, and this many times the song's median.
const PROSE_WORDS: usize = 18;
const PROSE_FACTOR: usize = 3;
/// Stamps this near, in seconds, count as one: some players show only one text for a stamp.
const SAME_STAMP: f64 = 0.05;
/// More texts than this under one stamp are not translations: their stamps are wrong.
const MOST_TRANSLATIONS: usize = 3;

pub fn assign(stanzas: &mut [Stanza]) {
    let mut lines: Vec<&mut Line> = Vec::new();
    for (number, stanza) in stanzas.iter_mut().enumerate() {
        for (line, _) in &mut stanza.lines {
            line.stanza = number;
            lines.push(line);
        }
    }
    if lines.is_empty() {
        return;
    }
    let title_case_lines = lines.iter().filter(|line| is_title_case(line)).count();
    let capitals_stand_out = 2 * title_case_lines <= lines.len() + 2;

    doubt_furniture(&mut lines, capitals_stand_out);
    doubt_other_scripts(&mut lines);
    doubt_translations(&mut lines);
    doubt_prose(&mut lines);
    title::doubt_titles(stanzas, capitals_stand_out);
}

fn doubt_furniture(lines: &mut [&mut Line], capitals_stand_out: bool) {
    let own: Vec<f32> = lines.iter().map(|line| furniture::probability(&line.text)).collect();
    let header_end = furniture_run(own.iter().copied());
    let footer_start = own.len() - furniture_run(own.iter().copied().rev());
    let mut suggestions_left = 0;
    for index in 0..lines.len() {
        let is_furniture_of_stanza = |other: usize| {
            other < own.len() && own[other] >= furniture::LIKELY && lines[other].stanza == lines[index].stanza
        };
        let is_beside_furniture =
            is_furniture_of_stanza(index.wrapping_sub(1)) || is_furniture_of_stanza(index + 1);
        if suggestions_left > 0 && !(capitals_stand_out && is_title_case(lines[index])) {
            suggestions_left = 0;
        }
        let by_place = match index {
            _ if suggestions_left > 0 => SUGGESTED_SONG,
            _ if index < header_end || index >= footer_start => IN_HEADER_OR_FOOTER,
            _ if is_beside_furniture && own[index] > 0.0 => IN_HEADER_OR_FOOTER,
            _ if is_beside_furniture => BESIDE_FURNITURE,
            _ if index == 0 || index + 1 == lines.len() => AT_EDGE,
            _ => 0.0,
        };
        lines[index].doubt(own[index]);
        lines[index].doubt(by_place);
        let starts_list = lines[index].text.starts_with(furniture::SUGGESTIONS);
        suggestions_left = if starts_list { SUGGESTED_LINES } else { suggestions_left.saturating_sub(1) };
    }
}

/// How many lines from an edge are a header or a footer: up to the last clear furniture that follows closely on other
/// furniture or on the edge. The far half of the text is not looked at.
fn furniture_run(probabilities: impl ExactSizeIterator<Item = f32>) -> usize {
    let half = probabilities.len().div_ceil(2);
    let mut length = 0;
    let mut gap = 0;
    for (index, probability) in probabilities.take(half).enumerate() {
        gap = if probability > 0.0 { 0 } else { gap + 1 };
        if gap > LONGEST_GAP {
            break;
        }
        if probability >= furniture::LIKELY {
            length = index + 1;
        }
    }
    length
}

fn doubt_other_scripts(lines: &mut [&mut Line]) {
    let candidates = || lines.iter().filter(|line| line.is_probably_sung());
    let latin_lines = candidates().filter(|line| is_mostly_latin(&line.text)).count();
    let is_latin_song = latin_lines as f32 >= LEAST_LATIN_SHARE * candidates().count() as f32;
    for line in lines {
        if is_mostly_latin(&line.text) != is_latin_song {
            line.doubt(if is_latin_song { OTHER_SCRIPT } else { STRAY_LATIN });
        }
    }
}

/// Of the texts that one voice has under one stamp, the first that is still probably sung is the original.
fn doubt_translations(lines: &mut [&mut Line]) {
    let mut groups: HashMap<(u64, Option<String>), Vec<usize>> = HashMap::new();
    let mut shared = f64::NEG_INFINITY;
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.is_probably_sung()) {
        let Some(stamp) = line.stamp else { continue };
        if (stamp - shared).abs() > SAME_STAMP {
            shared = stamp;
        }
        groups.entry((shared.to_bits(), line.voice.clone())).or_default().push(index);
    }
    let stamps = groups.len();
    groups.retain(|_, group| (2..=MOST_TRANSLATIONS).contains(&group.len()));
    let is_throughout = 2 * groups.len() >= stamps;
    for group in groups.values() {
        lines[group[0]].doubt(if is_throughout { TRANSLATED } else { 0.0 });
        for &index in &group[1..] {
            lines[index].doubt(if is_throughout { TRANSLATION } else { SECOND_TEXT });
        }
    }
}

fn doubt_prose(lines: &mut [&mut Line]) {
    let mut lengths: Vec<usize> = lines.iter().map(|line| line.words.len()).collect();
    lengths.sort_unstable();
    let least_words = PROSE_WORDS.max(PROSE_FACTOR * lengths[lengths.len() / 2]);
    for line in lines {
        if line.words.len() >= least_words {
            line.doubt(PROSE);
        }
    }
}
