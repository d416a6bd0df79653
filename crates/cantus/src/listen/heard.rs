//! Frame scores, with all that the search must know about them.

use std::collections::HashMap;
use std::ops::Range;

use cantus_hmm::{Filler, FrameScores, Grammar, Unit};
use cantus_lyrics::Phone;
use ndarray::Array2;

use super::ad_lib;
use super::weights::Weights;
use crate::acoustic::{AcousticModel, Kind, NeuralModel, RATE};

/// How words become units.
#[derive(Debug, Clone)]
pub(crate) enum Spelling {
    /// Unit `i` is phone `i`.
    Phones,
    /// The unit of each lower-case letter.
    Letters(HashMap<char, usize>),
}

/// What a model heard in a recording: a score for each frame and sound.
///
/// It comes from a [`Listener`](crate::Listener), or from your own model through
/// [`Heard::from_scores`].
#[derive(Debug, Clone)]
pub struct Heard {
    /// Runs of frames, all but the last of the same length.
    pub(crate) pieces: Vec<Array2<f32>>,
    /// The log odds of a voice in each frame.
    pub(crate) voice: Vec<f32>,
    pub(crate) frame_seconds: f64,
    /// When frame 0 begins.
    pub(crate) origin: f64,
    pub(crate) duration: f64,
    pub(crate) units: Vec<Unit>,
    pub(crate) spelling: Spelling,
    pub(crate) grammar: Grammar,
    pub(crate) weights: Weights,
}

impl Heard {
    pub(crate) fn of_model(
        model: &AcousticModel,
        weights: Weights,
        pieces: Vec<Array2<f32>>,
        voice: Vec<f32>,
        duration: f64,
    ) -> Self {
        let frame_seconds = model.hop() as f64 / f64::from(RATE);
        let (units, pause, rests) = match &model.0 {
            Kind::Gmm(phones, _) => {
                (phones.units(), phones.short_pause(), vec![phones.silence(), phones.instrumental()])
            }
            Kind::Neural(_) => (NeuralModel::units(), Phone::COUNT, vec![Phone::COUNT]),
        };
        let grammar = Grammar::default();
        Self {
            pieces,
            voice,
            frame_seconds,
            origin: -frame_seconds / 2.0,
            duration,
            units,
            spelling: Spelling::Phones,
            grammar,
            weights,
        }
        .with_fillers(pause, &rests)
    }

    /// Allows the unit `pause` inside lines, and `rests` or unlisted singing between them.
    pub(crate) fn with_fillers(mut self, pause: usize, rests: &[usize]) -> Self {
        self.pieces.iter_mut().for_each(|piece| ad_lib::fill_last_column(piece, &self.units));
        let filler = |unit, (entry, per_second): (f32, f32)| Filler {
            unit,
            entry: -entry,
            per_frame: -per_second * self.frame_seconds as f32,
        };
        self.grammar.between_words = vec![filler(pause, self.weights.pause)];
        self.grammar.between_lines = rests
            .iter()
            .map(|&unit| Filler::free(unit))
            .chain([filler(self.units.len(), self.weights.ad_lib)])
            .collect();
        self.units.push(Unit::free(self.pieces[0].ncols() - 1));
        self
    }

    /// The units in which nobody sings.
    pub(crate) fn rests(&self) -> impl Iterator<Item = usize> {
        self.grammar
            .between_lines
            .iter()
            .map(|filler| filler.unit)
            .filter(|&unit| unit + 1 < self.units.len())
    }

    /// The columns of those units.
    pub(crate) fn rest_columns(&self) -> impl Iterator<Item = usize> {
        self.rests().flat_map(|unit| &self.units[unit].states).map(|state| state.column)
    }

    /// The recording's duration in seconds.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    pub(crate) fn frames(&self) -> usize {
        self.pieces.iter().map(|piece| piece.nrows()).sum()
    }

    pub(crate) fn row(&self, frame: usize) -> &[f32] {
        let length = self.pieces[0].nrows();
        let index = (frame / length).min(self.pieces.len() - 1);
        self.pieces[index].row(frame - index * length).to_slice().unwrap_or_default()
    }

    /// When a frame begins.
    pub(crate) fn seconds(&self, frame: usize) -> f64 {
        (self.origin + frame as f64 * self.frame_seconds).clamp(0.0, self.duration)
    }

    /// The frame that begins nearest to a time.
    pub(crate) fn frame(&self, seconds: f64) -> usize {
        ((seconds - self.origin) / self.frame_seconds).round() as usize
    }
}

/// Some of the frames, with their scores times a factor.
pub(crate) struct Excerpt<'a> {
    pub heard: &'a Heard,
    pub frames: Range<usize>,
    pub factor: f32,
}

impl FrameScores for Excerpt<'_> {
    fn frames(&self) -> usize {
        self.frames.len()
    }

    fn classes(&self) -> usize {
        self.heard.pieces[0].ncols()
    }

    fn fill(&self, frame: usize, out: &mut [f32]) {
        out.iter_mut()
            .zip(self.heard.row(self.frames.start + frame))
            .for_each(|(out, score)| *out = score * self.factor);
    }
}
