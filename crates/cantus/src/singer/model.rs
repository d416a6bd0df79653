//! What tells the singers apart.

use cantus_classify::{Chain, Gmm, GmmParams, Predict, stack_rows};
use ndarray::{ArrayView2, s};
use serde::{Deserialize, Serialize};

use crate::{Error, TrainingError};

// These were chosen on karaoke clips.
/// The components of the universal background model (UBM).
const UBM_COMPONENTS: usize = 64;
/// With fewer frames for each component than this, the UBM gets fewer components.
const FRAMES_PER_COMPONENT: usize = 50;
/// The most frames of each singer that the UBM is fitted to, so that no singer dominates it.
const UBM_FRAMES_PER_SINGER: usize = 3000;
const UBM_ITERATIONS: usize = 15;
/// The least variance of a component, as a share of that of all frames.
const UBM_VARIANCE_FLOOR: f64 = 0.01;
/// The frames at which a component's adapted mean lies halfway between the UBM's and the singer's.
const RELEVANCE: f64 = 8.0;

/// The order of the variants and their fields is the stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Model {
    /// A UBM of all singers, and its MAP adaptation to each (Reynolds, Quatieri and Dunn, 2000).
    Adapted { ubm: Box<Gmm<f32>>, singers: Vec<Gmm<f32>> },
    /// Any classifier of frames.
    Chain(Box<Chain<f32>>),
}

impl Model {
    /// Fits a UBM to the frames of all singers, and adapts it to each.
    pub fn adapted(singers: &[ArrayView2<f32>]) -> Result<Self, Error> {
        let samples = singers.iter().map(|frames| {
            let step = frames.nrows().div_ceil(UBM_FRAMES_PER_SINGER).max(1);
            frames.slice(s![..;step, ..])
        });
        let pooled = stack_rows(samples)?;
        let mut params = GmmParams::new((pooled.nrows() / FRAMES_PER_COMPONENT).clamp(1, UBM_COMPONENTS));
        params.iterations = UBM_ITERATIONS;
        params.variance_floor = UBM_VARIANCE_FLOOR;
        let mut model = Self::Adapted { ubm: Box::new(params.fit(pooled.view())?), singers: Vec::new() };
        for &frames in singers {
            model.add(frames)?;
        }
        Ok(model)
    }

    /// Learns one more singer, and leaves the others as they are.
    pub fn add(&mut self, frames: ArrayView2<f32>) -> Result<(), Error> {
        let Self::Adapted { ubm, singers } = self else { return Err(TrainingError::CannotAdd.into()) };
        singers.push(ubm.adapted(frames, RELEVANCE)?);
        Ok(())
    }

    /// A score for each singer, from at least one frame.
    pub fn scores(&self, frames: ArrayView2<f32>) -> Result<Vec<f32>, Error> {
        match self {
            Self::Chain(chain) => Ok(chain.joint_scores(frames)?.to_vec()),
            Self::Adapted { ubm, singers } => {
                // Unlike a likelihood ratio to the UBM, this score falls for a voice that is like nobody's.
                let entropy = ubm.entropy_bound()?;
                let mut scores = Vec::new();
                for singer in singers {
                    scores.push(singer.log_likelihoods(frames)?.sum() / frames.nrows() as f32 + entropy);
                }
                Ok(scores)
            }
        }
    }
}
