//! What a trained detector's classifier sees.

use std::sync::Arc;

use cantus_features::song::{RATE, Spectra};
use cantus_features::{Descriptor, Descriptors, Extract, Mfcc, MfccConfig, StftConfig, Texture, Window};
use cantus_nn::Network;
use ndarray::{Array2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::pass::{Needs, Piece, Stage};
use crate::rows::stacked;
use crate::vad::VadNetwork;

/// The paper's Hamming frames of 50 ms, every 25 ms.
const FRAMES: StftConfig =
    StftConfig { window_length: 800, window: Window::Hamming, ..StftConfig::new(1024, 400) };
const DESCRIPTORS: [Descriptor; 6] = [
    Descriptor::Autocorrelation(12),
    Descriptor::ZeroCrossingRate,
    Descriptor::Centroid,
    Descriptor::RollOff(0.85),
    Descriptor::Flux,
    Descriptor::Hpcp(24),
];
/// A second, which both kinds of frame and every texture's hop divide.
const SECOND: usize = RATE as usize;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Features {
    /// The paper's descriptors and MFCCs over 2 s, every second.
    Textures,
    /// The same over 0.3 s, every 0.1 s, after a network's log odds of a voice.
    WithNetwork(Arc<Network>),
}

impl Features {
    fn texture(&self) -> Texture {
        match self {
            Self::Textures => Texture { length: 80, hop: 40 },
            Self::WithNetwork(_) => Texture { length: 12, hop: 4 },
        }
    }

    /// The seconds that a row stands for.
    pub fn seconds(&self) -> f64 {
        (self.texture().hop * FRAMES.hop) as f64 / f64::from(RATE)
    }

    /// The rows, and the duration.
    pub fn stage(&self) -> Result<Stage<'_, (Array2<f32>, f64)>, Error> {
        let texture = self.texture();
        let network = match self {
            Self::WithNetwork(network) => Some(VadNetwork::new(network)?),
            Self::Textures => None,
        };
        let needs = network.iter().map(VadNetwork::needs).fold(Needs::new(SECOND, 1.0), Needs::and);
        let mut config = MfccConfig { coefficients: 13, ..MfccConfig::librosa(RATE) };
        (config.mel.stft, config.mel.bank.bands) = (FRAMES, 40);
        let stage = Stage::new(needs, Vec::new(), move |piece: &Piece| {
            let window = piece.window(needs.context);
            let sound = window.mid_side();
            let own = window.own_frames(texture.hop * FRAMES.hop);
            let signal = ndarray::aview1(&sound.mid).mapv(|sample| sample * 0.1) * sound.unit_gain();
            let frames = [
                Descriptors::new(RATE, FRAMES, &DESCRIPTORS)?.compute(&signal)?,
                Mfcc::new(&config)?.compute(&signal)?,
            ];
            let mut columns = Vec::new();
            if let Some(network) = &network {
                let hop = texture.hop * FRAMES.hop / Spectra::HOP;
                columns.push(
                    Texture { length: hop, hop }
                        .apply(ndarray::aview1(&network.odds(piece)?.all).insert_axis(Axis(1)))?
                        .slice_move(s![own.clone(), ..1]),
                );
            }
            for frames in frames {
                columns.push(texture.apply(frames.view())?.slice_move(s![own.clone(), ..]));
            }
            stacked(Axis(1), &columns)
        });
        Ok(stage.map(|gathered| Ok((stacked(Axis(0), &gathered.parts)?, gathered.seconds))))
    }
}
