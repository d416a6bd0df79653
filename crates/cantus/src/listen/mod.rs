//! The first half of alignment, detection, transcription and search: from audio to scores.

mod ad_lib;
mod heard;
mod user_scores;
mod voice;
mod weights;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::{Array2, s};

pub use self::heard::Heard;
pub(crate) use self::heard::{Excerpt, Spelling};
pub(crate) use self::voice::{has_voice, rule_out_silence, runs, sung_runs};
use self::weights::Weights;
use crate::acoustic::{AcousticModel, MidSide, RATE, Spectra};
use crate::input::Piece;
use crate::{Detector, Error, Input, parallel};

/// What the acoustic model is given.
#[derive(Debug, Clone)]
enum Sound {
    Mixture,
    #[cfg(feature = "separate")]
    Voice(crate::Separator),
    #[cfg(feature = "separate")]
    Both(crate::Separator),
}

/// An acoustic model at work. What it hears can be handed to several pipelines, so that a song is scored once.
#[derive(Debug, Clone)]
pub struct Listener {
    pub(crate) model: Arc<AcousticModel>,
    pub(crate) detector: Option<Arc<Detector>>,
    sound: Sound,
}

impl From<Arc<AcousticModel>> for Listener {
    fn from(model: Arc<AcousticModel>) -> Self {
        Self { model, detector: None, sound: Sound::Mixture }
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
        Self { sound: Sound::Voice(separator), ..self }
    }

    /// Averages the scores of the mixture and of the separated voice, whose errors differ.
    #[cfg(feature = "separate")]
    pub fn also_separated(self, separator: crate::Separator) -> Self {
        Self { sound: Sound::Both(separator), ..self }
    }

    #[cfg_attr(not(feature = "separate"), allow(unused_variables))]
    fn score(&self, piece: &Piece, mixture: &MidSide) -> Result<Array2<f32>, Error> {
        #[cfg(feature = "separate")]
        let score = |audio: crate::Audio| {
            self.model.score(&MidSide::from_interleaved(audio.samples(), audio.channels()))
        };
        match &self.sound {
            Sound::Mixture => self.model.score(mixture),
            #[cfg(feature = "separate")]
            Sound::Voice(separator) => score(separator.voice_of(&piece.audio)?),
            #[cfg(feature = "separate")]
            Sound::Both(separator) => {
                Ok((score(separator.voice_forward(&piece.audio)?)? + self.model.score(mixture)?) * 0.5)
            }
        }
    }

    /// Lets a detector's network say where somebody sings, which it does better than an acoustic model.
    pub fn with_detector(self, detector: Detector) -> Result<Self, Error> {
        detector.margin()?;
        Ok(Self { detector: Some(detector.into()), ..self })
    }

    /// Scores the audio.
    pub fn listen<'a>(&self, input: impl Into<Input<'a>>) -> Result<Heard, Error> {
        self.listen_until(input.into(), f64::INFINITY, |_| Ok(()))
    }

    /// Scores the audio up to the end of the piece that completes `enough` seconds of singing. `report` hears the share
    /// that is done, and stops the work by failing.
    pub(crate) fn listen_until(
        &self,
        input: Input,
        enough: f64,
        report: impl Fn(f32) -> Result<(), Error> + Sync,
    ) -> Result<Heard, Error> {
        let (hop, weights) = (self.model.hop(), Weights::of(&self.model));
        let around = self.detector.as_ref().map_or(Ok(0), |detector| detector.margin())?;
        let mut pieces = input.pieces(RATE, around.max((self.model.reach() + 2) * hop))?;
        let (enough, sung) = ((enough * f64::from(RATE) / hop as f64) as usize, AtomicUsize::new(0));
        let mut failure = None;
        let next = || {
            let wanted = sung.load(Ordering::Relaxed) < enough;
            let fetched = wanted.then(|| report(pieces.progress()).and_then(|()| pieces.next_piece()))?;
            fetched.map_err(|error| failure = Some(error)).ok()?.map(Ok::<_, Error>)
        };
        let mut scored = parallel::map_stream(std::iter::from_fn(next).fuse(), |piece: Piece| {
            let (scores, odds) = self.hear(&piece)?;
            sung.fetch_add(voice::surely_sung(&odds), Ordering::Relaxed);
            Ok((weights.prepare(scores.view())?, odds, piece.own.len()))
        })?;
        // Other threads may have run ahead, even into damage, which must not change the result.
        let mut before = 0;
        scored.retain(|(_, odds, _)| {
            let is_needed = before < enough;
            before += voice::surely_sung(odds);
            is_needed
        });
        if let Some(error) = failure.filter(|_| before < enough) {
            return Err(error);
        }
        let (scores, odds, lengths): (_, Vec<_>, Vec<_>) = scored.into_iter().collect();
        let seconds = lengths.iter().sum::<usize>() as f64 / f64::from(RATE);
        Ok(Heard::of_model(&self.model, weights, scores, odds.concat(), seconds))
    }

    /// The scores of a piece's own frames, and their log odds of a voice.
    fn hear(&self, piece: &Piece) -> Result<(Array2<f32>, Vec<f32>), Error> {
        let (hop, sound) = (self.model.hop(), piece.mid_side());
        let own = piece.own_frames(hop);
        let scores = self.score(piece, &sound)?.slice_move(s![own.clone(), ..]);
        let odds = match &self.detector {
            Some(detector) => {
                let odds = detector.odds(&sound)?;
                own.map(|frame| odds[frame * hop / Spectra::HOP]).collect()
            }
            None => {
                let mut odds = self.model.voice_odds(scores.view());
                rule_out_silence(&mut odds, &sound.mid[own.start * hop..], hop);
                odds
            }
        };
        Ok((scores, odds))
    }
}
