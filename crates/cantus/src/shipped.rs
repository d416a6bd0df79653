//! The models that are compiled in.

use cantus_lyrics::{Lexicon, Pronouncer};

use cantus_separate::VoiceModel;

#[cfg(feature = "align")]
use crate::{Aligner, acoustic::AcousticModel};
use crate::{Error, Language, Stored};

#[cfg(feature = "align")]
impl AcousticModel {
    /// The shipped network, which is the default.
    pub fn neural() -> Result<Self, Error> {
        Self::from_bytes(cantus_models_align::NEURAL)
    }

    /// The shipped Gaussian mixtures.
    pub fn gmm() -> Result<Self, Error> {
        Self::from_bytes(cantus_models_align::GMM)
    }

    /// `neural`, `gmm`, or the path of a model file.
    pub fn named(name: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        match name.as_ref().to_str() {
            Some("neural") => Self::neural(),
            Some("gmm") => Self::gmm(),
            _ => Self::load(name),
        }
    }
}

#[cfg(feature = "align")]
impl Aligner {
    /// An aligner with the default model.
    pub fn new(language: Language) -> Result<Self, Error> {
        Self::with_model(AcousticModel::neural()?, language)
    }

    /// An aligner with any model and the shipped lexicon.
    pub fn with_model(
        model: impl Into<std::sync::Arc<AcousticModel>>,
        language: Language,
    ) -> Result<Self, Error> {
        Ok(Self::from_parts(model, pronouncer(language)?))
    }
}

/// A pronouncer with the shipped lexicon of a language.
pub fn pronouncer(language: Language) -> Result<Pronouncer, Error> {
    let lexicon = cantus_models_lexicon::LEXICONS.iter().find(|(code, _)| *code == language.code());
    let (_, bytes) = lexicon.ok_or_else(|| cantus_lyrics::Error::Language(language.code().into()))?;
    Ok(Pronouncer::new(Lexicon::from_bytes(bytes)?))
}

/// The shipped model of melody tracking and separation.
pub fn voice_model() -> Result<VoiceModel, Error> {
    VoiceModel::from_bytes(cantus_models_separate::VOICE)
}

#[cfg(feature = "separate")]
impl crate::Separator {
    /// A separator with the shipped model.
    pub fn new(method: crate::Method) -> Result<Self, Error> {
        Ok(Self::from_parts(voice_model()?, method))
    }
}
