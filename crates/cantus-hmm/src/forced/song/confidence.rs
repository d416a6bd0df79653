//! Estimates the chance that a word's start is right.
//!
//! The paths near the best one cannot show a slip that the model believes in. So their agreement is joined with
//! evidence from outside them, in a logistic regression.

/// What speaks for and against a word's start. Logs are natural.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// The log of the share of paths that put the start more than 0.3 s away.
    pub disagreement: f32,
    /// Its mean over the ten words on each side.
    pub disagreement_around: f32,
    /// Its mean over the line, before the scores were adapted to the song.
    pub unadapted_disagreement: f32,
    /// The share of the nearest five words that the best path alone has more than 0.3 s away.
    pub moved: f32,
    /// How near the phones of those words come to being the best class; at most 0.
    pub sound_fit: f32,
    /// The log odds of a voice in them.
    pub voice: f32,
    /// The mean log of how many times longer than the tempo suggests they last, where they do.
    pub overstay: f32,
    /// The log of the number of phones in the line. Short lines slip more easily.
    pub line_length: f32,
    /// From 0 to 1: how far the lines around it fall short of the rest of the song in beating their own reversal.
    pub passage_shortfall: f32,
}

/// The regression's coefficients. They were fitted to real songs, to the same songs made slow and murky, and to
/// lyrics whose second half is another song's. Words more than a second off counted several times, since to miss one
/// of those is worse than to doubt a right word.
const COEFFICIENTS: Evidence = Evidence {
    disagreement: -0.48,
    disagreement_around: -1.11,
    unadapted_disagreement: -0.31,
    moved: -1.15,
    sound_fit: 1.86,
    voice: -0.57,
    overstay: -0.73,
    line_length: 0.48,
    passage_shortfall: -2.55,
};
const INTERCEPT: f32 = -3.97;

impl Evidence {
    fn values(&self) -> [f32; 9] {
        [
            self.disagreement,
            self.disagreement_around,
            self.unadapted_disagreement,
            self.moved,
            self.sound_fit,
            self.voice,
            self.overstay,
            self.line_length,
            self.passage_shortfall,
        ]
    }

    /// The estimated chance that the start is right to within 0.3 s.
    pub fn confidence(&self) -> f64 {
        let log_odds = INTERCEPT + cantus_math::dot(&self.values(), &COEFFICIENTS.values());
        1.0 / (1.0 + f64::from(-log_odds).exp())
    }
}
