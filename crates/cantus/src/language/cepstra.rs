//! The front end of Schwenninger, Brueckner, Willett and Hennecke (2006): MFCCs with cepstral mean normalisation
//! (CMN), after several optional ways to get the band out of them.

use cantus_classify::stack_rows;
use cantus_features::{
    Compression, Extract, Mel, MelConfig, Mfcc, MfccConfig, Moments, StftConfig, Window, normalise,
    onset_strength, onsets,
};
use ndarray::{Array2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::pass::{Needs, Piece, Stage};
use crate::vad::{VadNetwork, has_voice};
use crate::{Audio, Error};

// The paper's settings.
const RATE: u32 = 22_050;
const FRAMES: StftConfig = StftConfig::new(512, 256).with_window(Window::Hamming, 512);
const MEL_BANDS: usize = 32;
/// The cepstra after the first, which is the loudness.
const CEPSTRA: usize = 10;
/// The top 50 bins, whose energy segmentation goes by, begin here.
const HIGH_BAND_HERTZ: f64 = 8900.0;
/// The percentile of that energy from which a frame counts as sung.
const HIGH_BAND_PERCENTILE: usize = 70;
/// The frames in a segment of about a second.
const SEGMENT_FRAMES: usize = 86;
const SPEECH_BAND_LOW_HERTZ: f64 = 200.0;
const SPEECH_BAND_HIGH_HERTZ: f64 = 2500.0;

pub(super) const FRAME_SECONDS: f64 = FRAMES.hop as f64 / RATE as f64;
/// The frames from an onset on that are dropped.
const ONSET_FRAMES: usize = 4;
/// The decibels by which an onset's strength exceeds that around it.
const ONSET_MARGIN: f32 = 1.5;
/// Segmentation keeps about one frame in this many.
const SEGMENTATION_THINNING: f64 = 4.0;
/// The work without the VAD, as [`Needs::cost`] counts it.
const COST: f32 = 1.0;

/// The paper's ways to get the band out of the cepstra. None helped it, and all are off by default.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[non_exhaustive]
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

/// What is gathered of a piece.
struct Part {
    cepstra: Array2<f32>,
    /// For each frame.
    high_band_energies: Vec<f32>,
    /// For each frame.
    is_onset: Vec<bool>,
    /// On the VAD's own frames; none without a VAD.
    voice_odds: Vec<f32>,
}

impl Cleaning {
    /// The seconds of a recording that a kept frame stands for.
    pub(super) fn seconds_per_kept_frame(self) -> f64 {
        if self.segmentation { FRAME_SECONDS * SEGMENTATION_THINNING } else { FRAME_SECONDS }
    }

    /// The kept frames less their mean; none if the VAD says that nobody sings.
    pub(super) fn stage(self, vad: Option<&VadNetwork>) -> Stage<'_, Array2<f32>> {
        let own_needs = Needs { native: true, ..Needs::new(0, COST) };
        let needs = vad.map_or(own_needs, |vad| own_needs.and(vad.needs()));
        let stage = Stage::new(needs, Vec::new(), move |piece| self.describe(piece, vad));
        stage.map(move |gathered| {
            let odds: Vec<f32> = gathered.parts.iter().flat_map(|part| &part.voice_odds).copied().collect();
            if vad.is_some() && !has_voice(&odds, VadNetwork::FRAME_SECONDS) {
                return Ok(Array2::zeros((0, CEPSTRA)));
            }
            self.kept_frames(&gathered.parts)
        })
    }

    fn describe(self, piece: &Piece, vad: Option<&VadNetwork>) -> Result<Part, Error> {
        let signal = self.signal(piece)?;
        let frames = signal.len() / FRAMES.hop;
        let cepstra = Mfcc::new(&self.mfcc_config())?.compute(&signal)?;
        let high_band = Mel::new(&high_band_config())?.compute(&signal)?;
        Ok(Part {
            cepstra: cepstra.slice_move(s![..frames, 1..]),
            high_band_energies: high_band.slice(s![..frames, 0]).to_vec(),
            is_onset: if self.drop_onsets { onset_frames(&signal, frames)? } else { vec![false; frames] },
            voice_odds: match vad {
                Some(vad) => vad.odds(piece)?.own().to_vec(),
                None => Vec::new(),
            },
        })
    }

    /// The piece's own samples, in mono at the paper's rate.
    fn signal(self, piece: &Piece) -> Result<Vec<f32>, Error> {
        let window = piece.native().narrowed(0);
        let audio =
            Audio::with_layout(window.samples.to_vec(), window.layout, window.rate)?.resampled(RATE)?;
        if !self.azimuth || audio.channels() != 2 {
            return Ok(audio.to_mono());
        }
        let channel =
            |index: usize| audio.samples().iter().skip(index).step_by(2).copied().collect::<Vec<_>>();
        let [middle, _sides] = cantus_separate::azimuth(&channel(0), &channel(1), RATE)?;
        Ok(middle)
    }

    fn mfcc_config(self) -> MfccConfig {
        let mut config = MfccConfig::librosa(RATE);
        config.coefficients = 1 + CEPSTRA;
        config.mel = mel_config();
        if self.speech_band {
            config.mel.bank.low = SPEECH_BAND_LOW_HERTZ;
            config.mel.bank.high = SPEECH_BAND_HIGH_HERTZ;
        }
        config
    }

    fn kept_frames(self, parts: &[Part]) -> Result<Array2<f32>, Error> {
        let energies: Vec<f32> = parts.iter().flat_map(|part| &part.high_band_energies).copied().collect();
        let is_sung_segment = sung_segments(&energies);
        let mut kept = Vec::new();
        for (frame, &is_onset) in parts.iter().flat_map(|part| &part.is_onset).enumerate() {
            if !is_onset && (!self.segmentation || is_sung_segment[frame / SEGMENT_FRAMES]) {
                kept.push(frame);
            }
        }
        let cepstra = stack_rows(parts.iter().map(|part| &part.cepstra))?;
        Ok(normalise(cepstra.select(Axis(0), &kept).view(), Moments::Mean)?)
    }
}

fn mel_config() -> MelConfig {
    let mut config = MelConfig::librosa(RATE);
    config.stft = FRAMES;
    config.bank.bands = MEL_BANDS;
    config.compression = Compression::Decibels { floor: 1e-8, range: None };
    config
}

fn high_band_config() -> MelConfig {
    let mut config = mel_config();
    config.bank.bands = 1;
    config.bank.low = HIGH_BAND_HERTZ;
    config.compression = Compression::None;
    config
}

/// Whether each of the first `frames` frames lies at or just after an onset.
fn onset_frames(signal: &[f32], frames: usize) -> Result<Vec<bool>, Error> {
    let strengths = onset_strength(Mel::new(&mel_config())?.compute(signal)?.view())?;
    let mut is_onset = vec![false; frames];
    for onset in onsets(&strengths, 2 * ONSET_FRAMES, ONSET_MARGIN) {
        is_onset[onset.min(frames)..frames.min(onset + ONSET_FRAMES)].fill(true);
    }
    Ok(is_onset)
}

/// Whether most frames of each segment have much energy in the high band. A short clip may have no such segment,
/// and then keeps its best.
fn sung_segments(energies: &[f32]) -> Vec<bool> {
    let mut sorted = energies.to_vec();
    sorted.sort_by(f32::total_cmp);
    let Some(&threshold) = sorted.get(sorted.len() * HIGH_BAND_PERCENTILE / 100) else { return Vec::new() };
    let loud_frames = |segment: &[f32]| segment.iter().filter(|&&energy| energy >= threshold).count();
    let counts: Vec<usize> = energies.chunks(SEGMENT_FRAMES).map(loud_frames).collect();
    let best_count = counts.iter().copied().fold(0, usize::max);
    let min_count = best_count.min(SEGMENT_FRAMES / 2 + 1);
    counts.iter().map(|&count| count >= min_count).collect()
}
