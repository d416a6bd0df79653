//! Hears a repeated line together with its other renditions, whose errors differ.
//!
//! Repeats are found by their phones, so another verse on the same tune does not count. The posteriorgram is averaged
//! into coarse cells, each window of about 4 s is compared with its neighbourhood by cosine similarity, and the best
//! matches are then placed to the frame. The settings were chosen on real songs.

use std::ops::Range;

use cantus_math::{Real, add_scaled, argmax, dot, parallel, product, sum};
use ndarray::{Array2, ArrayView1, Axis, s};

use crate::error::{check_index, check_setting};
use crate::scores::Rows;
use crate::{Error, FrameScores};

/// The seconds of a cell of the coarse search.
const CELL_SECONDS: f64 = 0.08;
/// The cells by which windows advance.
const HOP: usize = 24;
/// The cells of a window. Two windows cover each frame.
const WINDOW: usize = 2 * HOP;
/// The cells before and after a window in which its repeats are sought: about five minutes. This keeps the time linear.
const SEARCH_RADIUS: usize = 4000;
/// The least sum of squares that a window counts as having, so that one of rests resembles no other.
const MIN_ENERGY: f32 = 0.1 * WINDOW as f32;
/// The cosine similarity at which a repeat begins to count.
const MIN_SIMILARITY: f32 = 0.55;
/// The cosine similarity from which a repeat has its full weight.
const FULL_SIMILARITY: f32 = 0.65;
/// The full weight of one repeat, where the window's own is 1.
const FULL_WEIGHT: f32 = 0.8;
/// The most weight of all of a window's repeats together.
const MAX_TOTAL_WEIGHT: f32 = 1.5;
const MAX_REPEATS: usize = 6;

/// Another rendition of a window.
#[derive(Debug, Clone, Copy)]
struct Repeat {
    first_frame: usize,
    /// Where the window's own weight is 1.
    weight: f32,
}

/// A recording, prepared for the search for repeats.
struct Finder<'a> {
    scores: &'a (dyn FrameScores + Sync),
    rest_columns: &'a [usize],
    cell_frames: usize,
    /// The coarse posteriorgram, cells by classes.
    cells: Array2<f32>,
    /// The norm of the window that begins at each cell.
    norms: Vec<f32>,
}

/// Writes a frame's likelihoods, scaled so that its best is 1.
fn fill_likelihoods(scores: &dyn FrameScores, frame: usize, out: &mut [f32]) {
    scores.fill(frame, out);
    let peak = cantus_math::max(out);
    for score in out.iter_mut() {
        *score -= peak;
    }
    f32::exp_in_place(out);
}

impl<'a> Finder<'a> {
    fn new(scores: &'a (dyn FrameScores + Sync), cell_frames: usize, rest_columns: &'a [usize]) -> Self {
        let mut finder =
            Self { scores, rest_columns, cell_frames, cells: Array2::zeros((0, 0)), norms: Vec::new() };
        finder.cells = finder.coarse_posteriorgram();
        let energies = finder.cells.map_axis(Axis(1), |cell| cell.dot(&cell));
        let norm = |window: ArrayView1<f32>| window.sum().max(MIN_ENERGY).sqrt();
        finder.norms = energies.windows(WINDOW).into_iter().map(norm).collect();
        finder
    }

    /// Each frame's likelihoods as a unit vector, with those of the rests then set to zero, frame after frame.
    fn posteriorgram(&self, frames: Range<usize>) -> Vec<f32> {
        let classes = self.scores.classes();
        let mut values = vec![0.0; frames.len() * classes];
        for (row, frame) in values.chunks_exact_mut(classes).zip(frames) {
            fill_likelihoods(self.scores, frame, row);
            let length = dot(row, row).sqrt();
            for value in row.iter_mut() {
                *value /= length;
            }
            for &rest in self.rest_columns {
                row[rest] = 0.0;
            }
        }
        values
    }

    fn coarse_posteriorgram(&self) -> Array2<f32> {
        let classes = self.scores.classes();
        let mut cells = Array2::zeros((self.scores.frames() / self.cell_frames, classes));
        for (index, mut cell) in cells.rows_mut().into_iter().enumerate() {
            let first = index * self.cell_frames;
            for row in self.posteriorgram(first..first + self.cell_frames).chunks_exact(classes) {
                cell.scaled_add(1.0 / self.cell_frames as f32, &ndarray::aview1(row));
            }
        }
        // What all singing shares says nothing of repeats.
        let usual = cells.sum_axis(Axis(0)) / cells.sum().max(f32::MIN_POSITIVE);
        for mut cell in cells.rows_mut() {
            let sung = cell.sum();
            cell.scaled_add(-sung, &usual);
        }
        cells
    }

    /// The cosine similarity between the window from the cell `first` and that from each of the cells `others`.
    fn similarities(&self, first: usize, others: Range<usize>) -> Result<Vec<f32>, Error> {
        let window = self.cells.slice(s![first..first + WINDOW, ..]);
        let context = self.cells.slice(s![others.start..others.end + WINDOW - 1, ..]);
        let pairs = product(window, context.t())?;
        let cosine = |(offset, norm): (usize, &f32)| {
            let diagonal: f32 = (0..WINDOW).map(|cell| pairs[[cell, offset + cell]]).sum();
            diagonal / (norm * self.norms[first])
        };
        Ok(self.norms[others].iter().enumerate().map(cosine).collect())
    }

    /// The frame near the cell `cell` from which a window's posteriorgram fits best.
    fn best_frame(&self, window: &[f32], cell: usize) -> usize {
        let length = WINDOW * self.cell_frames;
        let slack = self.cell_frames - 1;
        let start = (cell * self.cell_frames).saturating_sub(slack);
        let end = (cell * self.cell_frames + length + slack).min(self.scores.frames());
        let context = self.posteriorgram(start..end);
        let fit = |offset: usize| dot(window, &context[offset * self.scores.classes()..]);
        let fits: Vec<f32> = (0..=end - start - length).map(fit).collect();
        start + argmax(&fits).unwrap_or(0)
    }

    /// The other renditions of the window that begins at the cell `first`.
    fn repeats(&self, first: usize) -> Result<Vec<Repeat>, Error> {
        let near = first.saturating_sub(SEARCH_RADIUS)..self.norms.len().min(first + SEARCH_RADIUS);
        let mut similarities = self.similarities(first, near.clone())?;
        let own = self.posteriorgram(first * self.cell_frames..(first + WINDOW) * self.cell_frames);
        let mut repeats = Vec::new();
        let mut taken = first - near.start;
        while repeats.len() < MAX_REPEATS {
            similarities[taken.saturating_sub(HOP)..near.len().min(taken + HOP)].fill(0.0);
            match argmax(&similarities) {
                Some(best) if similarities[best] > MIN_SIMILARITY => taken = best,
                _ => break,
            }
            let share = (similarities[taken] - MIN_SIMILARITY) / (FULL_SIMILARITY - MIN_SIMILARITY);
            let first_frame = self.best_frame(&own, near.start + taken);
            repeats.push(Repeat { first_frame, weight: FULL_WEIGHT * share.min(1.0) });
        }
        let total: f32 = repeats.iter().map(|repeat| repeat.weight).sum();
        for repeat in &mut repeats {
            repeat.weight *= (MAX_TOTAL_WEIGHT / total).min(1.0);
        }
        Ok(repeats)
    }
}

/// A recording's scores, with each frame's likelihoods averaged over the stretches that repeat it.
///
/// The averages are computed as the frames are read. Each frame's scores are relative to its best before merging.
///
/// ```
/// use cantus_hmm::{FrameScores, MergedRepeats};
/// use ndarray::Array2;
///
/// // A line of 20 phones in 4 s, sung three times. The second time, frame 300 leans to the wrong phone.
/// let phone = |frame: usize| frame % 200 / 10;
/// let score = |(frame, class)| if class == phone(frame) { 0.0_f32 } else { -9.0 };
/// let mut scores = Array2::from_shape_fn((600, 20), score);
/// scores[[300, 0]] = 0.1;
///
/// let mut row = [0.0; 20];
/// MergedRepeats::new(&scores, 0.02, &[])?.fill(300, &mut row);
/// assert!(row[phone(300)] > row[0]);
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
pub struct MergedRepeats<'a> {
    scores: &'a (dyn FrameScores + Sync),
    hop_frames: usize,
    /// For each window.
    repeats: Vec<Vec<Repeat>>,
}

impl<'a> MergedRepeats<'a> {
    /// Finds the repeats in a recording whose frames last `frame_seconds`. `rest_columns` are the classes in which
    /// nobody sings.
    ///
    /// # Errors
    /// If the scores are empty, hold NaN or rule out a whole frame, a rest column does not exist, or `frame_seconds`
    /// is below a millisecond.
    pub fn new(
        scores: &'a (dyn FrameScores + Sync),
        frame_seconds: f64,
        rest_columns: &[usize],
    ) -> Result<Self, Error> {
        check_setting(frame_seconds >= 0.001, "the length of a frame", "at least 0.001 s")?;
        for &column in rest_columns {
            check_index("column", column, scores.classes())?;
        }
        let mut rows = Rows::new(scores, 1)?;
        for frame in 0..scores.frames() {
            if !cantus_math::max(rows.get(frame)?).is_finite() {
                return Err(Error::NoPath(scores.frames()));
            }
        }
        let cell_frames = ((CELL_SECONDS / frame_seconds).round() as usize).max(1);
        let finder = Finder::new(scores, cell_frames, rest_columns);
        let first_cells = (0..finder.norms.len()).step_by(HOP);
        let repeats = parallel::map_stream(first_cells.map(Ok), |first| finder.repeats(first))?;
        Ok(Self { scores, hop_frames: HOP * cell_frames, repeats })
    }
}

impl std::fmt::Debug for MergedRepeats<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("MergedRepeats").field("repeats", &self.repeats).finish_non_exhaustive()
    }
}

impl FrameScores for MergedRepeats<'_> {
    fn frames(&self) -> usize {
        self.scores.frames()
    }

    fn classes(&self) -> usize {
        self.scores.classes()
    }

    fn fill(&self, frame: usize, out: &mut [f32]) {
        fill_likelihoods(self.scores, frame, out);
        // A frame borrows only what its best class leaves open, so a word that clearly differs from its repeats stays.
        let doubt = 1.0 - 1.0 / sum(out);
        let mut other = vec![0.0; out.len()];
        let mut total = 1.0;
        let latest = frame / self.hop_frames;
        for window in (latest.saturating_sub(1)..=latest).rev() {
            let offset = frame - window * self.hop_frames;
            // One window fades out as the next fades in.
            let fade = 1.0 - ((offset as f32 + 0.5) / self.hop_frames as f32 - 1.0).abs();
            for repeat in self.repeats.get(window).into_iter().flatten() {
                let weight = doubt * fade * repeat.weight;
                fill_likelihoods(self.scores, repeat.first_frame + offset, &mut other);
                add_scaled(out, weight, &other);
                total += weight;
            }
        }
        for likelihood in out.iter_mut() {
            *likelihood /= total;
        }
        f32::ln_in_place(out);
    }
}
