//! Hears a repeated line together with its other renditions, whose errors differ. Repeats are found by their
//! phones, so another verse on the same tune does not count.

use std::ops::Range;

use cantus_math::{Real, add_scaled, argmax, dot, product, sum};
use ndarray::{Array2, ArrayView1, Axis, s};

use crate::{Error, Heard, parallel};

/// The seconds of a cell of the coarse search.
const CELL: f64 = 0.08;
/// The cells by which windows advance.
const STEP: usize = 24;
const WINDOW: usize = 2 * STEP;
/// The cells before and after a window in which its repeats are sought, which keeps the time linear.
const REACH: usize = 4000;
/// The least energy that a window counts as having, so that one of rests is like no other.
const LEAST_ENERGY: f32 = 0.1 * WINDOW as f32;
/// The cosine at which a repeat begins to count, and that from which it has its full weight.
const LIKENESS: Range<f32> = 0.55..0.65;
const FULL_WEIGHT: f32 = 0.8;
const MOST_REPEATS: usize = 6;
/// The weight of all of a window's repeats together, where its own is 1.
const MOST_WEIGHT: f32 = 1.5;

/// Another rendition of a window.
struct Repeat {
    first_frame: usize,
    weight: f32,
}

/// The recording in coarse cells.
struct Outline<'a> {
    heard: &'a Heard,
    cell_frames: usize,
    cells: Array2<f32>,
    /// The norm of the window that begins at each cell.
    norms: Vec<f32>,
}

/// Each frame's likelihoods as a unit vector, with those of the rests then set to zero.
fn prints(heard: &Heard, frames: Range<usize>) -> Array2<f32> {
    let classes = heard.classes().labels().len();
    let mut prints = Array2::zeros((frames.len(), classes));
    for (print, frame) in prints.as_slice_mut().unwrap_or_default().chunks_exact_mut(classes).zip(frames) {
        print.copy_from_slice(&cantus_math::flat(heard.emissions().scores().row(frame)));
        f32::exp_in_place(print);
        let length = dot(print, print).sqrt();
        print.iter_mut().for_each(|value| *value /= length);
        heard.classes().rest_classes().for_each(|rest| print[rest] = 0.0);
    }
    prints
}

impl<'a> Outline<'a> {
    fn new(heard: &'a Heard) -> Self {
        let cell_frames = ((CELL / heard.emissions().frame_seconds()).round() as usize).max(1);
        let mut cells =
            Array2::zeros((heard.emissions().frames() / cell_frames, heard.classes().labels().len()));
        for (index, mut cell) in cells.rows_mut().into_iter().enumerate() {
            let prints = prints(heard, index * cell_frames..(index + 1) * cell_frames);
            cell.scaled_add(1.0 / cell_frames as f32, &prints.sum_axis(Axis(0)));
        }
        // What all singing shares says nothing of repeats.
        let usual = cells.sum_axis(Axis(0)) / cells.sum().max(f32::MIN_POSITIVE);
        for mut cell in cells.rows_mut() {
            let sung = cell.sum();
            cell.scaled_add(-sung, &usual);
        }
        let energies = cells.map_axis(Axis(1), |cell| cell.dot(&cell));
        let norm = |window: ArrayView1<f32>| window.sum().max(LEAST_ENERGY).sqrt();
        Self { heard, cell_frames, norms: energies.windows(WINDOW).into_iter().map(norm).collect(), cells }
    }

    /// The cosine between the window from the cell `first` and that from each of `others`.
    fn likeness(&self, first: usize, others: Range<usize>) -> Result<Vec<f32>, Error> {
        let context = self.cells.slice(s![others.start..others.end + WINDOW - 1, ..]);
        let pairs = product(self.cells.slice(s![first..first + WINDOW, ..]), context.t())?;
        let cosine = |(offset, norm): (usize, &f32)| {
            (0..WINDOW).map(|cell| pairs[[cell, offset + cell]]).sum::<f32>() / (norm * self.norms[first])
        };
        Ok(self.norms[others].iter().enumerate().map(cosine).collect())
    }

    /// The frame near the cell `other` from which a window's prints fit best.
    fn exact_frame(&self, window: &Array2<f32>, other: usize) -> usize {
        let (other, length, slack) = (other * self.cell_frames, window.nrows(), self.cell_frames - 1);
        let near = other.saturating_sub(slack)..self.heard.emissions().frames().min(other + length + slack);
        let context = prints(self.heard, near.clone());
        let [own, others] = [window, &context].map(|prints| prints.as_slice().unwrap_or_default());
        let fit = |offset: usize| dot(own, &others[offset * window.ncols()..]);
        near.start + argmax(&(0..=near.len() - length).map(fit).collect::<Vec<_>>()).unwrap_or_default()
    }

    fn repeats(&self, first: usize) -> Result<Vec<Repeat>, Error> {
        let near = first.saturating_sub(REACH)..self.norms.len().min(first + REACH);
        let (mut likeness, mut repeats) = (self.likeness(first, near.clone())?, Vec::new());
        let window = prints(self.heard, first * self.cell_frames..(first + WINDOW) * self.cell_frames);
        let mut found = first - near.start;
        while repeats.len() < MOST_REPEATS {
            likeness[found.saturating_sub(STEP)..near.len().min(found + STEP)].fill(0.0);
            let Some(best) = argmax(&likeness).filter(|&best| likeness[best] > LIKENESS.start) else { break };
            let share = (likeness[best] - LIKENESS.start) / (LIKENESS.end - LIKENESS.start);
            let first_frame = self.exact_frame(&window, near.start + best);
            repeats.push(Repeat { first_frame, weight: FULL_WEIGHT * share.min(1.0) });
            found = best;
        }
        let total: f32 = repeats.iter().map(|repeat| repeat.weight).sum();
        repeats.iter_mut().for_each(|repeat| repeat.weight *= (MOST_WEIGHT / total).min(1.0));
        Ok(repeats)
    }
}

/// The scores with each frame's likelihoods averaged over its repeats.
pub fn merged(heard: &Heard) -> Result<Heard, Error> {
    let outline = Outline::new(heard);
    let firsts = (0..outline.norms.len()).step_by(STEP).map(Ok);
    let windows = parallel::map_stream(firsts, |first| outline.repeats(first))?;
    let step = STEP * outline.cell_frames;
    let scores = heard.emissions().scores();
    let mut merged = scores.to_owned();
    let mut other = vec![0.0; scores.ncols()];
    for (frame, row) in cantus_math::rows_mut(&mut merged).enumerate() {
        f32::exp_in_place(row);
        // A frame borrows only what its best class leaves open, so a word that clearly differs from its repeats stays.
        let doubt = 1.0 - 1.0 / sum(row);
        let mut total = 1.0;
        // Two windows cover a frame, and one fades out as the other fades in.
        for (index, repeats) in windows.iter().enumerate().take(frame / step + 1).rev().take(2) {
            let offset = frame - index * step;
            let fade = 1.0 - ((offset as f32 + 0.5) / step as f32 - 1.0).abs();
            for repeat in repeats.iter().filter(|_| offset < 2 * step) {
                other.copy_from_slice(&cantus_math::flat(scores.row(repeat.first_frame + offset)));
                f32::exp_in_place(&mut other);
                add_scaled(row, doubt * fade * repeat.weight, &other);
                total += doubt * fade * repeat.weight;
            }
        }
        row.iter_mut().for_each(|likelihood| *likelihood /= total);
        f32::ln_in_place(row);
    }
    Heard::with_voice_odds(heard.emissions().with_scores(merged)?, heard.voice_odds().to_vec())
}
