//! The front end of Schwenninger, Brueckner, Willett and Hennecke (2006).

use cantus_features::{
    Compression, Extract, Mel, Mfcc, MfccConfig, Moments, StftConfig, Window, normalise, onset_strength,
    onsets,
};
use ndarray::{Array2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::pass::{Needs, Piece, Stage};
use crate::rows::stacked;
use crate::vad::{VadNetwork, has_voice};
use crate::{Audio, Error};

const RATE: u32 = 22_050;
const FRAMES: StftConfig = StftConfig { window: Window::Hamming, ..StftConfig::new(512, 256) };
pub(super) const FRAME_SECONDS: f64 = FRAMES.hop as f64 / RATE as f64;
/// The frames in about a second.
const WINDOW: usize = 86;
/// The top 50 bins begin here.
const HIGH_HERTZ: f64 = 8900.0;
/// The frames from an onset that it masks, and the least rise in decibels that makes one.
const ONSET: (usize, f32) = (4, 1.5);

/// The paper's ways to get the band out of the cepstra. None helped it, and all are off by default.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Cleaning {
    /// Keeps the seconds in which most frames are among the top 30% by energy above 8.9 kHz.
    pub segmentation: bool,
    /// Drops the frames of onsets.
    pub drop_onsets: bool,
    /// Keeps the middle of a stereo image.
    pub azimuth: bool,
    /// Keeps 200 to 2500 Hz.
    pub speech_band: bool,
}

impl Cleaning {
    /// Columns: the high band's energy, whether an onset masks the frame, and ten cepstra.
    fn describe(self, piece: &Piece) -> Result<Array2<f32>, Error> {
        let window = piece.native().narrowed(0);
        let audio =
            Audio::with_layout(window.samples.to_vec(), window.layout, window.rate)?.resampled(RATE)?;
        let mut signal = audio.to_mono();
        if self.azimuth && audio.channels() == 2 {
            let (left, right): (Vec<_>, Vec<_>) =
                audio.samples().as_chunks().0.iter().map(|&[l, r]| (l, r)).unzip();
            [signal, _] = cantus_separate::azimuth(&left, &right, RATE)?;
        }
        let mut config = MfccConfig { coefficients: 11, ..MfccConfig::librosa(RATE) };
        (config.mel.stft, config.mel.bank.bands) = (FRAMES, 32);
        config.mel.compression = Compression::Decibels { floor: 1e-8, range: None };
        let mut high = config.mel;
        (high.bank.bands, high.bank.low, high.compression) = (1, HIGH_HERTZ, Compression::None);
        let mut masked = Array2::zeros((FRAMES.frames(signal.len()), 1));
        if self.drop_onsets {
            for onset in onsets(
                &onset_strength(Mel::new(&config.mel)?.compute(&signal)?.view())?,
                2 * ONSET.0,
                ONSET.1,
            ) {
                masked.iter_mut().skip(onset).take(ONSET.0).for_each(|flag| *flag = 1.0);
            }
        }
        if self.speech_band {
            (config.mel.bank.low, config.mel.bank.high) = (200.0, 2500.0);
        }
        let cepstra = Mfcc::new(&config)?.compute(&signal)?.slice_move(s![.., 1..]);
        let all = stacked(Axis(1), &[Mel::new(&high)?.compute(&signal)?, masked, cepstra])?;
        Ok(all.slice_move(s![..audio.frames() / FRAMES.hop, ..]))
    }

    /// The kept frames less their mean; none if nobody sings.
    pub(super) fn stage(self, vad: Option<&VadNetwork>) -> Stage<'_, Array2<f32>> {
        let own = Needs { native: true, ..Needs::new(0, 1.0) };
        let needs = vad.map_or(own, |vad| own.and(vad.needs()));
        let stage = Stage::new(needs, Vec::new(), move |piece: &Piece| {
            let odds = vad.map(|vad| vad.odds(piece)).transpose()?;
            Ok((self.describe(piece)?, odds.map(|odds| odds.own().to_vec()).unwrap_or_default()))
        });
        stage.map(move |gathered| self.kept(gathered.parts, vad.is_some()))
    }

    fn kept(self, described: Vec<(Array2<f32>, Vec<f32>)>, has_odds: bool) -> Result<Array2<f32>, Error> {
        let (rows, odds): (Vec<_>, Vec<_>) = described.into_iter().unzip();
        let rows = stacked(Axis(0), &rows)?;
        let mut levels = rows.column(0).to_vec();
        levels.sort_by(f32::total_cmp);
        let threshold = levels.get(levels.len() * 7 / 10).copied().unwrap_or_default();
        let loud = |window: ndarray::ArrayView2<f32>| {
            window.column(0).iter().filter(|&&level| level >= threshold).count()
        };
        let loud: Vec<usize> = rows.axis_chunks_iter(Axis(0), WINDOW).map(loud).collect();
        // A short clip may have no such second, and then keeps its best.
        let least = loud.iter().copied().max().unwrap_or(0).min(WINDOW / 2 + 1);
        let is_sung = !has_odds || has_voice(&odds.concat(), VadNetwork::FRAME_SECONDS);
        let stays = |&row: &usize| {
            is_sung && rows[[row, 1]] == 0.0 && (!self.segmentation || loud[row / WINDOW] >= least)
        };
        let kept = rows.select(Axis(0), &(0..rows.nrows()).filter(stays).collect::<Vec<_>>());
        Ok(normalise(kept.slice(s![.., 2..]), Moments::Mean)?)
    }
}
