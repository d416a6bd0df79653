//! Frame scores as the song search sees them: with less trust in the odds of a voice, and with a garbage model.

use std::ops::Range;

use ndarray::Array2;

use super::model::SongModel;
use super::posteriorgram::Splitter;
use super::weights::VoiceTrust;
use crate::scores::Rows;
use crate::{Error, FrameScores, PhoneLoop};

/// A model's scores, and what is derived from them for each frame.
pub(super) struct SongScores<'a> {
    pub original: &'a dyn FrameScores,
    rest_classes: Vec<usize>,
    acoustic_scale: f32,
    trust: VoiceTrust,
    /// The model's log odds of a voice.
    pub voice_odds: Vec<f32>,
    /// The score of singing that is not in the lyrics.
    pub garbage: Vec<f32>,
}

impl<'a> SongScores<'a> {
    pub fn new(original: &'a dyn FrameScores, model: &SongModel, trust: VoiceTrust) -> Result<Self, Error> {
        let splitter = Splitter::new(model);
        let mut phone_loop = PhoneLoop::new(&model.units, PhoneLoop::ENTRY)?;
        let mut rows = Rows::new(original, model.classes())?;
        let mut scratch = vec![0.0; model.classes()];
        let mut scores = Self {
            original,
            rest_classes: model.rest_classes(),
            acoustic_scale: model.acoustic_scale,
            trust,
            voice_odds: Vec::with_capacity(original.frames()),
            garbage: Vec::with_capacity(original.frames()),
        };
        for frame in 0..original.frames() {
            let row = rows.get(frame)?;
            let odds = splitter.split(row, &mut scratch);
            scores.voice_odds.push(odds);
            scratch.copy_from_slice(row);
            scores.set_odds(&mut scratch, frame, trust.apply(odds));
            scores.garbage.push(phone_loop.advance(&scratch)?);
        }
        Ok(scores)
    }

    /// Shifts the rests in a frame's original scores, so that the log odds of a voice become `odds`.
    fn set_odds(&self, row: &mut [f32], frame: usize, odds: f32) {
        for &class in &self.rest_classes {
            row[class] += (self.voice_odds[frame] - odds) * self.acoustic_scale;
        }
    }

    pub fn frames(&self) -> usize {
        self.garbage.len()
    }

    pub fn excerpt(&self, frames: Range<usize>) -> Excerpt<'_> {
        Excerpt { scores: self, frames, trust: self.trust, adapted: None }
    }

    pub fn whole(&self) -> Excerpt<'_> {
        self.excerpt(0..self.frames())
    }
}

/// Scores that have been adapted to the song.
pub(super) struct Adapted {
    /// On the scale of the original scores, with the same total for the sounds in each frame and the same rests.
    pub scores: Array2<f32>,
    pub voice_odds: Vec<f32>,
}

/// Some frames of [`SongScores`], numbered from 0, with one more column for the garbage model.
pub(super) struct Excerpt<'a> {
    scores: &'a SongScores<'a>,
    frames: Range<usize>,
    pub trust: VoiceTrust,
    /// Takes the place of the original scores in these frames.
    pub adapted: Option<Adapted>,
}

impl FrameScores for Excerpt<'_> {
    fn frames(&self) -> usize {
        self.frames.len()
    }

    fn classes(&self) -> usize {
        self.scores.original.classes() + 1
    }

    fn fill(&self, index: usize, out: &mut [f32]) {
        let frame = self.frames.start + index;
        let Some((garbage, classes)) = out.split_last_mut() else { return };
        let odds = match &self.adapted {
            Some(adapted) => {
                adapted.scores.fill(index, classes);
                adapted.voice_odds[index]
            }
            None => {
                self.scores.original.fill(frame, classes);
                self.scores.voice_odds[frame]
            }
        };
        self.scores.set_odds(classes, frame, self.trust.apply(odds));
        *garbage = self.scores.garbage[frame];
    }
}
