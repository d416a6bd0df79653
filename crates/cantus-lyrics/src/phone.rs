//! The set of phones.

use serde::{Deserialize, Serialize};

/// Vowels come first.
const NAMES: [&str; Phone::COUNT] = [
    "AA", "AE", "AH", "AO", "AW", "AY", "EH", "ER", "EY", "IH", "IY", "OW", "OY", "UH", "UW", "B", "CH", "D",
    "DH", "F", "G", "HH", "JH", "K", "L", "M", "N", "NG", "P", "R", "S", "SH", "T", "TH", "V", "W", "Y", "Z",
    "ZH",
];
const VOWELS: u8 = 15;

/// One of the 39 ARPAbet phones of CMUdict. The other languages use the nearest of them.
///
/// ```
/// let phone = cantus_lyrics::Phone::from_name("ah0").unwrap();
/// assert_eq!(phone.name(), "AH");
/// assert!(phone.is_vowel());
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub struct Phone(u8);

/// The phones of a word, in order.
pub type Pronunciation = Vec<Phone>;

impl Phone {
    /// The number of phones.
    pub const COUNT: usize = 39;

    /// All phones, in the order of their indexes.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// The phone with this index, if there is one.
    pub fn from_index(index: usize) -> Option<Self> {
        (index < Self::COUNT).then_some(Self(index as u8))
    }

    /// The phone with this name, in any letter case and with or without a stress digit.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.strip_suffix(['0', '1', '2']).unwrap_or(name);
        NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)).and_then(Self::from_index)
    }

    /// The phones among space-separated names.
    pub fn sequence(names: &str) -> Pronunciation {
        names.split_whitespace().filter_map(Self::from_name).collect()
    }

    /// A number below [`Phone::COUNT`].
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The ARPAbet name, in capitals.
    pub fn name(self) -> &'static str {
        NAMES[self.index()]
    }

    /// Whether it is a vowel.
    pub fn is_vowel(self) -> bool {
        self.0 < VOWELS
    }
}

/// A name that is not a phone's.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not one of the phones {names}", names = NAMES.join(" "))]
pub struct UnknownPhone(String);

impl TryFrom<String> for Phone {
    type Error = UnknownPhone;

    fn try_from(name: String) -> Result<Self, UnknownPhone> {
        Self::from_name(&name).ok_or(UnknownPhone(name))
    }
}

impl From<Phone> for &str {
    fn from(phone: Phone) -> Self {
        phone.name()
    }
}
