//! What a song search must know about an acoustic model.

use super::weights::{FillerCost, SongWeights};
use crate::error::{check_index, check_setting, check_size, require};
use crate::{Error, Filler, Grammar, Unit};

/// What the columns of a song's frame scores mean.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SongModel {
    /// The models of the phones or letters, and of rests.
    pub units: Vec<Unit>,
    /// The unit of a pause inside a line.
    pub pause: usize,
    /// The units in which nobody sings, which may come between lines.
    pub rests: Vec<usize>,
    /// Whether the pause is the blank of a CTC model.
    pub is_ctc: bool,
    /// The seconds from one frame to the next.
    pub frame_seconds: f64,
    /// The factor that is already on the scores.
    pub acoustic_scale: f32,
    /// For each column, what turns its unscaled score into a log posterior. Empty if nothing does.
    pub log_priors: Vec<f32>,
}

impl SongModel {
    /// A model of unscaled log posteriors, in which the unit `rest` serves within lines and between them.
    pub fn new(units: Vec<Unit>, rest: usize, frame_seconds: f64) -> Self {
        Self {
            units,
            pause: rest,
            rests: vec![rest],
            is_ctc: false,
            frame_seconds,
            acoustic_scale: 1.0,
            log_priors: Vec::new(),
        }
    }

    /// Checks the model against scores of `classes` columns, and gives each a prior.
    pub(super) fn checked(mut self, classes: usize) -> Result<Self, Error> {
        require(!self.rests.is_empty(), "a song needs a unit for rests")?;
        for &unit in self.rests.iter().chain([&self.pause]) {
            check_index("unit", unit, self.units.len())?;
        }
        crate::scores::check_columns(crate::unit::columns_needed(&self.units), classes)?;
        check_setting((0.001..=1.0).contains(&self.frame_seconds), "a frame", "from 0.001 to 1 s")?;
        check_setting(self.acoustic_scale > 0.0, "the acoustic scale", "above 0")?;
        if self.log_priors.is_empty() {
            self.log_priors = vec![0.0; classes];
        }
        check_size("log priors", classes, self.log_priors.len())?;
        Ok(self)
    }

    pub(super) fn classes(&self) -> usize {
        self.log_priors.len()
    }

    /// The columns of the rests, each once.
    pub(super) fn rest_classes(&self) -> Vec<usize> {
        let states = self.rests.iter().flat_map(|&unit| &self.units[unit].states);
        let mut classes: Vec<usize> = states.map(|state| state.column).collect();
        classes.sort_unstable();
        classes.dedup();
        classes
    }

    /// The nearest number of frames.
    pub(super) fn frames(&self, seconds: f64) -> usize {
        (seconds / self.frame_seconds).round() as usize
    }

    pub(super) fn seconds(&self, frames: usize) -> f64 {
        frames as f64 * self.frame_seconds
    }

    /// The unit of the garbage model, which follows the model's own units as its column follows their columns.
    pub(super) fn garbage_unit(&self) -> Unit {
        Unit::free(self.classes())
    }

    /// Allows a pause inside lines, and rests or unlisted singing between them.
    pub(super) fn grammar(&self, weights: &SongWeights) -> Grammar {
        let filler = |unit, cost: FillerCost| Filler {
            unit,
            entry: -cost.entry,
            per_frame: -cost.per_second * self.frame_seconds as f32,
        };
        let mut pause = filler(self.pause, weights.pause);
        if self.is_ctc {
            // A blank follows nearly every word, and says nothing of a pause.
            pause.entry = 0.0;
        }
        let mut between_lines: Vec<Filler> = self.rests.iter().copied().map(Filler::free).collect();
        between_lines.push(filler(self.units.len(), weights.ad_lib));
        Grammar { between_words: vec![pause], between_lines, blank: self.is_ctc.then_some(self.pause) }
    }
}
