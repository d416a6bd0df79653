//! A pronouncing dictionary.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::text::{fold, lines};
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
    ///
    /// # Errors
    ///
    /// [`Error::NoPhones`] or [`Error::Phone`], with the line's number.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut entries = Vec::new();
        for (line, row) in lines(text).filter(|(_, row)| !row.starts_with(";;;")) {
            let mut fields = row
                .split(|letter: char| letter.is_whitespace() || ",;\"".contains(letter))
                .filter(|field| !field.is_empty())
                .take_while(|field| !field.starts_with('#'));
            let Some(headword) = fields.next() else { continue };
            let (word, _variant) = headword.split_once('(').unwrap_or((headword, ""));
            let phones: Result<Pronunciation, _> =
                fields.map(|name| Phone::try_from(name.to_owned())).collect();
            let phones = phones.map_err(|source| Error::Phone { line, source })?;
            if phones.is_empty() {
                return Err(Error::NoPhones { line, word: word.into() });
            }
            entries.push((word, phones));
        }
        Ok(entries.into_iter().collect())
    }

    /// Every pronunciation of a word, in any letter case.
    pub fn get(&self, word: &str) -> Vec<Pronunciation> {
        let word = fold(word);
        let from_word = entries(self.lines_from(&word));
        from_word.take_while(|(listed, _)| *listed == word).map(|(_, phones)| phones).collect()
    }

    /// The lines from the first whose word is not before `word`, by a binary search over bytes.
    fn lines_from(&self, word: &str) -> &str {
        let bytes = self.lines.as_bytes();
        let mut low = 0;
        let mut high = bytes.len();
        while low < high {
            let middle = low.midpoint(high);
            let start = bytes[..middle].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
            let rest = &self.lines[start..];
            let (line, _) = rest.split_once('\n').unwrap_or((rest, ""));
            let (listed, _) = line.split_once(' ').unwrap_or((line, ""));
            if listed < word {
                low = start + line.len() + 1;
            } else {
                high = start;
            }
        }
        &self.lines[low.min(bytes.len())..]
    }

    /// All entries, sorted by word.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Pronunciation)> {
        entries(&self.lines)
    }
}

fn entries(lines: &str) -> impl Iterator<Item = (&str, Pronunciation)> {
    lines.lines().filter_map(|line| {
        let (word, codes) = line.split_once(' ')?;
        let phone = |code: u8| Phone::from_index(code.wrapping_sub(FIRST_PHONE).into());
        let phones: Pronunciation = codes.bytes().filter_map(phone).collect();
        (!phones.is_empty()).then_some((word, phones))
    })
}

/// A word's pronunciations keep their order. Repeated entries and words with spaces are left out.
impl<W: AsRef<str>> FromIterator<(W, Pronunciation)> for Dictionary {
    fn from_iter<I: IntoIterator<Item = (W, Pronunciation)>>(entries: I) -> Self {
        let mut entries: Vec<_> =
            entries.into_iter().map(|(word, phones)| (fold(word.as_ref()), phones)).collect();
        entries.sort_by(|(word, _), (other, _)| word.cmp(other));
        let mut lines = String::new();
        let mut seen = HashSet::new();
        for entry @ (word, phones) in &entries {
            if word.contains(char::is_whitespace) || !seen.insert(entry) {
                continue;
            }
            lines.push_str(word);
            lines.push(' ');
            lines.extend(phones.iter().map(|phone| char::from(FIRST_PHONE + phone.index() as u8)));
            lines.push('\n');
        }
        Self { lines }
    }
}
