//! From a song to frames that describe its voice and not its band.

use cantus_features::song::{MidSide, RATE};
use cantus_features::{MelBank, MelScale};
use cantus_math::{Real, product};
use cantus_separate::Spectrogram;
use ndarray::{Array2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::detect::Detector;
use crate::pass::{Piece, Stage};
use crate::rows::stacked;
use crate::vad::{VadNetwork, has_voice};
use crate::{Error, Input, Method, Separator};

const BANK: MelBank = MelBank { rate: RATE, bands: 48, low: 80.0, high: 7600.0, scale: MelScale::Htk };
/// More than this follow the harmonics of single notes, and so the song.
const CEPSTRA: usize = 13;
/// Bands further below a frame's mean than this hold what the separation left.
const FLOOR: f32 = 1e-5;
/// The share of the voiced frames that is kept: those where the voice stands out most.
const KEPT_SHARE: f32 = 0.7;
/// The detector's least log odds in a kept frame.
const LEAST_ODDS: f32 = -2.0;

/// What is done to a song before its frames are described.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preparation {
    /// How the voice is separated, if it is.
    pub separation: Option<Method>,
    /// Whether only clear, voiced frames count, with their pitch as one more dimension. Otherwise all frames do.
    pub selection: bool,
}

/// A recording's cepstra, a row for every 20 ms that was kept. There are none if nobody sings.
#[derive(Debug, Clone, PartialEq)]
pub struct Timbre {
    pub(super) frames: Array2<f32>,
    pub(super) preparation: Preparation,
}

/// The networks that find and separate a voice. One serves any number of songs and threads.
#[derive(Debug, Clone)]
pub struct TimbreExtractor {
    separator: Separator,
    detector: Detector,
}

impl TimbreExtractor {
    /// From models of your own. The separator's method is not used, and the detector must have a network.
    pub fn from_parts(separator: Separator, detector: Detector) -> Self {
        Self { separator, detector }
    }

    /// Describes the voice in audio of any length.
    pub fn timbre<'a>(&self, input: impl Into<Input<'a>>, preparation: Preparation) -> Result<Timbre, Error> {
        input.into().run(self.stage(preparation)?)
    }

    pub(crate) fn stage(&self, preparation: Preparation) -> Result<Stage<'_, Timbre>, Error> {
        let vad = self.detector.vad_network()?;
        let needs = vad.needs().and(Separator::NEEDS);
        let stage = Stage::new(needs, Vec::new(), move |piece| self.describe(piece, &vad, preparation));
        Ok(stage.map(move |gathered| {
            let (frames, odds): (Vec<_>, Vec<_>) = gathered.parts.into_iter().unzip();
            let frames = stacked(Axis(0), &frames)?;
            let is_sung = has_voice(&odds.concat(), Spectrogram::FRAME_SECONDS);
            Ok(Timbre {
                frames: if is_sung { frames } else { Array2::zeros((0, frames.ncols())) },
                preparation,
            })
        }))
    }

    /// The kept frames, and the odds of a voice in all.
    fn describe(
        &self,
        piece: &Piece,
        vad: &VadNetwork,
        Preparation { separation, selection }: Preparation,
    ) -> Result<(Array2<f32>, Vec<f32>), Error> {
        let voice = self.separator.analyse(piece)?;
        let mixture = &voice.spectrogram;
        let pitches = &voice.melody.pitches;
        let own = voice.own_frames.clone();
        let odds = vad.odds(piece)?.own().to_vec();
        let powers = match separation {
            None => mixture.magnitudes().pow2(),
            Some(Method::Neural) => {
                (&mixture.magnitudes() * &self.separator.neural_mask(piece)?.shares()).pow2()
            }
            Some(method) => {
                let window = piece.window(Separator::NEEDS.context);
                let samples = self.separator.with_method(method).voice_in(piece, &window)?;
                Spectrogram::new(&MidSide::from_interleaved(&samples, window.layout.channels()))?
                    .magnitudes()
                    .pow2()
            }
        };
        let mut kept: Vec<usize> = own
            .clone()
            .filter(|&at| !selection || (pitches[at].voiced && odds[at - own.start] > LEAST_ODDS))
            .collect();
        if selection {
            let whole = mixture.magnitudes().map_axis(Axis(1), |frame| frame.dot(&frame) + 1e-9);
            let clarity = powers.sum_axis(Axis(1)) / whole;
            kept.sort_by(|&a, &b| clarity[b].total_cmp(&clarity[a]));
            kept.truncate((kept.len() as f32 * KEPT_SHARE).ceil() as usize);
            kept.sort_unstable();
        }

        let weights = BANK.weights(Spectrogram::STFT.fft_size)?;
        let mut bands = product(powers.select(Axis(0), &kept).view(), weights.view())
            .map_err(cantus_features::Error::from)?;
        bands += &(bands.sum_axis(Axis(1)) * (FLOOR / BANK.bands as f32) + 1e-6).insert_axis(Axis(1));
        f32::ln_in_place(bands.as_slice_mut().unwrap_or_default());
        let mut frames = Array2::from_shape_fn((kept.len(), CEPSTRA + usize::from(selection)), |(row, _)| {
            5.0 * (pitches[kept[row]].hertz.max(1.0) / 220.0).log2()
        });
        let cosines = cantus_features::cosine_basis::<f32>(BANK.bands, CEPSTRA + 1);
        frames.slice_mut(s![.., ..CEPSTRA]).assign(&bands.dot(&cosines.slice(s![.., 1..])));
        Ok((frames, odds))
    }
}
