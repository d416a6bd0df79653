use std::ops::Range;

use cantus_hmm::{State, Unit};
use cantus_lyrics::Phone;
use cantus_nn::Network;
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::Spectra;
use crate::Error;

/// The power of the class priors that posteriors are divided by.
const PRIOR_WEIGHT: f32 = 0.6;
/// No single frame can rule a class out by more than this.
const LEAST_POSTERIOR: f32 = 1e-4;
/// A voice is always this possible, so that one too odd to be recognised as such still shows its phones.
const LEAST_VOICE: f32 = 0.01;

/// A network that tells the parts of each phone, and the absence of a voice, from [`Spectra`].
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
    /// The class of frames in which nobody sings.
    pub const NO_VOICE: usize = 15 * 3 + 24 * 2;

    /// The factor on its scores in a search. Neighbouring frames are not independent, as the search assumes.
    pub const SCALE: f32 = 0.5;

    /// The unit of each phone, and then that of a rest. A phone's states last a few frames, except the middle of a
    /// vowel, which carries the note.
    pub fn units() -> Vec<Unit> {
        let sung = |phone: Phone| {
            let mut unit = Unit::chain(Self::classes(phone), 0.6);
            if phone.is_vowel() {
                unit.states[1] = State::new(unit.states[1].column, 0.92);
            }
            // In fast singing, and at the ends of words, phones are cut short.
            let rush = if phone.is_vowel() { -3.0 } else { -2.0 };
            unit.states.last_mut().into_iter().for_each(|state| state.skip = Some(rush));
            unit
        };
        Phone::all().map(sung).chain([Unit::free(Self::NO_VOICE)]).collect()
    }

    /// A phone's classes, in order: three for a vowel and two for a consonant.
    pub fn classes(phone: Phone) -> Range<usize> {
        let count = |phone: Phone| 2 + usize::from(phone.is_vowel());
        let first = Phone::all().take(phone.index()).map(count).sum();
        first..first + count(phone)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let sizes = [self.network.inputs(), self.network.outputs(), self.priors.len()];
        let fits = sizes == [Spectra::WIDTH, Self::CLASSES, Self::CLASSES] && self.network.reach() <= 500;
        if fits && self.priors.iter().all(|&prior| prior > 0.0 && prior <= 1.0) {
            Ok(())
        } else {
            Err(Error::Model("the network is for other features or classes".into()))
        }
    }

    /// What is taken from the log posteriors.
    pub fn offsets(&self) -> Vec<f32> {
        self.priors.iter().map(|prior| PRIOR_WEIGHT * prior.ln()).collect()
    }

    pub(super) fn score(&self, features: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        let mut scores = self.network.run(features)?;
        let offsets = self.offsets();
        for row in scores.as_slice_mut().unwrap_or_default().chunks_exact_mut(Self::CLASSES) {
            let (phones, rest) = row.split_at_mut(Self::NO_VOICE);
            let odds = (cantus_math::softmax(phones) - rest[0]).exp();
            let voice = (1.0 - (1.0 + odds).recip()).max(LEAST_VOICE);
            phones.iter_mut().for_each(|posterior| *posterior = (*posterior + LEAST_POSTERIOR) * voice);
            rest[0] = 1.0 - voice + LEAST_POSTERIOR;
            cantus_math::Real::ln_in_place(row);
            cantus_math::add_scaled(row, -1.0, &offsets);
        }
        Ok(scores)
    }
}
