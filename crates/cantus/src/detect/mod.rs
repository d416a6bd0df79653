//! Finds where somebody sings.

mod features;
mod segments;
mod train;

use cantus_classify::{Chain, Predict, median_smoothed};
use cantus_features::song::{MidSide, RATE, Spectra};
use cantus_hmm::Hmm;
use cantus_nn::Network;
use serde::{Deserialize, Serialize};

use self::features::Features;
pub use self::segments::{Segment, Segments};
pub use self::train::{DetectorParams, Smoothing};
use crate::input::Piece;
use crate::listen::{runs, sung_runs};
use crate::{Error, Input, Stored};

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
    Network(Network),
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
    /// Wraps a network from [`Spectra`] to the log odds of a voice.
    pub fn from_network(network: Network) -> Result<Self, Error> {
        features::margin(&network).map(|_| Self(Kind::Network(network)))
    }

    fn network(&self) -> Result<&Network, Error> {
        match &self.0 {
            Kind::Network(network) | Kind::Trained { features: Features::WithNetwork(network), .. } => {
                Ok(network)
            }
            Kind::Trained { .. } => {
                Err(Error::Model("the detector has no network; use the shipped one".into()))
            }
        }
    }

    /// The samples that its network needs around a piece.
    pub(crate) fn margin(&self) -> Result<usize, Error> {
        features::margin(self.network()?)
    }

    /// Its network's log odds of a voice, every 20 ms.
    pub(crate) fn odds(&self, sound: &MidSide) -> Result<Vec<f32>, Error> {
        Ok(features::odds(self.network()?, sound)?.column(0).to_vec())
    }

    /// Vocal and instrumental segments in turn, which cover the audio from end to end.
    pub fn detect<'a>(&self, input: impl Into<Input<'a>>) -> Result<Segments, Error> {
        let (sung, step, origin, duration) = match &self.0 {
            Kind::Network(_) => {
                let (odds, duration) = input.into().map_pieces(self.margin()?, |piece: Piece| {
                    Ok(self.odds(&piece.mid_side())?[piece.own_frames(Spectra::HOP)].to_vec())
                })?;
                let (odds, step) = (odds.concat(), Spectra::HOP as f64 / f64::from(RATE));
                let mut sung = sung_runs(&odds, step, BIAS, SWITCH)?;
                sung.dedup_by(|next, run| {
                    let is_close = (next.start - run.end) as f64 * step < CLOSED_GAP;
                    run.end = if is_close { next.end } else { run.end };
                    is_close
                });
                sung.retain(|run| run.len() as f64 * step >= SHORTEST);
                (sung, step, -0.5, duration)
            }
            Kind::Trained { features, chain, median_reach, hmm } => {
                let (rows, duration) = features.compute(input.into())?;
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
                (sung, features.seconds(), 0.0, duration)
            }
        };
        // Frames may stop a little short of the end.
        let seconds = |frame: usize| {
            Some((frame as f64 + origin) * step).filter(|at| at + 0.51 * step < duration).unwrap_or(duration)
        };
        Ok(Segments::covering(
            sung.into_iter().map(|run| (run.start as f64 + origin) * step..seconds(run.end)),
            duration,
        ))
    }
}
