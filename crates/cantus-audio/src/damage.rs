//! What a decoder could not play.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How many stretches [`Damage::summary`] lists one by one.
const LISTED: usize = 3;

/// A stretch of a recording that could not be decoded.
///
/// Silence stands in its place, so that what follows keeps its time. A lost end is not filled.
///
/// ```
/// use cantus_audio::{Damage, DamageCause};
///
/// let damage = [Damage::new(12.5, 0.052, DamageCause::Corrupt)];
/// assert_eq!(Damage::summary(&damage).unwrap(), "the audio is damaged: 0.05 s unreadable at 12.5 s");
/// assert_eq!(Damage::summary(&[]), None);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Damage {
    /// Where it begins, in seconds from the start of the audio.
    pub start: f64,
    /// How long it lasts, or 0 where the file does not show that.
    pub seconds: f64,
    /// What is wrong there.
    pub cause: DamageCause,
}

/// Why a stretch could not be decoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DamageCause {
    /// The bytes there are not valid audio.
    Corrupt,
    /// The container's clock passes over a stretch for which it holds no audio.
    Missing,
    /// The file ends before the audio does.
    CutOff,
}

impl Damage {
    /// A stretch of `seconds` from `start`.
    pub fn new(start: f64, seconds: f64, cause: DamageCause) -> Self {
        Self { start, seconds, cause }
    }

    /// Where it ends, in seconds from the start of the audio.
    pub fn end(&self) -> f64 {
        self.start + self.seconds
    }

    /// One line that warns of all of a recording's damage, or `None` if there is none.
    pub fn summary(damage: &[Self]) -> Option<String> {
        if damage.is_empty() {
            return None;
        }
        let listed: Vec<String> = damage.iter().take(LISTED).map(Self::to_string).collect();
        let mut line = format!("the audio is damaged: {}", listed.join(", "));
        if damage.len() > LISTED {
            let seconds: f64 = damage.iter().map(|stretch| stretch.seconds).sum();
            line += &format!(" and {} more ({seconds:.2} s in all)", damage.len() - LISTED);
        }
        Some(line)
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { start, seconds, cause } = self;
        match cause {
            DamageCause::Corrupt if *seconds < 0.005 => write!(formatter, "unreadable bytes at {start:.1} s"),
            DamageCause::Corrupt => write!(formatter, "{seconds:.2} s unreadable at {start:.1} s"),
            DamageCause::Missing => write!(formatter, "{seconds:.2} s missing at {start:.1} s"),
            DamageCause::CutOff => write!(formatter, "cut off after {start:.1} s"),
        }
    }
}
