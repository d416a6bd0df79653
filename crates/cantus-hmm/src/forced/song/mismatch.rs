//! Tells whether lyrics are what is sung, by how they score against two rivals on the same recording: themselves
//! read backwards, and the garbage model. The second decides for lyrics like "la la la", which sound the same
//! backwards, and for most clear songs, which saves a search.

use std::ops::Range;

use super::fit::total_support;
use super::progress::Progress;
use super::search::{REACH, SongSearch};
use super::slot::{Slot, room, sung_script};
use crate::{Error, Script, ScriptLine, Search};

/// Where somebody does sing, fewer units than this are too few to convict.
const TOO_FEW_UNITS: f64 = 30.0;
/// Somebody sings if having no lyrics costs this much for each of those few units, as a natural log.
const LEAST_VOICE_PER_UNIT: f64 = 2.0;
/// A line that is left out counts as losing to the garbage model by this much for each unit.
const LEFT_OUT_LEAD: f32 = -3.0;
/// The least units in a passage: some six lines.
const PASSAGE_UNITS: usize = 100;
/// A passage with this much support for each unit needs no rival.
const CLEAR_SUPPORT_PER_UNIT: f32 = 2.2;
/// The lead for each unit that such a passage is taken to have.
const CLEAR_LEAD: f32 = 3.0;
/// A right passage nearly always has this share of the lead of the song's better ones.
const EXPECTED_SHARE: f32 = 0.55;

/// Cuts the lines into passages of at least `PASSAGE_UNITS` units.
fn passages(slots: &[Slot]) -> Vec<Range<usize>> {
    let mut passages: Vec<Range<usize>> = Vec::new();
    let mut first = 0;
    let mut units = 0;
    for (index, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.is_sung) {
        units += slot.script.required_units();
        if units >= PASSAGE_UNITS {
            passages.push(first..index + 1);
            first = index + 1;
            units = 0;
        }
    }
    if let Some(last) = passages.last_mut() {
        last.end = slots.len();
    }
    passages
}

impl SongSearch<'_> {
    /// The natural-log lead for each unit of a passage over its reversal, when both may use all the frames between
    /// its neighbours. `None` if that would tell nothing new.
    fn passage_lead(&self, slots: &[Slot], passage: &Range<usize>) -> Result<Option<f32>, Error> {
        let (script, _) = sung_script(&slots[passage.clone()]);
        let units = script.lines.iter().map(ScriptLine::required_units).sum::<usize>() as f32;
        let frames = room(slots, passage, self.frames());
        let is_clear = total_support(&slots[passage.clone()]) >= CLEAR_SUPPORT_PER_UNIT * units;
        if is_clear || script.least_frames(&self.units, &self.grammar) > frames.len() {
            return Ok(None);
        }
        let scores = self.scores.excerpt(frames);
        let options = Search { reach: Some(REACH), ..Search::default() };
        let score = |script: &Script| self.graph(script)?.best_score(&scores, options);
        Ok(Some((score(&script)? - score(&script.reversed())?) as f32 / units))
    }

    /// For each line, from 0 to 1, how far its passage's lead falls short of what the song's better passages make
    /// one expect. Only a part of the lyrics may be wrong, and a line alone cannot show that, because among all the
    /// places where a wrong line may go, some fit it well.
    pub(super) fn passage_shortfalls(&self, slots: &[Slot]) -> Result<Vec<f32>, Error> {
        let passages = passages(slots);
        let leads = passages
            .iter()
            .map(|passage| self.passage_lead(slots, passage))
            .collect::<Result<Vec<_>, _>>()?;
        let mut sorted: Vec<f32> =
            leads.iter().map(|lead| lead.unwrap_or(CLEAR_LEAD).min(CLEAR_LEAD)).collect();
        sorted.sort_by(f32::total_cmp);
        let upper_quartile = sorted.get(sorted.len() * 3 / 4).copied().unwrap_or(0.0);
        let expected =
            (EXPECTED_SHARE * upper_quartile).max(self.weights.least_lead_over_reversed).max(f32::EPSILON);

        let mut shortfalls = vec![0.0; slots.len()];
        for (passage, lead) in passages.into_iter().zip(leads) {
            shortfalls[passage].fill(lead.map_or(0.0, |lead| (1.0 - lead / expected).clamp(0.0, 1.0)));
        }
        Ok(shortfalls)
    }

    /// Whether the lines clearly beat the garbage model where they were found.
    pub(super) fn beats_garbage(&self, slots: &[Slot]) -> bool {
        let mut lead = 0.0;
        let mut units = 0.0;
        for slot in slots.iter().filter(|slot| slot.is_sung) {
            let own_units = slot.script.required_units() as f32;
            lead += if slot.is_left_out() { LEFT_OUT_LEAD * own_units } else { slot.fit.over_garbage };
            units += own_units;
        }
        lead >= self.weights.least_lead_over_garbage * units
    }

    /// Whether lines whose best path has this `score` beat neither rival by enough.
    pub(super) fn is_mismatch(&self, slots: &[Slot], score: f64, progress: Progress) -> Result<bool, Error> {
        if self.beats_garbage(slots) {
            return Ok(false);
        }
        let (script, _) = sung_script(slots);
        let units = script.lines.iter().map(ScriptLine::required_units).sum::<usize>() as f64;
        let rival = |script: &Script, progress: Progress| {
            let graph = self.graph(script)?;
            let options = Search { reach: Some(REACH), progress: Some(progress), ..Search::default() };
            graph.best_score(&self.scores.whole(), options)
        };
        if units < TOO_FEW_UNITS {
            let garbage = f64::from(cantus_math::sum(&self.scores.garbage));
            let nothing = rival(&Script::default(), &|_| progress(0.0))?;
            if garbage - nothing > LEAST_VOICE_PER_UNIT * units {
                return Ok(false);
            }
        }
        let reversed = rival(&script.reversed(), progress)?;
        Ok(score - reversed < f64::from(self.weights.least_lead_over_reversed) * units)
    }
}
