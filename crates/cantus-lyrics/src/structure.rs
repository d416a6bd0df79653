//! Finds verses and choruses from repetition in the text (Mesaros, 2012, chapter 5.2).

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::TimedLyrics;

/// A pause this long, in seconds, starts a new section in lyrics without stanzas.
const SECTION_PAUSE: f64 = 4.0;

/// A verse or a chorus.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    /// Its lines.
    pub lines: Range<usize>,
    /// Whether most of its lines come back in another part of the song.
    pub is_chorus: bool,
}

/// Lower-case letters and digits without accents, with single spaces between words.
pub(crate) fn plain(text: &str) -> String {
    let letters: String = text
        .nfkd()
        .filter(|&letter| !is_combining_mark(letter) && !"'’".contains(letter))
        .flat_map(char::to_lowercase)
        .collect();
    letters
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

impl TimedLyrics {
    /// The song's sections. They follow the text's stanzas if it has any, and otherwise its repeats and pauses.
    pub fn sections(&self) -> Vec<Section> {
        let lines = &self.lines;
        let keys: Vec<String> = lines.iter().map(|line| plain(&line.text)).collect();
        let mut extent = HashMap::<&str, (usize, usize)>::new();
        keys.iter()
            .enumerate()
            .for_each(|(index, key)| extent.entry(key).or_insert((index, index)).1 = index);
        let returns = |index: usize| {
            let (first, last) = extent[keys[index].as_str()];
            last - first > 2 || lines[first].stanza != lines[last].stanza
        };
        // One line alone does not start or end a chorus.
        let in_chorus = |index: usize| {
            (index.saturating_sub(1)..lines.len().min(index + 2)).filter(|&near| returns(near)).count() >= 2
        };
        let has_stanzas = lines.array_windows().any(|[a, b]| a.stanza != b.stanza);
        let together = |&a: &usize, &b: &usize| match has_stanzas {
            true => lines[a].stanza == lines[b].stanza,
            false => in_chorus(a) == in_chorus(b) && lines[b].start - lines[a].end < SECTION_PAUSE,
        };
        let section = |run: &[usize]| Section {
            lines: run[0]..run[0] + run.len(),
            is_chorus: 2 * run.iter().filter(|&&index| returns(index)).count() > run.len(),
        };
        (0..lines.len()).collect::<Vec<_>>().chunk_by(together).map(section).collect()
    }
}
