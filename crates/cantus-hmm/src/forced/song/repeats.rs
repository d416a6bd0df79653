//! Tells real repeats and moved verses from lines that merely sound like something else in the song. The thresholds
//! were chosen on real songs, with correct lyrics and with their repeats written once.

use std::ops::Range;

use super::fit::total_support;
use super::model::SongModel;
use super::slot::{Slot, median};
use super::tempo::{Tempo, expected_seconds};

/// The natural-log gain in support that each stretch out of the written order must bring.
const LEAST_STRETCH_GAIN: f32 = 5.0;
/// The gain in support, and in the path's score, that they must bring together. Echoes and ad-libs in songs with
/// correct lyrics stay under it.
const LEAST_GAIN: f32 = 50.0;
/// A song is murky if its lines have less support than this for each unit. The gain must then be this share of all
/// their support.
const CLEAR_SUPPORT: f32 = 2.2;
const MURKY_GAIN_SHARE: f32 = 0.15;
/// A stretch may pass over this many lines in a row.
const MOST_SKIPPED: usize = 2;
/// The terms of a rendition's credibility, from a logistic regression on true and false repeats in real songs: a
/// constant, the share of the song's usual lead over garbage that it should have, and the cost of each natural log
/// by which its duration differs.
const BENEFIT_OF_DOUBT: f32 = 10.0;
const USUAL_LEAD_SHARE: f32 = 0.4;
const DURATION_COST: f32 = 25.0;
/// How far a stretch's gain makes up for a lack of credibility.
const GAIN_WEIGHT: f32 = 1.0;

/// The support of the `written` lines that lies within some frames, taken as even over each line.
fn support_within(written: &[(Range<usize>, f32)], frames: &Range<usize>) -> f32 {
    let later = &written[written.partition_point(|(own, _)| own.end <= frames.start)..];
    let share = |(own, support): &(Range<usize>, f32)| {
        let overlap = own.start.max(frames.start)..own.end.min(frames.end);
        support * overlap.len() as f32 / own.len() as f32
    };
    later.iter().take_while(|(own, _)| own.start < frames.end).map(share).sum()
}

/// How much each visit sounds like a real rendition, as a natural log that is above 0 if it does. The search picks
/// whichever line fits best, so a lead over the reversed line is not enough. A real rendition also holds up against
/// the garbage model as the song's other lines do, and lasts about as long as the line does elsewhere.
fn credibilities(written: &[Slot], visits: &[Slot], model: &SongModel) -> Vec<f32> {
    let leads =
        written.iter().filter(|slot| slot.is_found()).map(|slot| slot.fit.per_unit(slot.fit.over_garbage));
    let usual_lead = median(leads.map(f64::from)).unwrap_or(0.0) as f32;
    let mut renditions = vec![0; written.len()];
    for visit in visits {
        renditions[visit.line] += 1;
    }
    let credibility = |(visit, expected): (&Slot, f64)| {
        let mut credibility = BENEFIT_OF_DOUBT + visit.fit.over_garbage
            - USUAL_LEAD_SHARE * usual_lead * visit.fit.units as f32;
        if let Some(frames) = visit.frames()
            && renditions[visit.line] > 1
        {
            credibility -=
                DURATION_COST * (model.seconds(frames.len()) / expected).ln().abs().min(1.0) as f32;
        }
        credibility
    };
    visits.iter().zip(expected_seconds(visits, Tempo::of(visits, model), model)).map(credibility).collect()
}

/// Drops the stretches out of the written order that are not credible or explain their frames little better than
/// that order does, and all of them if together they gain less than `least_gain`.
pub(super) fn drop_unsupported(
    written: &[Slot],
    visits: Vec<Slot>,
    least_gain: f32,
    model: &SongModel,
) -> Vec<Slot> {
    let mut credibilities = credibilities(written, &visits, model).into_iter();
    let supported = |slot: &Slot| Some((slot.frames()?, slot.fit.support().max(0.0)));
    let written: Vec<(Range<usize>, f32)> = written.iter().filter_map(supported).collect();
    let is_one_stretch = |before: &Slot, after: &Slot| {
        let is_next = before.line < after.line && after.line <= before.line + 1 + MOST_SKIPPED;
        before.is_inferred && after.is_inferred && is_next
    };
    let mut kept = Vec::new();
    let mut total_gain = 0.0;
    for stretch in visits.chunk_by(is_one_stretch) {
        let credibility: f32 = credibilities.by_ref().take(stretch.len()).sum();
        let gains =
            stretch.iter().filter_map(supported).map(|(frames, own)| own - support_within(&written, &frames));
        let gain: f32 = gains.sum();
        if !stretch[0].is_inferred {
            kept.extend_from_slice(stretch);
        } else if gain >= LEAST_STRETCH_GAIN && GAIN_WEIGHT * gain + credibility >= 0.0 {
            kept.extend_from_slice(stretch);
            // Only credible stretches show that the lyrics are not written as sung. Once they do, others are likely.
            if credibility >= 0.0 {
                total_gain += gain;
            }
        }
    }
    if total_gain < least_gain {
        kept.retain(|visit| !visit.is_inferred);
    }
    kept
}

/// The gain in support that another order must bring. The measures are noisy in a murky song, so there it is more.
pub(super) fn least_gain(visits: &[Slot]) -> f32 {
    let support = total_support(visits);
    if is_murky(visits) { LEAST_GAIN.max(MURKY_GAIN_SHARE * support) } else { LEAST_GAIN }
}

pub(super) fn is_murky(slots: &[Slot]) -> bool {
    total_support(slots) < CLEAR_SUPPORT * slots.iter().map(|slot| slot.fit.units).sum::<usize>() as f32
}
