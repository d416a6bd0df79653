//! How scores are weighed against what lyrics make likely. Costs are natural logs, set on real songs.

use cantus_hmm::{Filler, Grammar};

use crate::Heard;
use crate::acoustic::ScoreKind;

/// Beats fall on vowels, and people who time lyrics lean towards them.
const ONSET_LAG: f64 = 0.05;

#[derive(Debug, Clone)]
pub struct Weights {
    /// The cost of entering a pause inside a line, and of each second of it.
    pub pause: (f32, f32),
    /// The cost of entering singing that is not in the lyrics, and of each second of it.
    pub ad_lib: (f32, f32),
    /// The cost of leaving a line out, and of each of its units.
    pub skip: (f32, f32),
    /// By how much a unit the right lyrics beat themselves read backwards, or else having no lyrics at all.
    pub least_lead: (f64, f64),
    /// Seconds by which listeners hear a word begin later than its first consonant does.
    pub onset_lag: f64,
}

impl Weights {
    pub const POSTERIORS: Self = Self {
        pause: (2.0, 8.0),
        ad_lib: (10.0, 17.0),
        skip: (25.0, 2.5),
        least_lead: (0.7, -0.8),
        onset_lag: 0.0,
    };

    pub fn of(kind: ScoreKind) -> Self {
        let posteriors = Self { onset_lag: ONSET_LAG, ..Self::POSTERIORS };
        match kind {
            ScoreKind::Likelihoods => {
                Self { pause: (3.0, 15.0), ad_lib: (15.0, 25.0), least_lead: (0.4, 0.0), ..posteriors }
            }
            ScoreKind::ScaledLikelihoods => posteriors,
            ScoreKind::Posteriors => Self::POSTERIORS,
            // A blank follows nearly every word, and says nothing of a pause.
            ScoreKind::Ctc => Self { pause: (0.0, Self::POSTERIORS.pause.1), ..Self::POSTERIORS },
        }
    }

    /// Allows a pause inside lines, and rests or unlisted singing between them.
    pub fn grammar(&self, heard: &Heard) -> Grammar {
        let frame_seconds = heard.emissions().frame_seconds() as f32;
        let filler = |unit, (entry, per_second): (f32, f32)| Filler {
            unit,
            entry: -entry,
            per_frame: -per_second * frame_seconds,
        };
        let rests = heard.classes().rests().iter().map(|&unit| Filler::free(unit));
        Grammar {
            between_words: vec![filler(heard.classes().pause(), self.pause)],
            between_lines: rests.chain([filler(heard.garbage_unit(), self.ad_lib)]).collect(),
            blank: heard.classes().blank(),
            ..Grammar::default()
        }
    }
}
