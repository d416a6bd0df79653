//! How scores are weighed against what lyrics make likely. Costs are natural logs, set on real songs.

use ndarray::{Array2, ArrayView2, s};

use crate::Error;
use crate::acoustic::{AcousticModel, Kind, NeuralModel};

/// Beats fall on vowels, and people who time lyrics lean towards them.
const ONSET_LAG: f64 = 0.05;
/// No frame rules a class out altogether, so lyrics that fit in time always have a path.
const LEAST_SCORE: f32 = -50.0;

#[derive(Debug, Clone)]
pub struct Weights {
    /// The factor on the scores. Neighbouring frames are not independent, as the search assumes.
    pub scale: f32,
    /// The cost of entering a pause inside a line, and of each second of it.
    pub pause: (f32, f32),
    /// The cost of entering singing that is not in the lyrics, and of each second of it.
    pub ad_lib: (f32, f32),
    /// The cost of leaving a line out, and of each of its units.
    pub skip: (f32, f32),
    /// By how much a unit the right lyrics beat themselves read backwards, or else having no lyrics at all.
    pub least_lead: (f64, f64),
    /// Seconds by which listeners hear a word begin later than its first consonant does.
    pub onset_lag: f64,
}

impl Weights {
    pub const POSTERIORS: Self = Self {
        scale: 1.0,
        pause: (2.0, 8.0),
        ad_lib: (10.0, 17.0),
        skip: (25.0, 2.5),
        least_lead: (0.7, -0.8),
        onset_lag: 0.0,
    };

    pub fn of(model: &AcousticModel) -> Self {
        let posteriors = Self { onset_lag: ONSET_LAG, ..Self::POSTERIORS };
        match &model.0 {
            Kind::Gmm(..) => Self {
                scale: 0.2,
                pause: (3.0, 15.0),
                ad_lib: (15.0, 25.0),
                least_lead: (0.4, 0.0),
                ..posteriors
            },
            Kind::Neural(_) => Self { scale: NeuralModel::SCALE, ..posteriors },
        }
    }

    /// Scales each frame's scores down from its best, and adds a column for singing that is not in the lyrics.
    pub fn prepare(&self, scores: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        let classes = scores.ncols();
        let mut prepared = Array2::from_elem((scores.nrows(), classes + 1), f32::NEG_INFINITY);
        prepared.slice_mut(s![.., ..classes]).assign(&scores);
        for (frame, row) in
            prepared.as_slice_mut().unwrap_or_default().chunks_exact_mut(classes + 1).enumerate()
        {
            let best = cantus_math::max(row);
            if !best.is_finite() || row.iter().fold(false, |any, score| any | score.is_nan()) {
                return Err(cantus_hmm::Error::BadScore(frame).into());
            }
            row.iter_mut().for_each(|score| *score = ((*score - best) * self.scale).max(LEAST_SCORE));
        }
        Ok(prepared)
    }
}
