//! Measures whether a line is really sung where a search has put it.
//!
//! A score alone says little, because murky audio scores badly with any words. So the line meets two rivals on the
//! same frames: itself read backwards, which has the same sounds, and the garbage model. This is the likelihood
//! ratio of utterance verification (Sukkar and Lee, 1996).

use super::search::SongSearch;
use super::slot::{Fit, Slot};
use crate::{Error, Script, Search};

/// The seconds on each side of a line that its rival may use too.
const MARGIN: f64 = 0.2;
/// The natural-log lead over its reversal, for each unit, that a wrong line gets by choosing where it fits best.
const CHANCE_LEAD: f32 = 0.7;

impl Fit {
    /// The natural-log lead over the reversed line that chance does not explain. It is negative for most wrong lines.
    pub fn support(&self) -> f32 {
        self.over_reversed - CHANCE_LEAD * self.units as f32
    }

    pub fn per_unit(&self, lead: f32) -> f32 {
        lead / self.units.max(1) as f32
    }
}

/// How much of a recording some lines explain.
pub(super) fn total_support(slots: &[Slot]) -> f32 {
    slots.iter().map(|slot| slot.fit.support().max(0.0)).sum()
}

impl SongSearch<'_> {
    /// The fit of the words that were found.
    pub(super) fn fit(&self, slot: &Slot) -> Result<Fit, Error> {
        let Some(frames) = slot.frames() else { return Ok(Fit::default()) };
        let margin = self.model.frames(MARGIN);
        let frames = frames.start.saturating_sub(margin)..self.frames().min(frames.end + margin);
        let garbage = cantus_math::sum(&self.scores.garbage[frames.clone()]);
        let scores = self.scores.excerpt(frames);
        let score = |script: &Script| self.graph(script)?.best_score(&scores, Search::default());
        let script = Script { lines: vec![slot.found_script()] };
        let forwards = score(&script)? as f32;
        let backwards = score(&script.reversed())? as f32;
        Ok(Fit {
            over_reversed: forwards - backwards,
            over_garbage: forwards - garbage,
            units: script.lines[0].required_units(),
        })
    }
}
