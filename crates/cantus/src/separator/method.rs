//! The ways to separate a voice, and their names.

use serde::{Deserialize, Serialize};

use crate::Error;

/// A way to separate the voice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Method {
    /// A learned mask; the most accurate.
    #[default]
    Neural,
    /// The melody's harmonics, less an NMF model of the backing.
    Nmf,
    /// Sinusoids at the melody's harmonics.
    Sinusoidal,
    /// The middle of the stereo image.
    Azimuth,
}

impl Method {
    /// All of them, with their names.
    pub const ALL: [(&str, Self); 4] = [
        ("neural", Self::Neural),
        ("nmf", Self::Nmf),
        ("sinusoidal", Self::Sinusoidal),
        ("azimuth", Self::Azimuth),
    ];
}

/// Takes a name in any letter case.
impl std::str::FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        known.map(|(_, method)| method).ok_or_else(|| Error::UnknownMethod { name: name.into() })
    }
}
