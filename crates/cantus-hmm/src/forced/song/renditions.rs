//! Lets the renditions of a line support each other (McVicar, Ellis and Goto, 2014).
//!
//! A line that comes back is usually sung to the same rhythm, over a band that masks other parts of it. Each
//! rendition is laid over the others at the lag where their posteriorgrams correlate best, and the log probabilities
//! of those that do correlate are averaged. Only the lag comes from the alignment, so its errors are not copied.

use std::collections::HashMap;
use std::ops::Range;

use cantus_math::{add_scaled, dot, rows_mut};
use ndarray::{Array2, Axis, s};

use super::model::SongModel;
use super::posteriorgram::Posteriorgram;
use super::slot::{Slot, median};

/// The lags are first tried at every so many frames, since correlation changes little from one to the next.
const COARSE_STEP: usize = 3;
/// The seconds on each side of a line that are averaged with it, since its edges may be wrong.
const MARGIN: f64 = 0.5;
/// The lag is looked for within this many seconds of the one between the words.
const LAG_REACH: f64 = 0.5;
/// A line is compared with at most this many other renditions, the nearest.
const MOST_OTHERS: usize = 4;
/// Renditions that correlate less are sung differently, or misplaced.
const LEAST_CORRELATION: f32 = 0.2;

/// A line's frames, and where the same moments are in another rendition.
pub(super) struct Overlay {
    frames: Range<usize>,
    other_start: usize,
}

/// The square roots of the posteriors of the sounds, less their means. A dot product of these is high for frames
/// with the same sound, and near 0 for unrelated ones.
struct Features {
    values: Vec<f32>,
    width: usize,
}

impl Features {
    fn new(heard: &Posteriorgram) -> Self {
        let mut roots = heard.sounds(0.5);
        for (row, odds) in rows_mut(&mut roots).zip(&heard.voice_odds) {
            let root_of_voice = (1.0 + (-odds).exp()).sqrt().recip();
            for root in row {
                *root *= root_of_voice;
            }
        }
        if let Some(means) = roots.mean_axis(Axis(0)) {
            roots -= &means;
        }
        Self { width: roots.ncols(), values: roots.into_raw_vec_and_offset().0 }
    }

    fn frames(&self) -> usize {
        self.values.len() / self.width
    }

    fn of(&self, start: usize, length: usize) -> &[f32] {
        &self.values[start * self.width..][..length * self.width]
    }

    /// The start within `reach` of `guess` whose frames are most like `frames`, and their correlation.
    fn best_match(&self, frames: &Range<usize>, guess: usize, reach: usize) -> Option<(usize, f32)> {
        let own = self.of(frames.start, frames.len());
        let last_start = self.frames().checked_sub(frames.len())?;
        let best_near = |centre: usize, reach: usize, step: usize| {
            let starts = (centre.saturating_sub(reach)..=last_start.min(centre + reach)).step_by(step);
            let products = starts.map(|start| (start, dot(own, self.of(start, frames.len()))));
            products.max_by(|first, second| first.1.total_cmp(&second.1))
        };
        let (rough, _) = best_near(guess, reach, COARSE_STEP)?;
        let (start, product) = best_near(rough, 1, 1)?;
        let other = self.of(start, frames.len());
        Some((start, product / (dot(own, own) * dot(other, other)).sqrt()))
    }
}

/// The median frames by which the words of `other` begin later than those of `slot`.
fn lag(slot: &Slot, other: &Slot) -> Option<f64> {
    let pairs = slot.words.iter().zip(&other.words);
    median(pairs.filter_map(|(own, other)| {
        Some(other.as_ref()?.frames.start as f64 - own.as_ref()?.frames.start as f64)
    }))
}

/// Lays each line over its nearest other renditions. `heard` begins at the recording's frame `first_frame`.
pub(super) fn overlays(
    slots: &[Slot],
    heard: &Posteriorgram,
    first_frame: usize,
    model: &SongModel,
) -> Vec<Overlay> {
    let mut renditions = HashMap::<Vec<usize>, Vec<usize>>::new();
    for (index, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.is_found()) {
        renditions.entry(slot.sounds()).or_default().push(index);
    }
    let features = Features::new(heard);
    let margin = model.frames(MARGIN);
    let reach = model.frames(LAG_REACH);
    let mut overlays = Vec::new();
    for (index, slot) in slots.iter().enumerate() {
        let Some(frames) = slot.frames() else { continue };
        let start = frames.start.saturating_sub(first_frame + margin);
        let frames = start..features.frames().min(frames.end - first_frame + margin);
        let all = &renditions[&slot.sounds()];
        let own_place = all.partition_point(|&other| other < index);
        let first = own_place.saturating_sub(MOST_OTHERS / 2).min(all.len().saturating_sub(MOST_OTHERS + 1));
        for &other in all[first..].iter().take(MOST_OTHERS + 1).filter(|&&other| other != index) {
            let Some(lag) = lag(slot, &slots[other]) else { continue };
            if let Some((other_start, correlation)) =
                features.best_match(&frames, (start as f64 + lag) as usize, reach)
                && correlation >= LEAST_CORRELATION
            {
                overlays.push(Overlay { frames: frames.clone(), other_start });
            }
        }
    }
    overlays
}

/// Averages each frame with those laid over it, which together weigh at most `most_weight` to its own 1.
pub(super) fn averaged(heard: Posteriorgram, overlays: &[Overlay], most_weight: f32) -> Posteriorgram {
    if overlays.is_empty() {
        return heard;
    }
    let mut counts = vec![0.0_f32; heard.voice_odds.len()];
    let mut sums =
        Posteriorgram { log_sounds: Array2::zeros(heard.log_sounds.dim()), voice_odds: counts.clone() };
    for Overlay { frames, other_start } in overlays {
        let other = *other_start..other_start + frames.len();
        let mut own_sums = sums.log_sounds.slice_mut(s![frames.clone(), ..]);
        own_sums += &heard.log_sounds.slice(s![other.clone(), ..]);
        add_scaled(&mut sums.voice_odds[frames.clone()], 1.0, &heard.voice_odds[other]);
        for count in &mut counts[frames.clone()] {
            *count += 1.0;
        }
    }
    let mut mixed = heard;
    for (frame, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
        let own_share = (1.0 + count.min(most_weight)).recip();
        let share_of_each = (1.0 - own_share) / count;
        let mix = |own: &mut f32, sum: &f32| *own = own_share * *own + share_of_each * sum;
        mixed.log_sounds.row_mut(frame).zip_mut_with(&sums.log_sounds.row(frame), mix);
        mix(&mut mixed.voice_odds[frame], &sums.voice_odds[frame]);
    }
    mixed
}
