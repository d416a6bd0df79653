//! Finds the order in which lines are really sung.
//!
//! A search with detours may sing any line at any time, at a cost. That freedom also lets it explain ad-libs by
//! whichever line sounds most like them, and pass over lines that are hard to hear, so its result is only a
//! proposal. A stretch that leaves the written order is kept if its lines are well supported, and the whole is taken
//! only if it explains clearly more than the written order does.

use std::collections::HashSet;

use super::fit::total_support;
use super::progress::{Progress, part};
use super::proposal::{claim_unvisited, mark_inferred, with_unvisited};
use super::repeats::{drop_unsupported, is_murky, least_gain};
use super::search::{REACH, SongSearch};
use super::slot::{Fit, Slot, runs, sung_script};
use super::tempo::Tempo;
use crate::{Detours, Error, Graph, Search};

/// The share of a detour's cost that is paid between stanzas, where songs usually turn.
const STANZA_SHARE: f32 = 0.6;
/// Another order is looked for if this many seconds of singing lie outside all supported lines.
const LEAST_UNEXPLAINED: f64 = 2.5;
/// Where singing that no line fits outweighs the rest by this many seconds, the search has probably lost its place...
const LOST_SECONDS: f64 = 60.0;
/// ...and looks for it in as much of the lyrics as this many steps, states times frames, allow.
const MOST_STEPS: usize = 10_000_000_000;
/// The factor on the cost of ad-libs in the proposal, so that it tries a repeat wherever one might be.
const EAGERNESS: f32 = 3.0;
/// The natural-log gain in support, and in the path's score, that a proposal must bring if it only passes over lines.
const LEAST_PASSING_GAIN: f32 = 5.0;
/// Lines are only passed over if they had at most this support for each unit.
const PASSED_OVER_SUPPORT: f32 = 0.3;
/// Lines that the proposal passes over get this prior of being unsung in the next search.
const PASSED_OVER_PRIOR: f32 = 0.1;
/// So many lines in a row that are passed over, with no time for them, are a block that nobody sings.
const LEAST_BLOCK: usize = 16;
/// So few lines in a row that are found inside such a block only sound like an ad-lib.
const MOST_STRAYS: usize = 3;

/// Lines in some order, and the score of the path on which they were found.
pub(super) struct Order {
    pub slots: Vec<Slot>,
    pub score: f64,
}

/// Forgets the lines that were found inside a block that is passed over, so that it stays one block.
fn forget_strays(slots: &mut [Slot]) {
    let mut passed_over = 0;
    for [before, after] in runs(slots, |slot| !slot.is_found()).array_windows() {
        passed_over += slots[before.clone()].iter().filter(|slot| slot.is_left_out()).count();
        let following = slots[after.clone()].iter().filter(|slot| slot.is_left_out()).count();
        if after.start - before.end > MOST_STRAYS {
            passed_over = 0;
        } else if passed_over + following >= LEAST_BLOCK {
            for stray in &mut slots[before.end..after.start] {
                stray.forget_words();
            }
        }
    }
}

impl SongSearch<'_> {
    /// The seconds of singing outside all supported lines.
    fn unexplained_seconds(&self, slots: &[Slot]) -> f64 {
        let supported = slots.iter().filter(|slot| slot.fit.support() > 0.0).filter_map(Slot::frames);
        let explained: f64 = supported.map(|frames| self.voiced_seconds(frames)).sum();
        self.voiced_seconds(0..self.frames()) - explained
    }

    /// Whether there is a long stretch in which few lines fit, by a cumulative sum (Page, 1954).
    fn has_lost_its_place(&self, slots: &[Slot]) -> bool {
        let fitting = slots.iter().filter(|slot| slot.fit.support() > 0.0 && slot.fit.over_garbage > 0.0);
        let end = self.frames()..self.frames();
        let mut lost_seconds = 0.0;
        let mut frame = 0;
        for frames in fitting.filter_map(Slot::frames).chain([end]) {
            lost_seconds += self.voiced_seconds(frame..frames.start);
            if lost_seconds >= LOST_SECONDS {
                return true;
            }
            frame = frames.end;
            lost_seconds = (lost_seconds - self.voiced_seconds(frames)).max(0.0);
        }
        false
    }

    /// The lines that a search with detours sings, in the order of time.
    fn visits(
        &self,
        written: &[Slot],
        may_return: bool,
        reach: usize,
        progress: Progress,
    ) -> Result<Vec<Slot>, Error> {
        let sung: Vec<&Slot> = written.iter().filter(|slot| slot.is_sung).collect();
        let mut costs = vec![STANZA_SHARE * self.weights.detour; sung.len() + 1];
        for (cost, [before, after]) in costs[1..].iter_mut().zip(sung.array_windows()) {
            if before.stanza == after.stanza {
                *cost = self.weights.detour;
            }
        }
        let detours = Detours::new(costs, may_return);
        let (script, _) = sung_script(written);
        let mut eager = self.weights;
        eager.ad_lib.per_second *= EAGERNESS;
        let graph = Graph::new(&script, &self.units, &self.model.grammar(&eager))?;
        let options = Search {
            reach: Some(reach),
            detours: Some(&detours),
            progress: Some(progress),
            ..Search::default()
        };
        let path = graph.search(&self.scores.whole(), options)?;

        let line_words = script.line_words();
        let line_of = |word: usize| line_words.partition_point(|words| words.end <= word);
        let words = graph.sung_words(&path);
        let mut visits = Vec::new();
        for rendition in
            words.chunk_by(|(before, _), (after, _)| before < after && line_of(*before) == line_of(*after))
        {
            let line = line_of(rendition[0].0);
            let mut visit = sung[line].clone();
            visit.words.fill(None);
            for (word, span) in rendition {
                visit.words[word - line_words[line].start] = Some(span.clone());
            }
            if visit.words != sung[line].words {
                visit.fit = self.fit(&visit)?;
            }
            visits.push(visit);
        }
        Ok(visits)
    }

    /// Keeps lines that the proposal passed over from displacing the others again, if there is no time for them and
    /// they had no support in the `written` order. Returns whether there were any.
    fn discount_passed_over(&self, written: &[Slot], slots: &mut [Slot]) -> bool {
        let tempo = Tempo::of(slots, &self.model);
        // In a murky song, the proposal may have given a line's frames to another rendition of it.
        let found = slots.iter().filter(|slot| slot.is_found());
        let protected: HashSet<Vec<usize>> =
            if is_murky(slots) { found.map(Slot::sounds).collect() } else { HashSet::new() };
        let mut has_discounted = false;
        for run in runs(slots, |slot| !slot.is_found()) {
            let left_out = slots[run.clone()].iter().filter(|slot| slot.is_left_out());
            let is_protected = left_out.clone().any(|slot| protected.contains(&slot.sounds()));
            let fits: Vec<Fit> = left_out.map(|slot| written[slot.line].fit).collect();
            let units: usize = fits.iter().map(|fit| fit.units).sum();
            let had_support = fits.iter().map(Fit::support).sum::<f32>() > PASSED_OVER_SUPPORT * units as f32;
            let is_block = fits.len() >= LEAST_BLOCK;
            if fits.is_empty()
                || (!is_block && (had_support || is_protected))
                || !self.has_no_time_for(slots, &run, tempo)
            {
                continue;
            }
            for slot in slots[run].iter_mut().filter(|slot| slot.is_sung) {
                if is_block {
                    slot.mark_unsung();
                } else {
                    slot.allow_skip(PASSED_OVER_PRIOR, &self.weights);
                }
            }
            has_discounted = true;
        }
        has_discounted
    }

    /// The lines in a better order than the `written` one, in which they have been found, if there is one. Unless
    /// `may_infer`, the order stays and lines are only passed over.
    pub(super) fn better_order(
        &self,
        written: &Order,
        may_infer: bool,
        progress: Progress,
    ) -> Result<Option<Order>, Error> {
        if self.unexplained_seconds(&written.slots) < LEAST_UNEXPLAINED {
            return Ok(None);
        }
        if !self.has_lost_its_place(&written.slots) {
            return self.proposal(written, may_infer, REACH, progress);
        }
        // Any repeat would beat a search that is lost. So it first finds its way past blocks that nobody sings.
        let reach = REACH.max(MOST_STEPS / self.frames() / 2);
        let recovered = self.proposal(written, false, reach, &part(progress, 0.0..0.6))?;
        if !may_infer {
            return Ok(recovered);
        }
        let sung_lines = |order: &Order| order.slots.iter().filter(|slot| slot.is_sung).count();
        let recovered = recovered.filter(|order| sung_lines(order) < sung_lines(written));
        let reordered =
            self.proposal(recovered.as_ref().unwrap_or(written), true, REACH, &part(progress, 0.6..1.0))?;
        Ok(reordered.or(recovered))
    }

    /// The order that a search with detours proposes, if it is clearly better than `current`.
    fn proposal(
        &self,
        current: &Order,
        may_infer: bool,
        reach: usize,
        progress: Progress,
    ) -> Result<Option<Order>, Error> {
        let written = &current.slots[..];
        let mut visits = self.visits(written, may_infer, reach, &part(progress, 0.0..0.7))?;
        mark_inferred(&mut visits);
        let least_gain = least_gain(&visits);
        let mut visits = drop_unsupported(written, visits, least_gain, &self.model);
        claim_unvisited(written, &mut visits);
        mark_inferred(&mut visits);

        let mut slots = with_unvisited(written, visits);
        if !may_infer {
            forget_strays(&mut slots);
        }
        let has_dropped = self.discount_passed_over(written, &mut slots);
        let has_inferred = slots.iter().any(|slot| slot.is_inferred);
        if !has_inferred && !has_dropped {
            return Ok(None);
        }
        let score = self.find(&mut slots, &part(progress, 0.7..1.0))?;
        let gain = total_support(&slots) - total_support(written);
        let least_gain = if has_inferred { least_gain } else { LEAST_PASSING_GAIN };
        let is_better = gain >= least_gain && score - current.score >= f64::from(least_gain);
        Ok(is_better.then_some(Order { slots, score }))
    }
}
