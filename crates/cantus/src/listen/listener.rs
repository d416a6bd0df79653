//! Runs an acoustic model over the pieces of a recording.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, s};

use super::heard::Heard;
use crate::acoustic::{AcousticModel, Classes, Emissions, FrameScorer, RATE, Spectra};
use crate::pass::{Gather, Needs, PIECE_SAMPLES, Piece, Stage, Window};
use crate::vad::{self, VadNetwork};
use crate::{AcousticError, Detector, Error, Input};

/// The frames of context beyond the model's own, which cover the windows of its features.
const FEATURE_CONTEXT: usize = 2;
/// The samples that a model's hop may have: a millisecond to a second.
const HOPS: std::ops::RangeInclusive<usize> = 16..=RATE as usize;
/// The shipped network's work, as [`Needs::cost`] counts it.
const COST: f32 = 2.5;

/// What the acoustic model is given.
#[derive(Debug, Clone)]
enum Sound {
    Mixture,
    #[cfg(feature = "separate")]
    Voice(crate::Separator),
    /// The mixture, and the mixture with its band turned down.
    #[cfg(feature = "separate")]
    Both(crate::Separator),
}

/// An acoustic model at work. What it hears can be handed to several pipelines, so that a song is scored once.
///
/// Make one from an [`AcousticModel`] or from your own [`FrameScorer`].
///
/// ```
/// # #[cfg(all(feature = "models", feature = "align"))] {
/// use cantus::{Input, Listener, acoustic::AcousticModel};
///
/// let listener = Listener::from(AcousticModel::neural()?);
/// let heard = listener.listen(Input::from_f32(&[0.0; 16_000], 1, 16_000))?;
/// assert_eq!(heard.emissions().frames(), 50);
/// assert!(heard.passages()?.is_empty());
/// # }
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Listener {
    model: Arc<dyn FrameScorer>,
    vad: Option<VadNetwork>,
    sound: Sound,
}

impl From<Arc<dyn FrameScorer>> for Listener {
    fn from(model: Arc<dyn FrameScorer>) -> Self {
        Self { model, vad: None, sound: Sound::Mixture }
    }
}

impl<M: FrameScorer + 'static> From<M> for Listener {
    fn from(model: M) -> Self {
        Self::from(Arc::new(model) as Arc<dyn FrameScorer>)
    }
}

impl From<AcousticModel> for Listener {
    fn from(model: AcousticModel) -> Self {
        model.shared_scorer().into()
    }
}

impl From<Arc<AcousticModel>> for Listener {
    fn from(model: Arc<AcousticModel>) -> Self {
        model.shared_scorer().into()
    }
}

/// A model's scores for a piece's own frames of the mixture.
struct MixtureScores(Array2<f32>);

/// What is heard in one piece.
struct Part {
    scores: Array2<f32>,
    voice_odds: Vec<f32>,
}

/// What has been heard so far.
#[derive(Default)]
struct Parts {
    /// Frame after frame.
    scores: Vec<f32>,
    voice_odds: Vec<f32>,
    sung_frames: usize,
    enough_frames: usize,
}

impl Gather for Parts {
    type Part = Part;

    fn push(&mut self, part: Part) -> Result<(), Error> {
        self.scores.extend(&part.scores);
        self.sung_frames += vad::surely_sung(&part.voice_odds);
        self.voice_odds.extend(part.voice_odds);
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.sung_frames >= self.enough_frames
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

    /// Lets a detector's network say where somebody sings, which it does better than an acoustic model.
    ///
    /// # Errors
    ///
    /// [`AcousticError::NoVadNetwork`] if the detector was trained without a network.
    pub fn with_detector(self, detector: Detector) -> Result<Self, Error> {
        Ok(Self { vad: Some(detector.vad_network()?), ..self })
    }

    /// The classes of its model.
    pub fn classes(&self) -> &Classes {
        self.model.classes()
    }

    /// Scores the audio.
    ///
    /// # Errors
    ///
    /// Those of the [`Input`] and of the model, and an [`AcousticError`] if the model's frames or columns are not
    /// what it states.
    pub fn listen<'a>(&self, input: impl Into<Input<'a>>) -> Result<Heard, Error> {
        input.into().run(self.stage(f64::INFINITY)?)
    }

    /// The network that says where somebody sings, if it has one.
    #[cfg(feature = "language")]
    pub(crate) fn vad_network(&self) -> Option<&VadNetwork> {
        self.vad.as_ref()
    }

    /// Scores the audio up to the end of the piece that completes `enough_seconds` of singing.
    pub(crate) fn stage(&self, enough_seconds: f64) -> Result<Stage<'_, Heard>, Error> {
        let needs = self.needs()?;
        let frame_seconds = self.model.hop() as f64 / f64::from(RATE);
        let parts = Parts { enough_frames: (enough_seconds / frame_seconds) as usize, ..Parts::default() };
        let stage = Stage::new(needs, parts, |piece| self.hear(piece));
        Ok(stage.map(move |gathered| {
            let Parts { mut scores, voice_odds, .. } = gathered.parts;
            scores.shrink_to_fit();
            let shape = (voice_odds.len(), self.classes().labels().len());
            let scores =
                Array2::from_shape_vec(shape, scores).map_err(|_| AcousticError::VoiceOdds(shape.0))?;
            let classes = Arc::new(self.classes().clone());
            let emissions = Emissions::centred(scores, frame_seconds, gathered.seconds, classes)?;
            Heard::with_voice_odds(emissions, voice_odds)
        }))
    }

    /// The samples that the model needs on each side of a piece.
    fn context(&self) -> usize {
        self.model.context().saturating_add(FEATURE_CONTEXT).saturating_mul(self.model.hop())
    }

    fn needs(&self) -> Result<Needs, Error> {
        let hop = self.model.hop();
        if !HOPS.contains(&hop) || !PIECE_SAMPLES.is_multiple_of(hop) || self.context() > PIECE_SAMPLES / 2 {
            return Err(AcousticError::Framing { hop }.into());
        }
        let of_model = Needs::new(self.context(), COST);
        let of_sound = match &self.sound {
            Sound::Mixture => of_model,
            #[cfg(feature = "separate")]
            Sound::Voice(_) => of_model.and(crate::Separator::NEEDS),
            #[cfg(feature = "separate")]
            Sound::Both(_) => of_model.and(of_model).and(crate::Separator::NEEDS),
        };
        Ok(self.vad.as_ref().map_or(of_sound, |vad| of_sound.and(vad.needs())))
    }

    fn hear(&self, piece: &Piece) -> Result<Part, Error> {
        let of_mixture =
            || piece.once(&self.model, || self.score(&piece.window(self.context())).map(MixtureScores));
        let scores = match &self.sound {
            Sound::Mixture => self.classes().normalise(of_mixture()?.0.view())?,
            #[cfg(feature = "separate")]
            Sound::Voice(separator) => {
                self.classes().normalise(self.score_voice(piece, separator, 0.0)?.view())?
            }
            #[cfg(feature = "separate")]
            Sound::Both(separator) => {
                // The band is turned down by 14 dB. What is left of it covers the holes that separation tears.
                const KEPT_BAND: f32 = 0.2;
                let mean = (self.score_voice(piece, separator, KEPT_BAND)? + &of_mixture()?.0) * 0.5;
                self.classes().normalise(mean.view())?
            }
        };
        let voice_odds = self.voice_odds(piece, scores.view())?;
        Ok(Part { scores, voice_odds })
    }

    /// The model's scores for a window's own frames.
    fn score(&self, window: &Window) -> Result<Array2<f32>, Error> {
        let own = window.own_frames(self.model.hop());
        let scores = self.model.score(&window.mid_side())?;
        if scores.nrows() < own.end {
            return Err(AcousticError::Frames { expected: own.end, found: scores.nrows() }.into());
        }
        Ok(scores.slice_move(s![own, ..]))
    }

    /// The same for the separated voice, with a share of the band left in.
    #[cfg(feature = "separate")]
    fn score_voice(
        &self,
        piece: &Piece,
        separator: &crate::Separator,
        kept_band: f32,
    ) -> Result<Array2<f32>, Error> {
        let mixture = piece.window(crate::Separator::NEEDS.context);
        let mut samples = separator.voice_in(piece, &mixture)?;
        for (voice, mixture) in samples.iter_mut().zip(mixture.samples) {
            *voice += kept_band * (mixture - *voice);
        }
        let hop = self.model.hop();
        let whole_frames = crate::Separator::NEEDS.context / hop * hop;
        self.score(&Window { samples: &samples, ..mixture }.narrowed(whole_frames))
    }

    /// The log odds of a voice in each frame of a piece's scores.
    fn voice_odds(&self, piece: &Piece, scores: ArrayView2<f32>) -> Result<Vec<f32>, Error> {
        let hop = self.model.hop();
        let Some(vad) = &self.vad else {
            let mut odds = self.classes().voice_odds(scores);
            let own = piece.window(0);
            vad::rule_out_silence(&mut odds, own.samples, hop * own.layout.channels());
            return Ok(odds);
        };
        let odds = vad.odds(piece)?;
        Ok((0..scores.nrows()).map(|frame| odds.own()[frame * hop / Spectra::HOP]).collect())
    }
}
