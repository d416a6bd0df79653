//! Learns which sounds a model confuses in one song, and corrects for that.
//!
//! A singer's accent, a vocal effect or a loud instrument makes the model mishear in the same way throughout. An
//! alignment shows which class was sung whenever the model heard each class. That confusion matrix then maps what
//! was heard to what was probably sung, as the KL-HMM's state distributions do (Aradilla, Vepa and Bourlard, 2007).

use cantus_math::{add_scaled, product, rows, rows_mut};
use ndarray::Array2;

use crate::forced::posterior::Posterior;
use crate::{Error, Graph};

/// States less probable than this in a frame are not counted.
const LEAST_PROBABILITY: f32 = 0.02;
/// Each class counts as heard right in this many frames before the song begins, which guards the rare ones.
const PRIOR_FRAMES: f32 = 5.0;

/// For each frame, the probability that each class was sung, from the probabilities `heard` and an alignment.
pub(super) fn corrected(
    heard: &Array2<f32>,
    graph: &Graph,
    posterior: &Posterior,
) -> Result<Array2<f32>, Error> {
    let classes = heard.ncols();
    // Sung classes by heard classes, in frames.
    let mut counts = Array2::eye(classes) * PRIOR_FRAMES;
    let mut of_sung: Vec<&mut [f32]> = rows_mut(&mut counts).collect();
    for (frame, heard) in rows(heard).enumerate() {
        for (state, probability) in posterior.states(frame) {
            if probability >= LEAST_PROBABILITY && graph.origins[state].word.is_some() {
                add_scaled(of_sung[graph.columns[state] as usize], probability, &heard);
            }
        }
    }
    let sung_given_heard = &counts / &counts.sum_axis(ndarray::Axis(0));
    Ok(product(heard.view(), sung_given_heard.t())?)
}
