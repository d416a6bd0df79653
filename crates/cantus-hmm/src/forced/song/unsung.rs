//! Decides which lines nobody sings. The text proposes and the audio decides; dropping a sung line is the worse
//! mistake.
//!
//! A line that looks like a title, a credit or an advert is cheap for the search to leave out, and is unsung if the
//! search does so. A line that looks like any other may merely be hard to hear, so it is unsung only if the lines
//! around it are certain and leave no time for it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::search::SongSearch;
use super::slot::{Slot, room, runs};
use super::tempo::Tempo;
use super::weights::SongWeights;

/// Up to this prior of being unsung, a line looks like any other.
const ORDINARY_PRIOR: f32 = 0.02;
/// Above this prior, a line is unsung as soon as the search leaves it out.
const SUSPECT_PRIOR: f32 = 0.12;
/// From this prior on, a line that the search places must also beat its own reversal by this much for each unit,
/// since any short text fits somewhere among ad-libs.
const LIKELY_PRIOR: f32 = 0.5;
const LEAST_LEAD: f32 = 0.5;
/// From this prior on, leaving a line out costs nothing.
const EVEN_PRIOR: f32 = 0.75;
/// Below it, the cost falls off with this power of the prior's log odds.
const COST_EXPONENT: f32 = 1.5;
/// Above it, the natural-log reward for each unit of log odds: for the line, and for each of its phones.
const REWARD_PER_LINE: f32 = 1.0;
const REWARD_PER_UNIT: f32 = 0.2;
/// A line that the garbage model beats by this much for each unit, as a natural log, cannot be made out.
const INAUDIBLE: f32 = 2.0;
/// There is no time for lines that would have to be sung in under this share of their usual time.
const LEAST_TIME_SHARE: f64 = 0.4;
/// A line is certain with this much support, as a natural log.
const CERTAIN_SUPPORT: f32 = 8.0;

fn logit(probability: f32) -> f32 {
    let probability = probability.clamp(0.001, 0.999);
    (probability / (1.0 - probability)).ln()
}

impl Slot {
    /// Whether its text hints that nobody sings it.
    pub fn is_suspect(&self) -> bool {
        self.unsung_prior > SUSPECT_PRIOR
    }

    /// Whether the audio must have time for it.
    pub fn is_expected(&self) -> bool {
        self.is_sung && self.unsung_prior < LIKELY_PRIOR
    }

    /// Whether the search found it, and it fits better than its own reversal.
    fn is_heard(&self) -> bool {
        self.is_found() && self.fit.over_reversed >= LEAST_LEAD * self.fit.units as f32
    }

    /// Sets the weight of leaving the line out. It moves in step with the prior's log odds, from the whole cost for
    /// an ordinary line, through 0, to a reward for one that is probably unsung.
    pub fn allow_skip(&mut self, unsung_prior: f32, weights: &SongWeights) {
        let units = self.script.required_units() as f32;
        let log_odds = logit(unsung_prior.max(ORDINARY_PRIOR)) - logit(EVEN_PRIOR);
        let weight = if log_odds < 0.0 {
            let share_of_cost = (log_odds / (logit(ORDINARY_PRIOR) - logit(EVEN_PRIOR))).powf(COST_EXPONENT);
            -share_of_cost * (weights.skip_line + weights.skip_unit * units)
        } else {
            log_odds * (REWARD_PER_LINE + REWARD_PER_UNIT * units)
        };
        self.script.skip = Some(weight);
    }
}

impl SongSearch<'_> {
    /// Marks the suspect lines that the search has not heard. Returns whether there were any.
    pub(super) fn settle_suspects(&self, slots: &mut [Slot]) -> bool {
        // That a line is not heard says nothing if it is not heard either where the lyrics surely have it.
        let mut is_audible = HashMap::<Vec<usize>, bool>::new();
        for slot in slots.iter().filter(|slot| slot.is_sung && !slot.is_suspect()) {
            *is_audible.entry(slot.sounds()).or_default() |=
                slot.is_heard() && slot.fit.over_garbage > -INAUDIBLE * slot.fit.units as f32;
        }
        let is_unheard = |slot: &Slot| {
            let is_missing = if slot.is_expected() { !slot.is_found() } else { !slot.is_heard() };
            let may_be_inaudible =
                slot.unsung_prior < EVEN_PRIOR && is_audible.get(&slot.sounds()) == Some(&false);
            slot.is_sung && slot.is_suspect() && is_missing && !may_be_inaudible
        };
        let mut unheard: Vec<usize> = (0..slots.len()).filter(|&index| is_unheard(&slots[index])).collect();
        if unheard.len() == slots.iter().filter(|slot| slot.is_sung).count() {
            // Lyrics of which nothing is heard are a mismatch, and their likeliest lines are kept to say so.
            let least = unheard.iter().map(|&index| slots[index].unsung_prior).fold(f32::INFINITY, f32::min);
            unheard.retain(|&index| slots[index].unsung_prior > least);
        }
        for &index in &unheard {
            slots[index].mark_unsung();
        }
        !unheard.is_empty()
    }

    /// Whether the lines found around `run` leave too little time for it.
    pub(super) fn has_no_time_for(&self, slots: &[Slot], run: &Range<usize>, tempo: Tempo) -> bool {
        let sung = slots[run.clone()].iter().filter(|slot| slot.is_sung);
        let units = sung.map(|slot| slot.script.required_units()).sum();
        self.model.seconds(room(slots, run, self.frames()).len()) < LEAST_TIME_SHARE * tempo.seconds(units)
    }

    /// Marks the lines that were left out between certain lines with no time for them. A line that is sung elsewhere
    /// stays, since it may be an echo over the next one.
    pub(super) fn settle_left_out(&self, slots: &mut [Slot], tempo: Tempo) {
        let found: HashSet<Vec<usize>> =
            slots.iter().filter(|slot| slot.is_found()).map(Slot::sounds).collect();
        for run in runs(slots, |slot| !slot.is_found()) {
            let neighbours = slots[..run.start].last().into_iter().chain(slots.get(run.end));
            let supports = neighbours.map(|slot| slot.fit.support());
            let is_certain = supports.reduce(f32::min).is_some_and(|least| least >= CERTAIN_SUPPORT);
            if !is_certain || !self.has_no_time_for(slots, &run, tempo) {
                continue;
            }
            for slot in &mut slots[run] {
                if slot.is_left_out() && !found.contains(&slot.sounds()) {
                    slot.mark_unsung();
                }
            }
        }
    }
}
