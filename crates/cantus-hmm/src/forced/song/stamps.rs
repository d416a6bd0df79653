//! Uses the times that the lyrics already have as evidence.
//!
//! Stamps may be late or early by a constant, or belong to another edit of the song, in which the offset changes
//! where a part was cut or added. So the lines are first found without them. Each line then gives an offset, and a
//! small Viterbi search picks a piecewise constant one that most lines agree with. A few lines that the first search
//! misplaced cannot pay for two changes of offset, so their stamps draw them back; the many lines after a cut can. Stamps
//! made for another tempo are stretched first.

use super::model::SongModel;
use super::slot::{Slot, median};
use crate::{Anchor, Edge};

/// A line agrees with an offset that is within this many seconds of its own.
const AGREEMENT: f64 = 0.7;
/// The cost of changing the offset, in lines that disagree.
const CHANGE_COST: f64 = 3.0;
/// The offsets tried are those of the lines, rounded to this many seconds; at most this many of the commonest.
const OFFSET_STEP: f64 = 0.25;
const MOST_OFFSETS: usize = 64;
/// Stamps are used where at least this share of their lines agree, and at least this many.
const LEAST_AGREEING_SHARE: f64 = 0.5;
const LEAST_AGREEING_LINES: usize = 3;
/// A line may miss its stamp at no cost by this many seconds, and by this many times the median miss of all lines.
const LEAST_TOLERANCE: f64 = 0.03;
const TOLERANCE_PER_SCATTER: f64 = 1.0;
/// The natural-log cost of each further second, up to this many seconds.
const PULL_PER_SECOND: f32 = 30.0;
const PULL_REACH: f64 = 2.0;

/// A line with a stamp.
struct Stamped {
    slot: usize,
    stamp: f64,
    /// The seconds by which the search found it later than its stamp, unless it was left out.
    offset: Option<f64>,
}

impl Stamped {
    /// From 0 for the line's own offset, to 1 for one that it does not agree with.
    fn disagreement(&self, offset: f64) -> f64 {
        self.offset.map_or(0.0, |own| ((own - offset) / AGREEMENT).powi(2).min(1.0))
    }
}

fn candidate_offsets(lines: &[Stamped]) -> Vec<f64> {
    let mut steps: Vec<i64> =
        lines.iter().filter_map(|line| Some((line.offset? / OFFSET_STEP).round() as i64)).collect();
    steps.sort_unstable();
    let mut groups: Vec<&[i64]> = steps.chunk_by(|first, second| first == second).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups.iter().take(MOST_OFFSETS).map(|group| group[0] as f64 * OFFSET_STEP).collect()
}

/// A piecewise constant offset.
struct Offsets {
    of_lines: Vec<f64>,
    /// In lines that disagree, with the cost of the changes.
    cost: f64,
}

/// `None` if no line was found.
fn piecewise_offsets(lines: &[Stamped]) -> Option<Offsets> {
    let offsets = candidate_offsets(lines);
    if offsets.is_empty() {
        return None;
    }
    let cheapest =
        |costs: &[f64]| (0..costs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0);
    let mut costs = vec![0.0; offsets.len()];
    let mut sources = Vec::with_capacity(lines.len());
    for line in lines {
        let best = cheapest(&costs);
        let after_change = costs[best] + CHANGE_COST;
        let source = |own: usize| if costs[own] <= after_change { own } else { best };
        sources.push((0..offsets.len()).map(source).collect::<Vec<usize>>());
        for (cost, &offset) in costs.iter_mut().zip(&offsets) {
            *cost = cost.min(after_change) + line.disagreement(offset);
        }
    }
    let mut current = cheapest(&costs);
    let mut chosen = Offsets { of_lines: vec![0.0; lines.len()], cost: costs[current] };
    for (offset, sources) in chosen.of_lines.iter_mut().zip(&sources).rev() {
        *offset = offsets[current];
        current = sources[current];
    }
    Some(chosen)
}

/// The lines with their stamps stretched by the median drift between lines half the song apart (Theil, 1950).
fn without_drift(lines: &[Stamped]) -> Vec<Stamped> {
    let pairs = lines.iter().zip(&lines[lines.len() / 2..]).filter(|(early, late)| early.stamp < late.stamp);
    let drifts =
        pairs.filter_map(|(early, late)| Some((late.offset? - early.offset?) / (late.stamp - early.stamp)));
    let drift = median(drifts).unwrap_or(0.0);
    let stretched = |line: &Stamped| {
        let shift = drift * line.stamp;
        Stamped {
            slot: line.slot,
            stamp: line.stamp + shift,
            offset: line.offset.map(|offset| offset - shift),
        }
    };
    lines.iter().map(stretched).collect()
}

/// Anchors lines that share an offset near `rough_offset`, if enough of them agree. Returns whether they do.
fn anchor_piece(slots: &mut [Slot], piece: &[Stamped], rough_offset: f64, model: &SongModel) -> bool {
    let agreeing =
        piece.iter().filter_map(|line| line.offset).filter(|own| (own - rough_offset).abs() <= AGREEMENT);
    let agreeing: Vec<f64> = agreeing.collect();
    if agreeing.len() < LEAST_AGREEING_LINES
        || (agreeing.len() as f64) < LEAST_AGREEING_SHARE * piece.len() as f64
    {
        return false;
    }
    let offset = median(agreeing.iter().copied()).unwrap_or(rough_offset);
    let scatter = median(agreeing.iter().map(|own| (own - offset).abs())).unwrap_or(0.0);
    let tolerance = TOLERANCE_PER_SCATTER * scatter + LEAST_TOLERANCE;
    let pull = PULL_PER_SECOND * model.frame_seconds as f32;
    let reach = model.frames(PULL_REACH);
    for line in piece {
        let expected = line.stamp + offset;
        let frames = model.frames(expected - tolerance)..=model.frames(expected + tolerance);
        slots[line.slot].anchors.push(Anchor::soft(0, Edge::Start, frames, pull, reach));
    }
    true
}

/// Draws each line towards its stamp, where the stamps suit the recording. Returns whether any do.
pub(super) fn anchor_to_stamps(slots: &mut [Slot], model: &SongModel) -> bool {
    let mut lines: Vec<Stamped> = Vec::new();
    for (index, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.is_sung && !slot.is_inferred) {
        // Of lines that share a stamp, only the first can begin at it.
        if let Some(stamp) = slot.stamp
            && lines.last().is_none_or(|before| before.stamp != stamp)
        {
            let offset = slot.frames().map(|frames| model.seconds(frames.start) - stamp);
            lines.push(Stamped { slot: index, stamp, offset });
        }
    }
    let Some(mut offsets) = piecewise_offsets(&lines) else { return false };
    let stretched = without_drift(&lines);
    if let Some(other) = piecewise_offsets(&stretched)
        && other.cost + CHANGE_COST < offsets.cost
    {
        lines = stretched;
        offsets = other;
    }
    let mut is_anchored = false;
    let mut first = 0;
    for piece in offsets.of_lines.chunk_by(|before, after| before == after) {
        is_anchored |= anchor_piece(slots, &lines[first..first + piece.len()], piece[0], model);
        first += piece.len();
    }
    is_anchored
}
