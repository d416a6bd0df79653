//! The pitch of a solo voice, and a tracker that any pitch evidence can use.

mod pyin;
mod tracker;
mod yin;

use serde::{Deserialize, Serialize};

pub use self::pyin::{Pyin, PyinStream};
pub use self::tracker::{PitchMoves, PitchTracker};
pub use self::yin::{Yin, YinConfig};

/// The pitch of one frame.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Pitch {
    /// The fundamental frequency; in an unvoiced frame the best guess, or 0.
    pub hertz: f32,
    /// Whether a voice sounds.
    pub voiced: bool,
}

impl Pitch {
    /// The MIDI note number, with a fraction: 69 is the A at 440 Hz.
    pub fn midi(self) -> f32 {
        69.0 + 12.0 * (self.hertz / 440.0).log2()
    }

    /// The frequency as MIREX writes it: negated where unvoiced.
    pub fn signed_hertz(self) -> f32 {
        if self.voiced || self.hertz == 0.0 { self.hertz } else { -self.hertz }
    }
}
