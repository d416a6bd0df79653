//! The acoustic models that Cantus trains and stores.

use std::sync::Arc;

use cantus_hmm::PhoneModels;
use serde::{Deserialize, Serialize};

use super::mixtures::MixtureScorer;
use super::neural::{NetworkScorer, NeuralModel};
use super::scorer::FrameScorer;
use crate::{Error, Stored};

/// The content of a model file.
#[derive(Debug, Clone, Serialize, Deserialize)]
enum Parameters {
    Gmm(PhoneModels),
    Neural(NeuralModel),
}

#[derive(Debug, Clone)]
enum Scorer {
    Gmm(Arc<MixtureScorer>),
    Neural(Arc<NetworkScorer>),
}

/// A stored model of the 39 phones in song: Gaussian mixtures on [`Cepstra`](super::Cepstra), or a network on
/// [`Spectra`](super::Spectra). It dereferences to its [`FrameScorer`], and its clones share their weights.
///
/// ```
/// # #[cfg(all(feature = "models", feature = "align"))] {
/// use cantus::acoustic::{AcousticModel, MidSide};
///
/// let model = AcousticModel::gmm()?;
/// let scores = model.score(&MidSide::from_interleaved(&[0.1; 16_000], 1))?;
/// assert_eq!(scores.ncols(), model.classes().labels().len());
/// # }
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Parameters", into = "Parameters")]
pub struct AcousticModel(Scorer);

impl Stored for AcousticModel {
    const KIND: [u8; 2] = *b"AM";
    const NAME: &str = "acoustic model";
    const VERSION: u32 = 2;

    /// Version 2 only adds the fallback densities of adapted mixtures, in the same layout.
    fn from_older(_version: u32, content: &[u8]) -> Option<Self> {
        cantus_store::decode(content)
    }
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
            Scorer::Gmm(scorer) => Self::Gmm(scorer.models.clone()),
            Scorer::Neural(scorer) => Self::Neural(scorer.model.clone()),
        }
    }
}

impl AcousticModel {
    /// Wraps phone models trained on [`Cepstra`](super::Cepstra).
    ///
    /// # Errors
    ///
    /// [`AcousticError::ForeignMixtures`](crate::AcousticError::ForeignMixtures) for other phones or features.
    pub fn from_mixtures(models: PhoneModels) -> Result<Self, Error> {
        Ok(Self(Scorer::Gmm(MixtureScorer::new(models)?.into())))
    }

    /// Wraps a network trained on [`Spectra`](super::Spectra).
    ///
    /// # Errors
    ///
    /// [`AcousticError::ForeignNetwork`](crate::AcousticError::ForeignNetwork) for other features or classes.
    pub fn from_network(model: NeuralModel) -> Result<Self, Error> {
        Ok(Self(Scorer::Neural(NetworkScorer::new(model)?.into())))
    }

    /// The network, if the model is one.
    pub fn into_network(self) -> Option<NeuralModel> {
        match self.0 {
            Scorer::Neural(scorer) => Some(scorer.model.clone()),
            Scorer::Gmm(_) => None,
        }
    }

    /// The phone models, if the model is made of mixtures.
    pub fn mixtures(&self) -> Option<&PhoneModels> {
        match &self.0 {
            Scorer::Gmm(scorer) => Some(&scorer.models),
            Scorer::Neural(_) => None,
        }
    }

    /// The scorer that all clones share, by which a pass knows them for one model.
    pub(crate) fn shared_scorer(&self) -> Arc<dyn FrameScorer> {
        match &self.0 {
            Scorer::Gmm(scorer) => scorer.clone(),
            Scorer::Neural(scorer) => scorer.clone(),
        }
    }
}

impl std::ops::Deref for AcousticModel {
    type Target = dyn FrameScorer;

    fn deref(&self) -> &Self::Target {
        match &self.0 {
            Scorer::Gmm(scorer) => scorer.as_ref(),
            Scorer::Neural(scorer) => scorer.as_ref(),
        }
    }
}
