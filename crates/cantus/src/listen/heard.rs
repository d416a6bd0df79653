//! Emissions, with where somebody sings.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::acoustic::{Classes, Emissions};
use crate::{AcousticError, Error, Stored};

/// What a model heard in a recording: its [`Emissions`], and the odds of a voice in each frame.
///
/// It comes from a [`Listener`](crate::Listener), or from your own scores through [`Heard::from_scores`] and
/// [`Heard::from_ctc`]. Every search takes it, any number of times, and it is [`Stored`].
#[doc(alias = "emissions")]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Fields")]
pub struct Heard {
    emissions: Emissions,
    voice_odds: Vec<f32>,
}

/// A [`Heard`] before it is checked.
#[derive(Deserialize)]
struct Fields {
    emissions: Emissions,
    voice_odds: Vec<f32>,
}

impl TryFrom<Fields> for Heard {
    type Error = Error;

    fn try_from(fields: Fields) -> Result<Self, Error> {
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
    pub fn new(emissions: Emissions) -> Self {
        let voice_odds = emissions.classes().voice_odds(emissions.scores());
        Self { emissions, voice_odds }
    }

    /// From emissions and a detector's log odds of a voice in each of their frames.
    ///
    /// # Errors
    ///
    /// [`AcousticError::VoiceOdds`] unless there is one finite value for each frame.
    pub fn with_voice_odds(emissions: Emissions, voice_odds: Vec<f32>) -> Result<Self, Error> {
        if voice_odds.len() != emissions.frames() || !cantus_math::all_finite(&voice_odds) {
            return Err(AcousticError::VoiceOdds(emissions.frames()).into());
        }
        Ok(Self { emissions, voice_odds })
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
        Ok(Self::new(Emissions::new(scores, frame_seconds, Classes::from_labels(labels, rest)?)?))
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
        Ok(Self::new(Emissions::new(scores, frame_seconds, Classes::from_ctc_labels(labels, blank)?)?))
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
}
