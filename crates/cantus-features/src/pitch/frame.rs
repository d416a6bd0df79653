use serde::{Deserialize, Serialize};

/// The pitch (F0) of one frame.
///
/// ```
/// let pitch = cantus_features::Pitch { hertz: 220.0, voiced: false };
/// assert_eq!((pitch.midi(), pitch.signed_hertz()), (57.0, -220.0));
/// ```
#[doc(alias = "f0")]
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
