//! What a detector that is trained on audio classifies: textures, which are the mean and the standard deviation of
//! each short-time feature over a longer window.

use std::sync::Arc;

use cantus_classify::{stack_columns, stack_rows};
use cantus_features::song::{RATE, Spectra};
use cantus_features::{Descriptor, Descriptors, Extract, Mfcc, MfccConfig, StftConfig, Texture, Window};
use cantus_nn::Network;
use ndarray::{Array2, Axis, aview1, s};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::pass::{Needs, Piece, Stage};
use crate::vad::VadNetwork;

/// The paper's Hamming frames of 50 ms, every 25 ms.
const FRAMES: StftConfig = StftConfig::new(1024, 400).with_window(Window::Hamming, 800);
/// The paper's descriptors, which MFCCs follow.
const DESCRIPTORS: [Descriptor; 6] = [
    Descriptor::Autocorrelation(12),
    Descriptor::ZeroCrossingRate,
    Descriptor::Centroid,
    Descriptor::RollOff(0.85),
    Descriptor::Flux,
    Descriptor::Hpcp(24),
];
const MFCC_COEFFICIENTS: usize = 13;
const MEL_BANDS: usize = 40;
/// The level that each piece is brought to, so that the features do not depend on the recording's gain.
const LEVEL: f32 = 0.1;
/// A second of samples, which both kinds of frame and every texture's hop divide.
const CONTEXT: usize = RATE as usize;
/// The work without the network, as [`Needs::cost`] counts it.
const COST: f32 = 1.0;

/// The order of the variants is the stored format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Features {
    /// The paper's descriptors and MFCCs over 2 s, every second.
    Textures,
    /// The same over 0.3 s, every 0.1 s, after a VAD network's mean log odds.
    WithNetwork(Arc<Network>),
}

/// The features of a recording.
pub struct Described {
    /// Textures by dimensions.
    pub rows: Array2<f32>,
    /// The recording's, in seconds.
    pub duration: f64,
}

impl Features {
    fn texture(&self) -> Texture {
        match self {
            Self::Textures => Texture { length: 80, hop: 40 },
            Self::WithNetwork(_) => Texture { length: 12, hop: 4 },
        }
    }

    /// The samples from one row to the next.
    fn hop(&self) -> usize {
        self.texture().hop * FRAMES.hop
    }

    /// The seconds that a row stands for.
    pub fn frame_seconds(&self) -> f64 {
        self.hop() as f64 / f64::from(RATE)
    }

    pub fn stage(&self) -> Result<Stage<'_, Described>, Error> {
        let mut needs = Needs::new(CONTEXT, COST);
        let mut vad = None;
        if let Self::WithNetwork(network) = self {
            let network = VadNetwork::new(network)?;
            needs = needs.and(network.needs());
            vad = Some(network);
        }
        let stage =
            Stage::new(needs, Vec::new(), move |piece| self.describe(piece, needs.context, vad.as_ref()));
        Ok(stage
            .map(|gathered| Ok(Described { rows: stack_rows(&gathered.parts)?, duration: gathered.seconds })))
    }

    /// The rows that belong to a piece.
    fn describe(
        &self,
        piece: &Piece,
        context: usize,
        vad: Option<&VadNetwork>,
    ) -> Result<Array2<f32>, Error> {
        let window = piece.window(context);
        let sound = window.mid_side();
        let signal = aview1(&sound.mid).mapv(|sample| sample * LEVEL) * sound.unit_gain();

        let mut textures = Vec::new();
        if let Some(vad) = vad {
            let frames_per_row = self.hop() / Spectra::HOP;
            let odds = vad.odds(piece)?;
            let pooling = Texture { length: frames_per_row, hop: frames_per_row };
            let means_and_deviations = pooling.apply(aview1(&odds.all).insert_axis(Axis(1)))?;
            textures.push(means_and_deviations.slice_move(s![.., ..1]));
        }
        let descriptors = Descriptors::new(RATE, FRAMES, &DESCRIPTORS)?.compute(&signal)?;
        textures.push(self.texture().apply(descriptors.view())?);
        let cepstra = Mfcc::new(&mfcc_config())?.compute(&signal)?;
        textures.push(self.texture().apply(cepstra.view())?);

        let own_rows = window.own_frames(self.hop());
        Ok(stack_columns(textures.iter().map(|rows| rows.slice(s![own_rows.clone(), ..])))?)
    }
}

fn mfcc_config() -> MfccConfig {
    let mut config = MfccConfig::librosa(RATE);
    config.coefficients = MFCC_COEFFICIENTS;
    config.mel.stft = FRAMES;
    config.mel.bank.bands = MEL_BANDS;
    config
}
