use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::spelling::fold;
use crate::{Error, Phone, Pronunciation};

/// Phone `i` is stored as the character `i` places after this one.
const FIRST_PHONE: u8 = b'A';

/// Words and their pronunciations.
///
/// ```
/// use cantus_lyrics::{Dictionary, Phone};
///
/// let dictionary = Dictionary::parse("Siobhán  SH IH0 V AO1 N")?;
/// assert_eq!(dictionary.get("siobhán"), [Phone::sequence("SH IH V AO N")]);
/// # Ok::<(), cantus_lyrics::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Dictionary {
    /// Sorted lines of `word phones`, searched where they lie so that loading takes no time.
    lines: String,
}

impl Dictionary {
    /// Reads the format of CMUdict: a word and its ARPAbet phones on each line, apart by spaces, tabs, commas
    /// or semicolons. `word(2)` marks a variant; stress digits, `;;;` and `#` comments and letter case are ignored.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut entries = Vec::new();
        for (line, fields) in crate::text::rows(text) {
            let word = fields[0].split_once('(').map_or(fields[0], |(word, _)| word);
            let phones = fields[1..]
                .iter()
                .map(|&name| Phone::try_from(name.to_owned()))
                .collect::<Result<Vec<_>, _>>();
            match phones {
                Ok(phones) if !phones.is_empty() => entries.push((word, phones)),
                Ok(_) => {
                    return Err(Error::Line {
                        line,
                        problem: format!("{word:?} has no phones; write, say, `hello HH AH L OW`"),
                    });
                }
                Err(problem) => return Err(Error::Line { line, problem }),
            }
        }
        Ok(entries.into_iter().collect())
    }

    /// Every pronunciation of a word, in any letter case.
    pub fn get(&self, word: &str) -> Vec<Pronunciation> {
        let word = fold(word);
        let bytes = self.lines.as_bytes();
        let (mut low, mut high) = (0, bytes.len());
        while low < high {
            let middle = (low + high) / 2;
            let start = bytes[..middle].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
            let line = self.lines[start..].split('\n').next().unwrap_or_default();
            if line.split(' ').next() < Some(&word) { low = start + line.len() + 1 } else { high = start }
        }
        entries(self.lines.get(low..).unwrap_or_default())
            .take_while(|entry| entry.0 == word)
            .map(|entry| entry.1)
            .collect()
    }

    /// All entries, sorted by word.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Pronunciation)> {
        entries(&self.lines)
    }
}

fn entries(lines: &str) -> impl Iterator<Item = (&str, Pronunciation)> {
    let phones = |codes: &str| {
        codes.bytes().filter_map(|code| Phone::from_index(code.wrapping_sub(FIRST_PHONE).into())).collect()
    };
    let all =
        lines.lines().filter_map(|line| line.split_once(' ')).map(move |(word, codes)| (word, phones(codes)));
    all.filter(|(_, phones): &(_, Pronunciation)| !phones.is_empty())
}

impl<W: AsRef<str>> FromIterator<(W, Pronunciation)> for Dictionary {
    fn from_iter<I: IntoIterator<Item = (W, Pronunciation)>>(entries: I) -> Self {
        let mut entries: Vec<_> =
            entries.into_iter().map(|(word, phones)| (fold(word.as_ref()), phones)).collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let (mut lines, mut seen) = (String::new(), HashSet::new());
        for entry @ (word, phones) in entries.iter().filter(|(word, _)| !word.contains(char::is_whitespace)) {
            if seen.insert(entry) {
                let codes = phones.iter().map(|phone| char::from(FIRST_PHONE + phone.index() as u8));
                lines.extend(word.chars().chain([' ']).chain(codes).chain(['\n']));
            }
        }
        Self { lines }
    }
}
