//! The hybrid acoustic model: a time-delay neural network (TDNN) whose outputs are the states of phone HMMs.

use std::ops::Range;

use cantus_features::song::{MidSide, Spectra};
use cantus_hmm::{State, Unit};
use cantus_lyrics::Phone;
use cantus_math::Real;
use cantus_nn::Network;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::classes::{Classes, ScoreKind};
use super::scorer::FrameScorer;
use crate::{AcousticError, Error};

/// The power of the class priors that posteriors are divided by. It was chosen on real songs, as were the two floors.
const PRIOR_WEIGHT: f32 = 0.6;
/// No single frame can make a class less probable than this.
const LEAST_POSTERIOR: f32 = 1e-4;
/// A voice is always this probable, so that one too odd to be recognised as such still shows its phones.
const LEAST_VOICE: f32 = 0.01;
/// The probability that a state stays for another frame, which makes it last 50 ms on average.
const STAY: f32 = 0.6;
/// The same for the middle of a vowel, which carries the note: 250 ms.
const VOWEL_STAY: f32 = 0.92;
/// The natural-log weights of leaving out a phone's last state, as happens in fast singing and at the ends of words.
const VOWEL_SKIP: f32 = -3.0;
const CONSONANT_SKIP: f32 = -2.0;
/// The most frames to each side that a network may depend on.
const MOST_CONTEXT: usize = 500;

/// A network that tells the parts of each phone, and the absence of a voice, from [`Spectra`].
#[doc(alias = "TDNN")]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NeuralModel {
    /// Gives the logits of the classes.
    pub network: Network,
    /// Each class's share of the training frames.
    pub priors: Vec<f32>,
}

impl NeuralModel {
    /// The number of classes.
    pub const CLASSES: usize = Self::NO_VOICE + 1;
    /// The class of frames in which nobody sings. Before it come 15 vowels of three states and 24 consonants of two.
    pub const NO_VOICE: usize = 15 * 3 + 24 * 2;
    /// The factor on its scores in a search.
    pub const SCALE: f32 = ScoreKind::ScaledLikelihoods.acoustic_scale();

    /// The unit of each phone, and then that of a rest.
    pub fn units() -> Vec<Unit> {
        Phone::all().map(Self::unit).chain([Unit::free(Self::NO_VOICE)]).collect()
    }

    fn unit(phone: Phone) -> Unit {
        let mut unit = Unit::chain(Self::classes(phone), STAY);
        if phone.is_vowel() {
            unit.states[1] = State::new(unit.states[1].column, VOWEL_STAY);
        }
        let last = unit.states.len() - 1;
        unit.states[last].skip = Some(if phone.is_vowel() { VOWEL_SKIP } else { CONSONANT_SKIP });
        unit
    }

    /// A phone's classes, in order: three for a vowel and two for a consonant.
    pub fn classes(phone: Phone) -> Range<usize> {
        let count = |phone: Phone| if phone.is_vowel() { 3 } else { 2 };
        let first = Phone::all().take(phone.index()).map(count).sum();
        first..first + count(phone)
    }

    /// What is subtracted from each class's log posterior: a share of its log prior.
    pub fn offsets(&self) -> Vec<f32> {
        self.priors.iter().map(|prior| PRIOR_WEIGHT * prior.ln()).collect()
    }

    fn is_valid(&self) -> bool {
        self.network.inputs() == Spectra::WIDTH
            && self.network.outputs() == Self::CLASSES
            && self.network.receptive_field() <= MOST_CONTEXT
            && self.priors.len() == Self::CLASSES
            && self.priors.iter().all(|&prior| prior > 0.0 && prior <= 1.0)
    }
}

/// A checked network, ready to score.
#[derive(Debug)]
pub(super) struct NetworkScorer {
    pub model: NeuralModel,
    classes: Classes,
}

impl NetworkScorer {
    pub fn new(model: NeuralModel) -> Result<Self, Error> {
        if !model.is_valid() {
            return Err(AcousticError::ForeignNetwork.into());
        }
        let rest = Phone::COUNT;
        let classes =
            Classes::from_phone_units(ScoreKind::ScaledLikelihoods, NeuralModel::units(), rest, vec![rest])?
                .with_log_priors(model.offsets())?;
        Ok(Self { model, classes })
    }
}

impl FrameScorer for NetworkScorer {
    fn hop(&self) -> usize {
        Spectra::HOP
    }

    fn context(&self) -> usize {
        self.model.network.receptive_field()
    }

    fn classes(&self) -> &Classes {
        &self.classes
    }

    /// Scaled likelihoods: the log posteriors, floored, less a share of the log priors.
    fn score(&self, sound: &MidSide) -> Result<Array2<f32>, Error> {
        let features = Spectra::new()?.compute(sound)?;
        let mut scores = self.model.network.run(features.view())?;
        let offsets = self.model.offsets();
        for row in cantus_math::rows_mut(&mut scores) {
            let (phones, rest) = row.split_at_mut(NeuralModel::NO_VOICE);
            // The phones' logits become their posteriors given a voice.
            let log_total = cantus_math::softmax(phones);
            let voice_odds = (log_total - rest[0]).exp();
            let voice = (1.0 - (1.0 + voice_odds).recip()).max(LEAST_VOICE);
            for posterior in phones {
                *posterior = (*posterior + LEAST_POSTERIOR) * voice;
            }
            rest[0] = 1.0 - voice + LEAST_POSTERIOR;
            f32::ln_in_place(row);
            cantus_math::add_scaled(row, -1.0, &offsets);
        }
        Ok(scores)
    }
}
