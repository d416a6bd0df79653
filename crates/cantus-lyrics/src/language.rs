//! The languages that can be pronounced.

use serde::{Deserialize, Serialize};

use crate::Error;

/// A language whose spelling can be pronounced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Language {
    /// `en`
    #[default]
    English,
    /// `es`
    Spanish,
    /// `fr`
    French,
    /// `de`
    German,
}

impl Language {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::English, Self::Spanish, Self::French, Self::German];

    /// The ISO 639-1 code.
    pub fn code(self) -> &'static str {
        self.names()[0]
    }

    /// The name in English.
    pub fn name(self) -> &'static str {
        match self {
            Self::English => "English",
            Self::Spanish => "Spanish",
            Self::French => "French",
            Self::German => "German",
        }
    }

    fn names(self) -> &'static [&'static str] {
        match self {
            Self::English => &["en", "eng", "english"],
            Self::Spanish => &["es", "spa", "spanish", "español"],
            Self::French => &["fr", "fra", "french", "français"],
            Self::German => &["de", "deu", "german", "deutsch"],
        }
    }
}

/// Takes a code (`fr`, `en-GB`) or a name (`French`), in any letter case.
impl std::str::FromStr for Language {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, _region) = text.split_once(['-', '_']).unwrap_or((text, ""));
        let name = name.trim().to_lowercase();
        let known = Self::ALL.into_iter().find(|language| language.names().contains(&name.as_str()));
        known.ok_or_else(|| Error::Language(text.into()))
    }
}
