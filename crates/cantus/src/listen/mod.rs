//! The first half of alignment, detection, transcription and search: from audio to scores.

mod ad_lib;
mod heard;
mod user_scores;
mod voice;
mod weights;

use std::sync::Arc;

pub use self::heard::Heard;
pub(crate) use self::heard::{Excerpt, Spelling};
pub(crate) use self::voice::{has_voice, rule_out_silence, runs, sung_runs};
use self::weights::Weights;
use crate::acoustic::{AcousticModel, MidSide, RATE, Spectra};
use crate::input::Piece;
use crate::{Detector, Error, Input, parallel};

/// The share of the band that stays with a separated voice beside the mixture, which covers the separation's holes.
const KEPT_BAND: f32 = 0.2;

/// An acoustic model at work. What it hears can be handed to several pipelines, so that a song is scored once.
#[derive(Debug, Clone)]
pub struct Listener {
    pub(crate) model: Arc<AcousticModel>,
    pub(crate) detector: Option<Arc<Detector>>,
    #[cfg(feature = "separate")]
    separator: Option<crate::Separator>,
    /// Whether the mixture is scored as well as the separated voice.
    hears_both: bool,
}

impl From<Arc<AcousticModel>> for Listener {
    fn from(model: Arc<AcousticModel>) -> Self {
        Self {
            model,
            detector: None,
            #[cfg(feature = "separate")]
            separator: None,
            hears_both: false,
        }
    }
}

impl From<AcousticModel> for Listener {
    fn from(model: AcousticModel) -> Self {
        Arc::new(model).into()
    }
}

impl Listener {
    /// Listens to the separated voice instead of the mixture, as the thesis does. The shipped models are trained
    /// on mixtures and do better on those; this is for models trained on solo voices.
    #[cfg(feature = "separate")]
    pub fn with_separator(self, separator: crate::Separator) -> Self {
        Self { separator: Some(separator), hears_both: false, ..self }
    }

    /// Averages the scores of the mixture and of the separated voice, whose errors differ.
    #[cfg(feature = "separate")]
    pub fn also_separated(self, separator: crate::Separator) -> Self {
        Self { hears_both: true, ..self.with_separator(separator) }
    }

    #[cfg_attr(not(feature = "separate"), allow(unused_variables))]
    fn score(&self, piece: &Piece, mixture: &MidSide) -> Result<ndarray::Array2<f32>, Error> {
        #[cfg(feature = "separate")]
        if let Some(separator) = &self.separator {
            let voice = separator.voice_of(&piece.audio)?;
            let kept = if self.hears_both { KEPT_BAND } else { 0.0 };
            let blend = voice
                .samples()
                .iter()
                .zip(piece.audio.samples())
                .map(|(voice, all)| voice + kept * (all - voice));
            let scores =
                self.model.score(&MidSide::from_interleaved(&blend.collect::<Vec<_>>(), voice.channels()))?;
            return Ok(if self.hears_both { (scores + self.model.score(mixture)?) * 0.5 } else { scores });
        }
        self.model.score(mixture)
    }

    /// Lets a detector's network say where somebody sings, which it does better than an acoustic model.
    pub fn with_detector(self, detector: Detector) -> Result<Self, Error> {
        detector.margin()?;
        Ok(Self { detector: Some(detector.into()), ..self })
    }

    /// Scores the audio.
    pub fn listen<'a>(&self, input: impl Into<Input<'a>>) -> Result<Heard, Error> {
        self.listen_reporting(input.into(), |_| Ok(()))
    }

    /// `report` hears the share that is done, and stops the work by failing.
    pub(crate) fn listen_reporting(
        &self,
        input: Input,
        report: impl Fn(f32) -> Result<(), Error> + Sync,
    ) -> Result<Heard, Error> {
        let (hop, weights) = (self.model.hop(), Weights::of(&self.model));
        let margin = self
            .detector
            .as_ref()
            .map_or(Ok(0), |detector| detector.margin())?
            .max((self.model.reach() + 2) * hop);
        let mut pieces = input.pieces(RATE, margin)?;
        let next = || report(pieces.progress()).and_then(|()| pieces.next_piece()).transpose();
        let scored = parallel::map_stream(std::iter::from_fn(next), |piece: Piece| {
            let (own, sound) = (piece.own_frames(hop), piece.mid_side());
            let detected = self.detector.as_ref().map(|detector| detector.odds(&sound)).transpose()?;
            let scores = self.score(&piece, &sound)?.slice_move(ndarray::s![own.clone(), ..]);
            let mut odds = match detected {
                Some(odds) => own.clone().map(|frame| odds[frame * hop / Spectra::HOP]).collect(),
                None => self.model.voice_odds(scores.view()),
            };
            voice::rule_out_silence(&mut odds, &sound.mid[own.start * hop..], hop);
            Ok((weights.prepare(scores.view())?, odds))
        })?;
        let (scores, odds): (_, Vec<_>) = scored.into_iter().unzip();
        Ok(Heard::of_model(&self.model, weights, scores, odds.concat(), pieces.seconds()))
    }
}
