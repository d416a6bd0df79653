//! How frame scores are weighed against what lyrics make likely.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::check_setting;

/// The natural-log cost of something that fills time between words.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FillerCost {
    /// For beginning it.
    pub entry: f32,
    /// For each second of it.
    pub per_second: f32,
}

/// How far the model's log odds of a voice are believed. With factors under 1, the sounds count for more: a voice
/// that is buried in the band is still found where it fits the words.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct VoiceTrust {
    /// The factor on log odds that speak for a voice.
    pub present: f32,
    /// The factor on those that speak against one.
    pub absent: f32,
    /// Added afterwards.
    pub bias: f32,
}

impl VoiceTrust {
    /// The odds as the model gives them.
    pub const FULL: Self = Self { present: 1.0, absent: 1.0, bias: 0.0 };

    pub(super) fn apply(self, log_odds: f32) -> f32 {
        let factor = if log_odds > 0.0 { self.present } else { self.absent };
        factor * log_odds + self.bias
    }
}

/// How the best path's times are improved on, by weighing all the paths near it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Refinement {
    /// A further factor on the frame scores, which are surer of themselves than they deserve.
    pub acoustic_scale: f32,
    /// The factor on the units' own weights, after they have been suited to the song's tempo.
    pub duration_scale: f32,
    /// The trust in the odds of a voice.
    pub voice: VoiceTrust,
    /// How often the song is timed again after learning from the last timing how it sounds.
    pub adaptations: usize,
    /// The weight, from 0 to 1, of what is learned about the sounds that the model confuses in this song.
    pub confusion_weight: f32,
    /// The weight of a line's other renditions together, where its own scores have 1.
    pub rendition_weight: f32,
}

/// The settings of a [`SongSearch`](crate::SongSearch). Costs are natural logs, on the scale of the frame scores.
///
/// Start from the constant for your kind of model. [`Self::HYBRID`] and [`Self::MIXTURES`] were chosen on real
/// songs, as were the thresholds throughout the search. [`Self::POSTERIORS`] is a cautious choice for unknown models.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SongWeights {
    /// The trust in the odds of a voice while lines are looked for.
    pub voice: VoiceTrust,
    /// The factor on the units' own weights, which say how long a phone lasts, while lines are looked for. Under 1,
    /// fast singing is not passed over for its many phones.
    pub duration_scale: f32,
    /// A pause inside a line.
    pub pause: FillerCost,
    /// Singing that is not in the lyrics, on top of the garbage model's score.
    pub ad_lib: FillerCost,
    /// Leaving out a line that looks like any other.
    pub skip_line: f32,
    /// Added to that for each of its phones or letters.
    pub skip_unit: f32,
    /// Leaving the written order, and again rejoining it.
    pub detour: f32,
    /// Lyrics match if they beat themselves read backwards by this margin for each unit...
    pub least_lead_over_reversed: f32,
    /// ...or beat the garbage model by this one.
    pub least_lead_over_garbage: f32,
    /// How the times are refined.
    pub refinement: Refinement,
}

impl SongWeights {
    /// For a network's log posteriors or logits, CTC or not, at an acoustic scale of 1.
    pub const POSTERIORS: Self = Self {
        voice: VoiceTrust::FULL,
        duration_scale: 1.0,
        pause: FillerCost { entry: 2.0, per_second: 8.0 },
        ad_lib: FillerCost { entry: 10.0, per_second: 17.0 },
        skip_line: 25.0,
        skip_unit: 2.5,
        detour: 15.0,
        least_lead_over_reversed: 0.7,
        least_lead_over_garbage: 0.2,
        refinement: Refinement {
            acoustic_scale: 0.4,
            duration_scale: 1.0,
            voice: VoiceTrust::FULL,
            adaptations: 0,
            confusion_weight: 0.0,
            rendition_weight: 0.0,
        },
    };

    /// For a hybrid network with several states to a phone, at an acoustic scale of 0.5.
    pub const HYBRID: Self = Self {
        voice: VoiceTrust { present: 0.65, absent: 0.35, bias: 0.0 },
        duration_scale: 0.25,
        pause: FillerCost { entry: 1.5, per_second: 6.0 },
        ad_lib: FillerCost { entry: 10.0, per_second: 15.0 },
        skip_unit: 5.0,
        refinement: Refinement {
            acoustic_scale: 0.45,
            duration_scale: 0.6,
            voice: VoiceTrust { present: 0.35, absent: 0.35, bias: 0.15 },
            adaptations: 2,
            confusion_weight: 0.5,
            rendition_weight: 3.0,
        },
        ..Self::POSTERIORS
    };

    /// For the log likelihoods of Gaussian mixtures, at an acoustic scale of 0.2.
    pub const MIXTURES: Self = Self {
        pause: FillerCost { entry: 3.0, per_second: 15.0 },
        ad_lib: FillerCost { entry: 15.0, per_second: 25.0 },
        least_lead_over_reversed: 0.4,
        refinement: Refinement { acoustic_scale: 0.75, duration_scale: 0.8, ..Self::POSTERIORS.refinement },
        ..Self::POSTERIORS
    };

    pub(super) fn check(&self) -> Result<(), Error> {
        let refinement = &self.refinement;
        let mut costs = vec![self.skip_line, self.skip_unit, self.detour];
        let mut factors = vec![self.duration_scale, refinement.duration_scale, refinement.acoustic_scale];
        factors.push(refinement.rendition_weight);
        for filler in [self.pause, self.ad_lib] {
            costs.extend([filler.entry, filler.per_second]);
        }
        for trust in [self.voice, refinement.voice] {
            factors.extend([trust.present, trust.absent]);
            check_setting(trust.bias.abs() <= 100.0, "a bias for a voice", "from -100 to 100")?;
        }
        check_setting(costs.iter().all(|cost| (0.0..=1e4).contains(cost)), "a cost", "from 0 to 10,000")?;
        check_setting(
            factors.iter().all(|factor| (0.0..=100.0).contains(factor)),
            "a factor",
            "from 0 to 100",
        )?;
        check_setting(
            (0.0..=1.0).contains(&refinement.confusion_weight),
            "the confusion weight",
            "from 0 to 1",
        )
    }
}

impl Default for SongWeights {
    fn default() -> Self {
        Self::POSTERIORS
    }
}
