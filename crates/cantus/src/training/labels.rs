//! The labels of singers and languages.

use std::collections::HashMap;

use cantus_classify::{Chain, ChainParams, Method, Step};
use ndarray::ArrayView2;

use crate::{Error, Ranking, TrainingError};

/// The least seconds of voice that a singer or a language is learned from.
const LEAST_VOICE_SECONDS: f64 = 2.0;

/// The different labels of some examples. Each is a class, and they are numbered in order of appearance.
pub struct Labels {
    /// The label of each class.
    pub names: Vec<String>,
    /// The class of each example.
    classes: Vec<usize>,
    /// The examples of each class.
    pub members: Vec<Vec<usize>>,
}

impl Labels {
    pub fn of<T>(examples: &[(T, &str)]) -> Result<Self, TrainingError> {
        let mut labels = Self { names: Vec::new(), classes: Vec::new(), members: Vec::new() };
        let mut class_of_label = HashMap::new();
        for (example, &(_, label)) in examples.iter().enumerate() {
            if label == Ranking::NO_VOICE || label == Ranking::UNKNOWN {
                return Err(TrainingError::ReservedLabel { label: label.into() });
            }
            let class = *class_of_label.entry(label).or_insert(labels.names.len());
            if class == labels.names.len() {
                labels.names.push(label.into());
                labels.members.push(Vec::new());
            }
            labels.classes.push(class);
            labels.members[class].push(example);
        }
        Ok(labels)
    }

    /// Refuses fewer than two classes.
    pub fn require_two(&self) -> Result<(), TrainingError> {
        match &self.names[..] {
            [] => Err(TrainingError::NoRecordings),
            [only] => Err(TrainingError::OneLabel { label: only.clone() }),
            _ => Ok(()),
        }
    }

    /// Fits a classifier to the standardised frames of each example. Every class must have some.
    pub fn fit_chain<'a>(
        &self,
        method: &Method,
        frames_of_examples: impl Iterator<Item = ArrayView2<'a, f32>>,
        frames_per_class: usize,
    ) -> Result<Chain<f32>, Error> {
        let mut recordings = Vec::new();
        for (frames, &class) in frames_of_examples.zip(&self.classes) {
            recordings.push((frames, vec![class; frames.nrows()]));
        }
        let params = ChainParams { steps: vec![Step::Standardise], method: method.clone() };
        Ok(params.fit_recordings(&recordings, frames_per_class)?.into_model())
    }
}

/// Refuses a class with too few seconds of voice.
pub fn require_voice(label: &str, seconds: f64) -> Result<(), TrainingError> {
    if seconds >= LEAST_VOICE_SECONDS {
        return Ok(());
    }
    Err(TrainingError::TooLittleVoice { label: label.into(), seconds, least: LEAST_VOICE_SECONDS })
}
