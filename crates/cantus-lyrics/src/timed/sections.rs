//! Finds verses and choruses from repetition in the text (Mesaros, 2012, chapter 5.2).

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::text::comparable;
use crate::{TimedLine, TimedLyrics};

/// A pause this long, in seconds, starts a new section in lyrics without stanzas.
const SECTION_PAUSE: f64 = 4.0;
/// A line that is sung again within this many lines of one stanza is an echo, and does not make a chorus.
const ECHO_LINES: usize = 2;

/// A verse or a chorus.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    /// Indexes into [`TimedLyrics::lines`], from its first sung line to its last.
    pub lines: Range<usize>,
    /// Whether most of its lines come back in another part of the song.
    pub is_chorus: bool,
}

impl TimedLyrics {
    /// The song's sections. They follow the text's stanzas if it has any, and otherwise its repeats and pauses.
    pub fn sections(&self) -> Vec<Section> {
        let indexes: Vec<usize> = (0..self.lines.len()).filter(|&index| self.lines[index].sung).collect();
        let lines: Vec<&TimedLine> = self.sung_lines().collect();
        let returns = lines_that_return(&lines);
        let count_returning = |range: Range<usize>| returns[range].iter().filter(|&&returns| returns).count();
        // One line alone does not start or end a chorus.
        let in_chorus =
            |index: usize| count_returning(index.saturating_sub(1)..lines.len().min(index + 2)) >= 2;
        let has_stanzas = lines.array_windows().any(|[line, next]| line.stanza != next.stanza);
        let continues_section = |index: usize| {
            if has_stanzas {
                return lines[index - 1].stanza == lines[index].stanza;
            }
            let pause = lines[index].start - lines[index - 1].end;
            in_chorus(index - 1) == in_chorus(index) && pause < SECTION_PAUSE
        };

        let mut sections = Vec::new();
        let mut first = 0;
        for end in 1..=lines.len() {
            if end == lines.len() || !continues_section(end) {
                let is_chorus = 2 * count_returning(first..end) > end - first;
                sections.push(Section { lines: indexes[first]..indexes[end - 1] + 1, is_chorus });
                first = end;
            }
        }
        sections
    }
}

/// For each line, whether its text is also sung in another part of the song.
fn lines_that_return(lines: &[&TimedLine]) -> Vec<bool> {
    let keys: Vec<String> = lines.iter().map(|line| comparable(&line.text())).collect();
    let mut first_and_last: HashMap<&str, [usize; 2]> = HashMap::new();
    for (index, key) in keys.iter().enumerate() {
        first_and_last.entry(key).or_insert([index; 2])[1] = index;
    }
    let returns = |key: &String| {
        let [first, last] = first_and_last[key.as_str()];
        last - first > ECHO_LINES || lines[first].stanza != lines[last].stanza
    };
    keys.iter().map(returns).collect()
}
