//! Weighs all the paths near the best one. Each word's edges are their medians over those paths, which err less
//! than the best path's own, and their agreement gives the word's confidence.

use std::ops::Range;

use cantus_hmm::{Graph, Path, WordSpan};

use crate::listen::Excerpt;
use crate::{Error, Heard};

/// The seconds within which an onset counts as right.
const TOLERANCE: f64 = 0.3;
/// The factor on the scores here. They are surer of themselves than they deserve.
const SOFTNESS: f32 = 0.4;
/// The states to each side of the best path within which other paths count: about six words.
const REACH: usize = 64;

/// The chance that an onset is right, from the share of paths that agree with it: a logistic fit on real songs.
fn calibrated(agreement: f64) -> f64 {
    1.0 / (1.0 + (1.3 + 0.83 * (1.001 - agreement).ln()).exp())
}

/// Where a word was found.
#[derive(Debug, Clone)]
pub struct Found {
    pub span: WordSpan,
    pub confidence: f64,
}

/// The probabilities of the states in each frame.
struct Progress<'a>(Vec<(usize, &'a [f32])>);

impl Progress<'_> {
    /// States are in the lyrics' order, so this is the chance that `state` has been reached by `frame`.
    fn reached(&self, state: usize, frame: usize) -> f32 {
        let Some((first, probabilities)) = self.0.get(frame) else { return 1.0 };
        cantus_math::sum(probabilities.get(state.saturating_sub(*first)..).unwrap_or_default())
    }

    /// The first frame by which half of the paths have reached `state`, looked for from `frame`.
    fn median(&self, state: usize, mut frame: usize) -> usize {
        while frame > 0 && self.reached(state, frame - 1) >= 0.5 {
            frame -= 1;
        }
        while self.reached(state, frame) < 0.5 {
            frame += 1;
        }
        frame
    }
}

/// Moves a word to `frames`, and its units in proportion.
fn stretch(span: &mut WordSpan, frames: Range<usize>) {
    let old = std::mem::replace(&mut span.frames, frames.clone());
    let moved =
        |frame: usize| frames.start + ((frame - old.start) * frames.len() + old.len() / 2) / old.len();
    span.units.iter_mut().for_each(|unit| unit.frames = moved(unit.frames.start)..moved(unit.frames.end));
}

/// Each word of the graph, unless the path leaves it out.
pub fn locate_words(
    heard: &Heard,
    graph: &Graph,
    scores: Excerpt,
    path: &Path,
) -> Result<Vec<Option<Found>>, Error> {
    let offset = scores.range().start;
    let occupancy = graph.occupancy_near(&scores.scaled(SOFTNESS), path, REACH)?;
    let progress = Progress(occupancy.frames().collect());
    let tolerance = (TOLERANCE / heard.emissions().frame_seconds()) as usize;
    let locate = |(span, states): (Option<WordSpan>, &Range<usize>)| {
        let mut span = span?;
        let (start, end) =
            (progress.median(states.start, span.frames.start), progress.median(states.end, span.frames.end));
        stretch(&mut span, offset + start..offset + end);
        let too_early =
            start.checked_sub(tolerance + 1).map_or(0.0, |frame| progress.reached(states.start, frame));
        let agreement = (progress.reached(states.start, start + tolerance) - too_early).clamp(0.0, 1.0);
        Some(Found { span, confidence: calibrated(agreement.into()) })
    };
    Ok(graph.word_spans(path).into_iter().zip(graph.word_states()).map(locate).collect())
}
