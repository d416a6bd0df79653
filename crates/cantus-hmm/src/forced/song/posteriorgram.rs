//! Splits frame scores into two questions, whether somebody sings and which sound it is, and joins them again.

use std::ops::Range;

use cantus_math::{Real, add_scaled, rows, rows_mut, softmax};
use ndarray::Array2;

use super::model::SongModel;
use crate::scores::Rows;
use crate::unit::IMPOSSIBLE;
use crate::{Error, FrameScores};

/// No sound is less probable than this, so that its log is finite.
const LEAST_PROBABILITY: f32 = 1e-12;
/// Log odds of a voice are kept within this of 0, also where a class is ruled out.
const SUREST_ODDS: f32 = 1000.0;

/// Answers both questions for one frame at a time.
pub(super) struct Splitter<'a> {
    model: &'a SongModel,
    rest_classes: Vec<usize>,
}

impl<'a> Splitter<'a> {
    pub fn new(model: &'a SongModel) -> Self {
        Self { model, rest_classes: model.rest_classes() }
    }

    /// Writes the probability of each sound given a voice, and returns the log odds of a voice.
    pub fn split(&self, scores: &[f32], sounds: &mut [f32]) -> f32 {
        sounds.copy_from_slice(&self.model.log_priors);
        add_scaled(sounds, self.model.acoustic_scale.recip(), scores);
        let mut rest = IMPOSSIBLE;
        for &class in &self.rest_classes {
            rest = cantus_math::log_add(rest, sounds[class]);
            sounds[class] = IMPOSSIBLE;
        }
        (softmax(sounds) - rest).clamp(-SUREST_ODDS, SUREST_ODDS)
    }
}

/// Both answers for some frames.
#[derive(Clone)]
pub(super) struct Posteriorgram {
    /// Frames by classes: the log probability of each sound, given a voice.
    pub log_sounds: Array2<f32>,
    /// The log odds of a voice in each frame.
    pub voice_odds: Vec<f32>,
}

impl Posteriorgram {
    pub fn new(scores: &dyn FrameScores, frames: Range<usize>, model: &SongModel) -> Result<Self, Error> {
        let splitter = Splitter::new(model);
        let mut scores = Rows::new(scores, model.classes())?;
        let mut log_sounds = Array2::zeros((frames.len(), model.classes()));
        let mut voice_odds = Vec::with_capacity(frames.len());
        for (frame, sounds) in frames.zip(rows_mut(&mut log_sounds)) {
            voice_odds.push(splitter.split(scores.get(frame)?, sounds));
            take_logs(sounds);
        }
        Ok(Self { log_sounds, voice_odds })
    }

    /// The probabilities of the sounds, to the given power.
    pub fn sounds(&self, power: f32) -> Array2<f32> {
        let mut sounds = &self.log_sounds * power;
        for row in rows_mut(&mut sounds) {
            f32::exp_in_place(row);
        }
        sounds
    }

    /// Turns the probabilities of the sounds back into scores. They keep the total that they have in `original`, from
    /// `first_frame` on, where the log odds of a voice are `original_odds`.
    pub fn into_scores(
        self,
        original: &dyn FrameScores,
        first_frame: usize,
        original_odds: &[f32],
        model: &SongModel,
    ) -> Result<Array2<f32>, Error> {
        let rest_classes = model.rest_classes();
        let scale = model.acoustic_scale;
        let mut original = Rows::new(original, model.classes())?;
        let mut scratch = vec![0.0; model.classes()];
        let mut scores = self.log_sounds;
        for ((frame, row), odds) in (first_frame..).zip(rows_mut(&mut scores)).zip(original_odds) {
            let original = original.get(frame)?;
            let log_posterior = |&class: &usize| original[class] / scale + model.log_priors[class];
            let rest = cantus_math::log_sum_exp(rest_classes.iter().map(log_posterior)).max(f32::MIN);
            scratch.copy_from_slice(row);
            let level = rest + odds - softmax(&mut scratch);
            for (score, prior) in row.iter_mut().zip(&model.log_priors) {
                *score = (*score + level - prior) * scale;
            }
            for &class in &rest_classes {
                row[class] = original[class];
            }
        }
        Ok(scores)
    }

    /// Moves the log probabilities of the sounds `weight` of the way to those of `sounds`.
    pub fn blend(&mut self, sounds: &Array2<f32>, weight: f32) {
        let mut logs = vec![0.0; sounds.ncols()];
        self.log_sounds *= 1.0 - weight;
        for (row, sounds) in rows_mut(&mut self.log_sounds).zip(rows(sounds)) {
            logs.copy_from_slice(&sounds);
            take_logs(&mut logs);
            add_scaled(row, weight, &logs);
        }
    }
}

fn take_logs(probabilities: &mut [f32]) {
    for probability in probabilities.iter_mut() {
        *probability += LEAST_PROBABILITY;
    }
    f32::ln_in_place(probabilities);
}
