//! Frame scores, with all that the search must know about them.

use std::collections::HashMap;
use std::ops::Range;

use cantus_hmm::{Filler, FrameScores, Grammar, State, Unit};
use cantus_lyrics::Phone;
use ndarray::Array2;

use super::ad_lib;
use super::weights::Weights;
use crate::acoustic::{AcousticModel, Kind, NeuralModel, RATE};

/// How words become units.
#[derive(Debug, Clone)]
pub(super) enum Spelling {
    /// Unit `i` is phone `i`.
    Phones,
    /// The unit of each lower-case letter.
    Letters(HashMap<char, usize>),
}

/// What a model heard in a recording: a score for each frame and sound.
///
/// It comes from [`Aligner::listen`](crate::Aligner::listen), or from your own model through
/// [`Heard::from_scores`].
#[derive(Debug, Clone)]
pub struct Heard {
    /// Runs of frames, all but the last of the same length.
    pub(super) pieces: Vec<Array2<f32>>,
    pub(super) frame_seconds: f64,
    /// When frame 0 begins.
    pub(super) origin: f64,
    pub(super) duration: f64,
    pub(super) units: Vec<Unit>,
    pub(super) spelling: Spelling,
    pub(super) grammar: Grammar,
    pub(super) weights: Weights,
}

/// A state that stays and leaves at no cost.
pub(super) fn free_unit(column: usize) -> Unit {
    Unit { states: vec![State { column, stay: 0.0, leave: 0.0, skip: None }], connected: false }
}

impl Heard {
    pub(super) fn of_model(
        model: &AcousticModel,
        weights: Weights,
        pieces: Vec<Array2<f32>>,
        duration: f64,
    ) -> Self {
        let frame_seconds = model.hop() as f64 / f64::from(RATE);
        let (units, pause, rests) = match &model.0 {
            Kind::Gmm(phones, _) => {
                (phones.units(), phones.short_pause(), vec![phones.silence(), phones.instrumental()])
            }
            Kind::Neural(_) => {
                let units = Phone::all().map(sung_phone).chain([free_unit(NeuralModel::NO_VOICE)]);
                (units.collect(), Phone::COUNT, vec![Phone::COUNT])
            }
        };
        let grammar = Grammar::default();
        Self {
            pieces,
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
    pub(super) fn with_fillers(mut self, pause: usize, rests: &[usize]) -> Self {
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
        self.units.push(free_unit(self.pieces[0].ncols() - 1));
        self
    }

    /// The recording's duration in seconds.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    pub(super) fn frames(&self) -> usize {
        self.pieces.iter().map(|piece| piece.nrows()).sum()
    }

    pub(super) fn row(&self, frame: usize) -> &[f32] {
        let length = self.pieces[0].nrows();
        let index = (frame / length).min(self.pieces.len() - 1);
        self.pieces[index].row(frame - index * length).to_slice().unwrap_or_default()
    }

    /// When a frame begins.
    pub(super) fn seconds(&self, frame: usize) -> f64 {
        (self.origin + frame as f64 * self.frame_seconds).clamp(0.0, self.duration)
    }

    /// The frame that begins nearest to a time.
    pub(super) fn frame(&self, seconds: f64) -> usize {
        ((seconds - self.origin) / self.frame_seconds).round() as usize
    }
}

/// A phone's states last a few frames, except the middle of a vowel, which carries the note.
fn sung_phone(phone: Phone) -> Unit {
    let mut unit = Unit::chain(NeuralModel::classes(phone), 0.6);
    if phone.is_vowel() {
        unit.states[1] = State::new(unit.states[1].column, 0.92);
    }
    // In fast singing, and at the ends of words, phones are cut short.
    let rush = if phone.is_vowel() { -3.0 } else { -2.0 };
    unit.states.last_mut().into_iter().for_each(|state| state.skip = Some(rush));
    unit
}

/// Some of the frames, with their scores times a factor.
pub(super) struct Excerpt<'a> {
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
