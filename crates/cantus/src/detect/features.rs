//! What a trained detector's classifier sees.

use cantus_features::song::{MidSide, RATE, Spectra};
use cantus_features::{Descriptor, Descriptors, Extract, Mfcc, MfccConfig, StftConfig, Texture, Window};
use cantus_nn::Network;
use ndarray::{Array2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::input::Piece;
use crate::listen::rule_out_silence;
use crate::rows::stacked;
use crate::{Error, Input};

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
    WithNetwork(Network),
}

/// Checks a network, and gives the margin that it needs, in whole seconds of samples.
pub(super) fn margin(network: &Network) -> Result<usize, Error> {
    match (network.inputs(), network.outputs(), network.reach()) {
        (Spectra::WIDTH, 1, reach @ ..=500) => Ok((reach * Spectra::HOP).div_ceil(SECOND).max(1) * SECOND),
        _ => Err(Error::Model("the network is not a detector of singing".into())),
    }
}

/// A column of log odds.
pub(super) fn odds(network: &Network, sound: &MidSide) -> Result<Array2<f32>, Error> {
    let mut odds = network.run(Spectra::new()?.compute(sound)?.view())?;
    rule_out_silence(odds.as_slice_mut().unwrap_or_default(), &sound.mid, Spectra::HOP);
    Ok(odds)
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
    pub fn compute(&self, input: Input) -> Result<(Array2<f32>, f64), Error> {
        let (texture, network) =
            (self.texture(), if let Self::WithNetwork(network) = self { Some(network) } else { None });
        let mut config = MfccConfig { coefficients: 13, ..MfccConfig::librosa(RATE) };
        (config.mel.stft, config.mel.bank.bands) = (FRAMES, 40);
        let (pieces, duration) = input.map_pieces(network.map_or(Ok(SECOND), margin)?, |piece: Piece| {
            let (sound, own) = (piece.mid_side(), piece.own_frames(texture.hop * FRAMES.hop));
            let signal = ndarray::aview1(&sound.mid).mapv(|sample| sample * 0.1) * sound.unit_gain();
            let frames = [
                Descriptors::new(RATE, FRAMES, &DESCRIPTORS)?.compute(&signal)?,
                Mfcc::new(&config)?.compute(&signal)?,
            ];
            let mut columns = Vec::new();
            if let Some(network) = network {
                let hop = texture.hop * FRAMES.hop / Spectra::HOP;
                columns.push(
                    Texture { length: hop, hop }
                        .apply(odds(network, &sound)?.view())?
                        .slice_move(s![own.clone(), ..1]),
                );
            }
            for frames in frames {
                columns.push(texture.apply(frames.view())?.slice_move(s![own.clone(), ..]));
            }
            stacked(Axis(1), &columns)
        })?;
        Ok((stacked(Axis(0), &pieces)?, duration))
    }
}
