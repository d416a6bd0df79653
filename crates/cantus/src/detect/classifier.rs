//! A trained detector's classifier, and the smoothing after it.

use std::ops::Range;

use cantus_classify::{Chain, Predict, median_smoothed};
use cantus_hmm::Hmm;
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::vad::runs;

/// The classes of the classifier, which are also the states of the HMM.
pub const INSTRUMENTAL: usize = 0;
pub const VOCAL: usize = 1;
/// Added to each probability, so that no single frame forces the HMM into a state.
const PROBABILITY_FLOOR: f32 = 1e-3;

/// The order of the fields is the stored format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FrameClassifier {
    pub chain: Box<Chain<f32>>,
    /// The rows to each side in the median filter.
    pub median_radius: usize,
    pub hmm: Option<Hmm>,
}

impl FrameClassifier {
    /// The runs of rows with singing.
    pub fn sung_runs(&self, rows: ArrayView2<f32>) -> Result<Vec<Range<usize>>, Error> {
        if rows.nrows() == 0 {
            return Ok(Vec::new());
        }
        let probabilities = median_smoothed(self.chain.probabilities(rows)?.view(), self.median_radius)?;
        let Some(hmm) = &self.hmm else {
            return Ok(runs(
                probabilities.rows().into_iter().map(|row| row.get(VOCAL) > row.get(INSTRUMENTAL)),
            ));
        };
        let path = hmm.viterbi(&probabilities.mapv(|probability| (probability + PROBABILITY_FLOOR).ln()))?;
        Ok(runs(path.states.iter().map(|&state| state == VOCAL)))
    }
}
