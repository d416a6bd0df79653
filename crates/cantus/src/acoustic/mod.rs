//! The acoustic models: from samples to a score for each frame and phone state.

mod neural;

use cantus_hmm::{PhoneModels, PhoneScorer};
use cantus_lyrics::Phone;
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

pub use self::neural::NeuralModel;
use crate::{Error, Stored};
pub use cantus_features::song::{Cepstra, MidSide, RATE, Spectra};

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Parameters {
    Gmm(PhoneModels),
    Neural(NeuralModel),
}

#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Gmm(PhoneModels, PhoneScorer),
    Neural(NeuralModel),
}

/// A model of the 39 phones in song: Gaussian mixtures on [`Cepstra`], or a network on [`Spectra`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Parameters", into = "Parameters")]
pub struct AcousticModel(pub(crate) Kind);

impl Stored for AcousticModel {
    const KIND: [u8; 2] = *b"AM";
    const NAME: &str = "acoustic model";
    const VERSION: u32 = 1;
}

impl TryFrom<Parameters> for AcousticModel {
    type Error = Error;

    fn try_from(parameters: Parameters) -> Result<Self, Error> {
        match parameters {
            Parameters::Gmm(models) => Self::from_mixtures(models),
            Parameters::Neural(model) => Self::from_network(model),
        }
    }
}

impl From<AcousticModel> for Parameters {
    fn from(model: AcousticModel) -> Self {
        match model.0 {
            Kind::Gmm(models, _) => Self::Gmm(models),
            Kind::Neural(model) => Self::Neural(model),
        }
    }
}

impl AcousticModel {
    /// Wraps phone models trained on [`Cepstra`].
    pub fn from_mixtures(models: PhoneModels) -> Result<Self, Error> {
        let scorer = models.scorer()?;
        if models.phones() != Phone::COUNT || models.mixtures()[0].dimensions() != Cepstra::WIDTH {
            return Err(Error::Model("the mixtures are for other phones or features".into()));
        }
        Ok(Self(Kind::Gmm(models, scorer)))
    }

    /// Wraps a network trained on [`Spectra`].
    pub fn from_network(model: NeuralModel) -> Result<Self, Error> {
        model.check()?;
        Ok(Self(Kind::Neural(model)))
    }

    /// The network, if the model is one.
    pub fn into_network(self) -> Option<NeuralModel> {
        if let Kind::Neural(model) = self.0 { Some(model) } else { None }
    }

    /// The phone models, if the model is made of mixtures.
    pub fn mixtures(&self) -> Option<&PhoneModels> {
        if let Kind::Gmm(models, _) = &self.0 { Some(models) } else { None }
    }

    /// The log odds of a voice in each frame of [`Self::score`].
    pub(crate) fn voice_odds(&self, scores: ArrayView2<f32>) -> Vec<f32> {
        let (offsets, phones) = match &self.0 {
            Kind::Gmm(..) => (vec![0.0; scores.ncols()], Phone::COUNT * PhoneModels::STATES),
            Kind::Neural(model) => (model.offsets(), NeuralModel::NO_VOICE),
        };
        let mut logs = &scores + &ndarray::aview1(&offsets);
        let odds = |row: &mut [f32]| {
            cantus_math::softmax(&mut row[..phones]) - cantus_math::softmax(&mut row[phones..])
        };
        logs.as_slice_mut().unwrap_or_default().chunks_exact_mut(offsets.len()).map(odds).collect()
    }

    /// The samples from one frame to the next. Frame `i` is centred on sample `i * hop`.
    pub fn hop(&self) -> usize {
        match &self.0 {
            Kind::Gmm(..) => Cepstra::HOP,
            Kind::Neural(_) => Spectra::HOP,
        }
    }

    /// The frames to each side that a frame's scores depend on, apart from the level.
    pub fn reach(&self) -> usize {
        match &self.0 {
            Kind::Gmm(..) => Cepstra::REACH,
            Kind::Neural(model) => model.network.reach(),
        }
    }

    /// The log scores of a piece of up to a minute or so, frames by states.
    pub fn score(&self, sound: &MidSide) -> Result<Array2<f32>, Error> {
        match &self.0 {
            Kind::Gmm(_, scorer) => Ok(scorer.log_likelihoods(Cepstra::new()?.compute(&sound.mid)?.view())?),
            Kind::Neural(model) => model.score(Spectra::new()?.compute(sound)?.view()),
        }
    }
}
