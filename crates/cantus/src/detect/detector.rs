//! The detector, whichever way it was made.

use std::ops::Range;
use std::sync::Arc;

use cantus_nn::Network;
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::classifier::FrameClassifier;
use super::features::Features;
use super::segments::{Grid, Segments};
use crate::pass::Stage;
use crate::vad::{VadNetwork, sung_runs};
use crate::{AcousticError, Error, Input, Stored, TrainingError};

// These four were chosen on real songs and karaoke clips.
/// Added to the network's log odds.
const BIAS: f32 = -0.6;
/// The evidence that it takes to start or end singing, in log odds times seconds.
const SWITCH: f64 = 0.02;
/// Shorter gaps are breaths and stops within a line.
const SHORTEST_GAP_SECONDS: f64 = 0.39;
/// Nothing shorter is sung on its own.
const SHORTEST_RUN_SECONDS: f64 = 0.15;

/// The order of the variants and their fields is the stored format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Kind {
    Network(Arc<Network>),
    Trained { features: Features, classifier: FrameClassifier },
    OwnFeatures { frame_seconds: f64, classifier: FrameClassifier },
}

/// A detector of singing: the shipped network, or a classifier trained on your recordings. One serves any number of
/// songs and threads.
///
/// ```
/// let silence = cantus::Audio::new(vec![0.0; 16_000], 1, 16_000)?;
/// let segments = cantus::Detector::new()?.detect(&silence)?;
/// assert_eq!(segments.to_labels(), "0.000\t1.000\tinstrumental\n");
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(alias = "VAD")]
pub struct Detector(pub(super) Kind);

impl Stored for Detector {
    const KIND: [u8; 2] = *b"DT";
    const NAME: &str = "singing detector";
    const VERSION: u32 = 1;
}

impl Detector {
    /// Wraps a network from [`Spectra`](crate::acoustic::Spectra) to the log odds of a voice.
    ///
    /// # Errors
    ///
    /// [`AcousticError::NotADetector`] if it has other inputs or outputs.
    pub fn from_network(network: Network) -> Result<Self, Error> {
        let network = Arc::new(network);
        VadNetwork::new(&network)?;
        Ok(Self(Kind::Network(network)))
    }

    /// The network, if the detector is one: the inverse of [`Self::from_network`].
    pub fn into_network(self) -> Option<Network> {
        match self.0 {
            Kind::Network(network) => Some(Arc::unwrap_or_clone(network)),
            Kind::Trained { .. } | Kind::OwnFeatures { .. } => None,
        }
    }

    pub(super) fn network(&self) -> Result<&Arc<Network>, Error> {
        match &self.0 {
            Kind::Network(network) => Ok(network),
            Kind::Trained { features: Features::WithNetwork(network), .. } => Ok(network),
            Kind::Trained { .. } | Kind::OwnFeatures { .. } => Err(AcousticError::NoVadNetwork.into()),
        }
    }

    /// Its network, for the pipelines that ask where somebody sings.
    pub(crate) fn vad_network(&self) -> Result<VadNetwork, Error> {
        VadNetwork::new(self.network()?)
    }

    /// Vocal and instrumental segments in turn, which cover the audio from end to end.
    ///
    /// # Errors
    ///
    /// [`Error::Audio`] if the audio cannot be decoded, [`Error::Cancelled`], and [`TrainingError::NeedsFeatures`]
    /// if the detector was trained on your own features.
    pub fn detect<'a>(&self, input: impl Into<Input<'a>>) -> Result<Segments, Error> {
        input.into().run(self.stage()?)
    }

    /// The same from your own features, frames by dimensions, for a detector that
    /// [`DetectorParams::fit_features`](super::DetectorParams::fit_features) trained on such features.
    ///
    /// # Errors
    ///
    /// [`TrainingError::NeedsAudio`] for any other detector, and [`Error::Classifier`] if the features have another
    /// width than in training or are not finite.
    pub fn detect_features(&self, features: ArrayView2<f32>) -> Result<Segments, Error> {
        let &Kind::OwnFeatures { frame_seconds, ref classifier } = &self.0 else {
            return Err(TrainingError::NeedsAudio.into());
        };
        let grid = Grid::starting(frame_seconds, features.nrows() as f64 * frame_seconds);
        Ok(grid.segments(&classifier.sung_runs(features)?))
    }

    pub(crate) fn stage(&self) -> Result<Stage<'_, Segments>, Error> {
        match &self.0 {
            Kind::Network(network) => Ok(network_stage(VadNetwork::new(network)?)),
            Kind::Trained { features, classifier } => Ok(features.stage()?.map(|described| {
                let grid = Grid::starting(features.frame_seconds(), described.duration);
                Ok(grid.segments(&classifier.sung_runs(described.rows.view())?))
            })),
            Kind::OwnFeatures { .. } => Err(TrainingError::NeedsFeatures.into()),
        }
    }
}

fn network_stage(vad: VadNetwork) -> Stage<'static, Segments> {
    let odds = Stage::new(vad.needs(), Vec::new(), move |piece| Ok(vad.odds(piece)?.own().to_vec()));
    odds.map(|gathered| {
        let runs = sung_runs(&gathered.parts.concat(), VadNetwork::FRAME_SECONDS, BIAS, SWITCH)?;
        Ok(Grid::centred(VadNetwork::FRAME_SECONDS, gathered.seconds).segments(&phrases(runs)))
    })
}

/// Closes the short gaps between runs of the network's frames, and drops the runs that are still short.
fn phrases(runs: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let seconds = |frames: usize| frames as f64 * VadNetwork::FRAME_SECONDS;
    let mut phrases = Vec::<Range<usize>>::new();
    for run in runs {
        match phrases.last_mut() {
            Some(last) if seconds(run.start - last.end) < SHORTEST_GAP_SECONDS => last.end = run.end,
            _ => phrases.push(run),
        }
    }
    phrases.retain(|phrase| seconds(phrase.len()) >= SHORTEST_RUN_SECONDS);
    phrases
}
