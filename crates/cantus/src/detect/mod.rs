//! Finds where somebody sings.

mod features;
mod segments;
mod train;

use std::ops::Range;
use std::sync::Arc;

use cantus_classify::{Chain, Predict, median_smoothed};
use cantus_hmm::Hmm;
use cantus_nn::Network;
use serde::{Deserialize, Serialize};

use self::features::Features;
pub use self::segments::{Segment, Segments};
pub use self::train::{DetectorParams, Smoothing};
use crate::pass::Stage;
use crate::vad::{VadNetwork, runs, sung_runs};
use crate::{AcousticError, Error, Input, Stored};

/// Added to the network's log odds.
const BIAS: f32 = -0.6;
/// The evidence that it takes to start or end singing, in log odds times seconds.
const SWITCH: f64 = 0.02;
/// Shorter gaps, in seconds, are breaths and stops within a line.
const CLOSED_GAP: f64 = 0.39;
/// Nothing shorter is sung on its own.
const SHORTEST: f64 = 0.15;

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Kind {
    Network(Arc<Network>),
    Trained { features: Features, chain: Box<Chain<f32>>, median_reach: usize, hmm: Option<Hmm> },
}

/// A detector of singing: the shipped network, or a classifier trained on your recordings. One serves any number of
/// songs and threads.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Detector(Kind);

impl Stored for Detector {
    const KIND: [u8; 2] = *b"DT";
    const NAME: &str = "singing detector";
    const VERSION: u32 = 1;
}

impl Detector {
    /// Wraps a network from [`Spectra`](crate::acoustic::Spectra) to the log odds of a voice.
    pub fn from_network(network: Network) -> Result<Self, Error> {
        let network = Arc::new(network);
        VadNetwork::new(&network)?;
        Ok(Self(Kind::Network(network)))
    }

    fn network(&self) -> Result<&Arc<Network>, Error> {
        match &self.0 {
            Kind::Network(network) | Kind::Trained { features: Features::WithNetwork(network), .. } => {
                Ok(network)
            }
            Kind::Trained { .. } => Err(AcousticError::NoVadNetwork.into()),
        }
    }

    /// Its network, for the pipelines that ask where somebody sings.
    pub(crate) fn vad_network(&self) -> Result<VadNetwork, Error> {
        VadNetwork::new(self.network()?)
    }

    /// Vocal and instrumental segments in turn, which cover the audio from end to end.
    pub fn detect<'a>(&self, input: impl Into<Input<'a>>) -> Result<Segments, Error> {
        input.into().run(self.stage()?)
    }

    pub(crate) fn stage(&self) -> Result<Stage<'_, Segments>, Error> {
        let Kind::Trained { features, chain, median_reach, hmm } = &self.0 else {
            let vad = self.vad_network()?;
            let stage = Stage::new(vad.needs(), Vec::new(), move |piece| Ok(vad.odds(piece)?.own().to_vec()));
            return Ok(stage.map(|gathered| {
                let step = VadNetwork::FRAME_SECONDS;
                let mut sung = sung_runs(&gathered.parts.concat(), step, BIAS, SWITCH)?;
                sung.dedup_by(|next, run| {
                    let is_close = (next.start - run.end) as f64 * step < CLOSED_GAP;
                    run.end = if is_close { next.end } else { run.end };
                    is_close
                });
                sung.retain(|run| run.len() as f64 * step >= SHORTEST);
                Ok(segments(sung, step, -0.5, gathered.seconds))
            }));
        };
        Ok(features.stage()?.map(move |(rows, duration)| {
            let chances = median_smoothed(chain.probabilities(rows.view())?.view(), *median_reach)?;
            let sung = match hmm {
                Some(hmm) => runs(
                    hmm.viterbi(&chances.mapv(|chance| (chance + 1e-3).ln()))?
                        .states
                        .iter()
                        .map(|&state| state == 1),
                ),
                None => runs(chances.rows().into_iter().map(|row| row.last() > row.first())),
            };
            Ok(segments(sung, features.seconds(), 0.0, duration))
        }))
    }
}

/// The segments of runs of frames, where frame 0 begins `origin` steps into the audio.
fn segments(sung: Vec<Range<usize>>, step: f64, origin: f64, duration: f64) -> Segments {
    // Frames may stop a little short of the end.
    let seconds = |frame: usize| {
        Some((frame as f64 + origin) * step).filter(|at| at + 0.51 * step < duration).unwrap_or(duration)
    };
    Segments::covering(
        sung.into_iter().map(|run| (run.start as f64 + origin) * step..seconds(run.end)),
        duration,
    )
}
