//! From a song to frames that describe its voice and not its band.

use cantus_audio::Damage;
use cantus_classify::stack_rows;
use cantus_features::song::{MidSide, RATE};
use cantus_features::{MelBank, MelScale};
use cantus_math::{Real, parallel, product};
use cantus_separate::Spectrogram;
use ndarray::{Array2, ArrayView2, Axis, s};

use super::timbre::{Preparation, Timbre};
use crate::detect::Detector;
use crate::pass::{Piece, Stage};
use crate::training::analyse;
use crate::vad::{VadNetwork, has_voice};
use crate::{Error, Input, Method, Recording, Separator};

// The features were chosen on karaoke clips. Stored models depend on them.
const BANK: MelBank = MelBank::new(RATE, 48, 80.0..7600.0, MelScale::Htk);
/// The cepstra after the first. Further ones follow the harmonics of single notes, and so the song.
const CEPSTRA: usize = 13;
/// The least power of a band, as a share of its frame's mean. Weaker bands hold only what the separation left.
const RELATIVE_FLOOR: f32 = 1e-5;
/// The least power of a band in digital silence.
const ABSOLUTE_FLOOR: f32 = 1e-6;
/// The share of the voiced frames that is kept: those where the voice stands out most.
const KEPT_SHARE: f32 = 0.7;
/// The VAD's least log odds in a kept frame.
const LEAST_ODDS: f32 = -2.0;
/// The pitch feature is 0 at this frequency.
const REFERENCE_HERTZ: f32 = 220.0;
/// The pitch feature's rise in an octave, which gives it about the spread of a cepstrum.
const UNITS_PER_OCTAVE: f32 = 5.0;

/// The networks that find and separate a voice. One serves any number of songs and threads.
#[derive(Debug, Clone)]
pub struct TimbreExtractor {
    separator: Separator,
    detector: Detector,
}

/// What is gathered of a piece.
struct Part {
    kept_frames: Array2<f32>,
    /// The log odds of a voice in all its frames.
    voice_odds: Vec<f32>,
}

impl TimbreExtractor {
    /// From models of your own. The separator's method is not used, and the detector must have a network.
    pub fn from_parts(separator: Separator, detector: Detector) -> Self {
        Self { separator, detector }
    }

    /// Describes the voice in audio of any length.
    ///
    /// # Errors
    ///
    /// [`Error::Audio`] if the audio cannot be decoded, [`Error::NotStereo`] for azimuth separation of mono audio,
    /// and [`Error::Cancelled`].
    pub fn timbre<'a>(&self, input: impl Into<Input<'a>>, preparation: Preparation) -> Result<Timbre, Error> {
        input.into().run(self.stage(preparation)?)
    }

    /// Describes many recordings, on all threads.
    ///
    /// # Errors
    ///
    /// As [`Self::timbre`], with the file.
    pub fn timbres(&self, recordings: &[Recording], preparation: Preparation) -> Result<Vec<Timbre>, Error> {
        self.timbres_noting_damage(recordings, preparation, |_, _| {})
    }

    /// The same, and tells `on_damage` of each recording of which parts were lost.
    ///
    /// # Errors
    ///
    /// As [`Self::timbres`].
    pub fn timbres_noting_damage(
        &self,
        recordings: &[Recording],
        preparation: Preparation,
        on_damage: impl Fn(&Recording, &[Damage]) + Sync,
    ) -> Result<Vec<Timbre>, Error> {
        parallel::map_stream(recordings.iter().map(Ok), |recording| {
            analyse(recording, self.stage(preparation)?, &on_damage)
        })
    }

    pub(crate) fn stage(&self, preparation: Preparation) -> Result<Stage<'_, Timbre>, Error> {
        let vad = self.detector.vad_network()?;
        let needs = vad.needs().and(Separator::NEEDS);
        let stage = Stage::new(needs, Vec::new(), move |piece| self.describe(piece, &vad, preparation));
        Ok(stage.map(move |gathered| {
            let parts = gathered.parts;
            let mut frames = stack_rows(parts.iter().map(|part| &part.kept_frames))?;
            let odds: Vec<f32> = parts.into_iter().flat_map(|part| part.voice_odds).collect();
            if !has_voice(&odds, VadNetwork::FRAME_SECONDS) {
                frames = Array2::zeros((0, frames.ncols()));
            }
            Ok(Timbre::extracted(frames, preparation))
        }))
    }

    fn describe(&self, piece: &Piece, vad: &VadNetwork, preparation: Preparation) -> Result<Part, Error> {
        let voice = self.separator.analyse(piece)?;
        let own_frames = voice.own_frames.clone();
        let voice_odds = vad.odds(piece)?.own().to_vec();
        let powers = self.voice_powers(piece, &voice.spectrogram, preparation.separation)?;
        if !preparation.selection {
            return Ok(Part { kept_frames: cepstra(powers.slice(s![own_frames, ..]))?, voice_odds });
        }

        let pitches = &voice.melody.pitches;
        let mut sung = Vec::new();
        for (frame, &odds) in own_frames.zip(&voice_odds) {
            if pitches[frame].voiced && odds > LEAST_ODDS {
                sung.push(frame);
            }
        }
        let kept = clearest(sung, powers.view(), &voice.spectrogram);
        let cepstra = cepstra(powers.select(Axis(0), &kept).view())?;
        let pitch = Array2::from_shape_fn((kept.len(), 1), |(row, _)| {
            UNITS_PER_OCTAVE * (pitches[kept[row]].hertz.max(1.0) / REFERENCE_HERTZ).log2()
        });
        Ok(Part { kept_frames: cantus_classify::stack_columns([&cepstra, &pitch])?, voice_odds })
    }

    /// The power spectra of the separated voice, frames by bins.
    fn voice_powers(
        &self,
        piece: &Piece,
        mixture: &Spectrogram,
        separation: Option<Method>,
    ) -> Result<Array2<f32>, Error> {
        Ok(match separation {
            None => mixture.magnitudes().pow2(),
            Some(Method::Neural) => {
                let mask = self.separator.neural_mask(piece)?;
                (&mixture.magnitudes() * &mask.shares()).pow2()
            }
            Some(method) => {
                let window = piece.window(Separator::NEEDS.context);
                let samples = self.separator.with_method(method).voice_in(piece, &window)?;
                let voice = MidSide::from_interleaved(&samples, window.layout.channels());
                Spectrogram::new(&voice)?.magnitudes().pow2()
            }
        })
    }
}

/// Those of the frames in which the voice has the largest share of the mixture's power, in order.
fn clearest(mut frames: Vec<usize>, voice_powers: ArrayView2<f32>, mixture: &Spectrogram) -> Vec<usize> {
    let mixture_powers = mixture.magnitudes().map_axis(Axis(1), |frame| frame.dot(&frame) + 1e-9);
    let shares = voice_powers.sum_axis(Axis(1)) / mixture_powers;
    frames.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
    frames.truncate((frames.len() as f32 * KEPT_SHARE).ceil() as usize);
    frames.sort_unstable();
    frames
}

/// The MFCCs of power spectra, without the first, which is the loudness.
fn cepstra(powers: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
    let mut bands = product(powers, BANK.weights(Spectrogram::STFT.fft_size)?.view())?;
    let floors = bands.sum_axis(Axis(1)) * (RELATIVE_FLOOR / BANK.bands as f32) + ABSOLUTE_FLOOR;
    bands += &floors.insert_axis(Axis(1));
    f32::ln_in_place(cantus_math::flat_mut(&mut bands));
    let cosines = cantus_features::cosine_basis::<f32>(BANK.bands, 1 + CEPSTRA);
    Ok(bands.dot(&cosines.slice(s![.., 1..])))
}
