//! Emissions, with what every search derives from them.

use std::ops::Range;

use cantus_hmm::{FrameScores, PhoneLoop, Unit};
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::acoustic::{Classes, Emissions};
use crate::{AcousticError, Error, Stored};

/// What a model heard in a recording: its [`Emissions`], and the odds of a voice in each frame.
///
/// It comes from a [`Listener`](crate::Listener), or from your own scores through [`Heard::from_scores`] and
/// [`Heard::from_ctc`]. Every search takes it, any number of times, and it is [`Stored`].
#[doc(alias = "emissions")]
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Fields<Emissions, Vec<f32>>")]
pub struct Heard {
    emissions: Emissions,
    voice_odds: Vec<f32>,
    /// The garbage model's score in each frame.
    garbage: Vec<f32>,
    /// The model's units, and then that of the garbage model.
    units: Vec<Unit>,
}

/// What is stored of a [`Heard`]. The rest is derived again.
#[derive(Serialize, Deserialize)]
struct Fields<E, V> {
    emissions: E,
    voice_odds: V,
}

impl Serialize for Heard {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Fields { emissions: &self.emissions, voice_odds: &self.voice_odds }.serialize(serializer)
    }
}

impl TryFrom<Fields<Emissions, Vec<f32>>> for Heard {
    type Error = Error;

    fn try_from(fields: Fields<Emissions, Vec<f32>>) -> Result<Self, Error> {
        Self::with_voice_odds(fields.emissions, fields.voice_odds)
    }
}

impl Stored for Heard {
    const KIND: [u8; 2] = *b"HD";
    const NAME: &str = "file of emissions and voice activity";
    const VERSION: u32 = 1;
}

impl Heard {
    /// From emissions alone, which then also say where somebody sings.
    ///
    /// # Errors
    ///
    /// [`Error::Search`] if the weights of the units are not numbers.
    pub fn new(emissions: Emissions) -> Result<Self, Error> {
        let voice_odds = emissions.classes().voice_odds(emissions.scores());
        Self::with_voice_odds(emissions, voice_odds)
    }

    /// From emissions and a detector's log odds of a voice in each of their frames.
    ///
    /// # Errors
    ///
    /// [`AcousticError::VoiceOdds`] unless there is one finite value for each frame, and as [`Heard::new`].
    pub fn with_voice_odds(emissions: Emissions, voice_odds: Vec<f32>) -> Result<Self, Error> {
        if voice_odds.len() != emissions.frames() || !cantus_math::all_finite(&voice_odds) {
            return Err(AcousticError::VoiceOdds(emissions.frames()).into());
        }
        let classes = emissions.classes();
        let garbage = PhoneLoop::new(classes.units(), PhoneLoop::ENTRY)?.gains(&emissions.scores())?;
        let mut units = classes.units().to_vec();
        units.push(Unit::free(classes.labels().len()));
        Ok(Self { emissions, voice_odds, garbage, units })
    }

    /// Wraps the output of a model that scores every frame.
    ///
    /// `scores` holds logits or natural-log probabilities, frames by columns, and frame `i` begins at
    /// `i * frame_seconds`. `labels` names each column, and `rest` is that of frames in which nobody sings.
    ///
    /// # Errors
    ///
    /// As [`Classes::from_labels`], which says what labels are understood, and [`Emissions::new`].
    pub fn from_scores(
        scores: ArrayView2<f32>,
        frame_seconds: f64,
        labels: &[impl AsRef<str>],
        rest: usize,
    ) -> Result<Self, Error> {
        Self::new(Emissions::new(scores, frame_seconds, Classes::from_labels(labels, rest)?)?)
    }

    /// Wraps the output of a CTC model, such as wav2vec2, whose column `blank` may come between any two others.
    ///
    /// # Errors
    ///
    /// As [`Heard::from_scores`].
    pub fn from_ctc(
        scores: ArrayView2<f32>,
        frame_seconds: f64,
        labels: &[impl AsRef<str>],
        blank: usize,
    ) -> Result<Self, Error> {
        Self::new(Emissions::new(scores, frame_seconds, Classes::from_ctc_labels(labels, blank)?)?)
    }

    /// The scores, with their classes and times.
    pub fn emissions(&self) -> &Emissions {
        &self.emissions
    }

    /// What the scores' columns mean.
    pub fn classes(&self) -> &Classes {
        self.emissions.classes()
    }

    /// The recording's duration in seconds.
    pub fn duration(&self) -> f64 {
        self.emissions.duration()
    }

    /// The log odds of a voice in each frame, before any smoothing.
    pub fn voice_odds(&self) -> &[f32] {
        &self.voice_odds
    }

    /// The score of singing that no lyrics describe, in each frame: what the frame adds to the best path through a
    /// free loop of all units. The right words beat it, because they pay nothing for choosing their sounds. Wrong
    /// words lose to it, however clear or murky the recording.
    pub fn garbage_scores(&self) -> &[f32] {
        &self.garbage
    }

    /// The units that a search of an [`Excerpt`] can use: the model's, and then the [garbage unit](Self::garbage_unit).
    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// The unit whose score is that of [`Self::garbage_scores`].
    pub fn garbage_unit(&self) -> usize {
        self.units.len() - 1
    }

    /// Some of the frames, as the searches of [`hmm`](crate::hmm) take them. Frames past the end are left out.
    pub fn excerpt(&self, frames: Range<usize>) -> Excerpt<'_> {
        let end = frames.end.min(self.emissions.frames());
        Excerpt { heard: self, frames: frames.start.min(end)..end, factor: 1.0 }
    }
}

/// Some frames of a [`Heard`], with a column for each of its classes and one for its garbage unit.
#[derive(Debug, Clone)]
pub struct Excerpt<'a> {
    heard: &'a Heard,
    frames: Range<usize>,
    factor: f32,
}

impl Excerpt<'_> {
    /// The same frames with their scores times a factor.
    pub fn scaled(self, factor: f32) -> Self {
        Self { factor: self.factor * factor, ..self }
    }

    /// Its frames among the recording's.
    pub fn range(&self) -> Range<usize> {
        self.frames.clone()
    }
}

impl FrameScores for Excerpt<'_> {
    fn frames(&self) -> usize {
        self.frames.len()
    }

    fn classes(&self) -> usize {
        self.heard.classes().labels().len() + 1
    }

    fn fill(&self, frame: usize, out: &mut [f32]) {
        let frame = self.frames.start + frame;
        let Some((garbage, classes)) = out.split_last_mut() else { return };
        let scores = self.heard.emissions.scores();
        ndarray::aview_mut1(classes)
            .zip_mut_with(&scores.row(frame), |out, score| *out = score * self.factor);
        *garbage = self.heard.garbage[frame] * self.factor;
    }
}
