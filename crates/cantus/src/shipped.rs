//! The models that are compiled in.

use std::sync::{Arc, OnceLock};

use cantus_lm::Model;
use cantus_lyrics::pronouncer;
use cantus_separate::VoiceModel;

use crate::acoustic::AcousticModel;
use crate::detect::Detector;
use crate::{Error, Language, Listener, Stored};

impl AcousticModel {
    /// The aligner's network, which knows four languages.
    pub fn neural() -> Result<Self, Error> {
        static LOADED: OnceLock<AcousticModel> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models_align::NEURAL))
    }

    /// The transcriber's network, for English.
    pub fn recogniser() -> Result<Self, Error> {
        static LOADED: OnceLock<AcousticModel> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models_transcribe::RECOGNISER))
    }

    /// The language identifier's network, which recognises the phones of four languages.
    pub fn multilingual() -> Result<Self, Error> {
        static LOADED: OnceLock<AcousticModel> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models_language::NETWORK))
    }

    /// The shipped Gaussian mixtures.
    pub fn gmm() -> Result<Self, Error> {
        static LOADED: OnceLock<AcousticModel> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models_align::GMM))
    }

    /// `neural`, `recogniser`, `multilingual`, `gmm`, or the path of a model file.
    pub fn named(name: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        match name.as_ref().to_str() {
            Some("neural") => Self::neural(),
            Some("recogniser") => Self::recogniser(),
            Some("multilingual") => Self::multilingual(),
            Some("gmm") => Self::gmm(),
            _ => Ok(Self::load(name)?),
        }
    }
}

impl Detector {
    /// The shipped network.
    pub fn new() -> Result<Self, Error> {
        static LOADED: OnceLock<Detector> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models_detect::DETECTOR))
    }
}

impl Listener {
    /// A listener with any model, and the shipped detector to say where somebody sings.
    pub fn new(model: impl Into<Self>) -> Result<Self, Error> {
        model.into().with_detector(Detector::new()?)
    }

    /// The same, hearing both the mixture and the separated voice, which recognises most words.
    #[cfg(feature = "separate")]
    pub fn for_recognition(model: impl Into<Self>) -> Result<Self, Error> {
        Ok(Self::new(model)?.also_separated(crate::Separator::new(crate::Method::Neural)?))
    }
}

/// A shipped model is loaded once, so that all pipelines share it and an analysis runs it once.
fn once<T: Clone>(
    cell: &OnceLock<T>,
    load: impl FnOnce() -> Result<T, cantus_store::Error>,
) -> Result<T, Error> {
    if let Some(loaded) = cell.get() {
        return Ok(loaded.clone());
    }
    let loaded = load()?;
    Ok(cell.get_or_init(|| loaded).clone())
}

fn of_language<T: Stored>(files: &[(&str, &[u8])], language: Language) -> Result<T, Error> {
    let file = files.iter().find(|(code, _)| *code == language.code());
    Ok(T::from_bytes(file.ok_or_else(|| cantus_lyrics::Error::Language(language.code().into()))?.1)?)
}

/// The shipped n-gram model of a language's phones.
pub fn phone_model(language: Language) -> Result<Model, Error> {
    of_language(&cantus_models_language::PHONES, language)
}

/// The shipped trigram model of English lyrics.
pub fn word_model() -> Result<Model, Error> {
    Ok(Model::from_bytes(cantus_models_words::ENGLISH)?)
}

/// The shipped model of melody tracking and separation.
pub fn voice_model() -> Result<VoiceModel, Error> {
    Ok(VoiceModel::shipped()?)
}

#[cfg(feature = "align")]
impl crate::Aligner {
    /// An aligner with the default model.
    pub fn new(language: Language) -> Result<Self, Error> {
        Self::with_model(AcousticModel::neural()?, language)
    }

    /// An aligner with any model or listener, and the shipped lexicon.
    pub fn with_model(model: impl Into<Listener>, language: Language) -> Result<Self, Error> {
        Ok(Self::from_parts(model, pronouncer(language)?))
    }
}

#[cfg(feature = "separate")]
impl crate::Separator {
    /// A separator with the shipped model.
    pub fn new(method: crate::Method) -> Result<Self, Error> {
        static LOADED: OnceLock<Arc<VoiceModel>> = OnceLock::new();
        Ok(Self::from_parts(once(&LOADED, || VoiceModel::shipped().map(Arc::new))?, method))
    }
}

#[cfg(feature = "singer")]
impl crate::singer::TimbreExtractor {
    /// With the shipped models.
    pub fn new() -> Result<Self, Error> {
        Ok(Self::from_parts(crate::Separator::new(crate::Method::default())?, Detector::new()?))
    }
}

#[cfg(feature = "language")]
impl crate::language::Languages {
    /// English, Spanish, French and German, labelled by their codes.
    pub fn new() -> Result<Self, Error> {
        let models =
            Language::ALL.into_iter().map(|language| Ok((language.code().into(), phone_model(language)?)));
        Ok(Self::from_phone_models(models.collect::<Result<Vec<_>, Error>>()?))
    }
}

#[cfg(feature = "language")]
impl crate::language::LanguageIdentifier {
    /// With the shipped models and languages.
    pub fn new() -> Result<Self, Error> {
        Self::from_parts(Listener::new(AcousticModel::multilingual()?)?, crate::language::Languages::new()?)
    }
}

#[cfg(feature = "transcribe")]
impl crate::Transcriber {
    /// Recognises English words with the shipped models.
    pub fn new() -> Result<Self, Error> {
        Self::of_words(
            Listener::for_recognition(AcousticModel::recogniser()?)?,
            word_model()?,
            &pronouncer(Language::English)?,
        )
    }
}

#[cfg(feature = "search")]
impl crate::search::Searcher {
    /// With the shipped models.
    pub fn new() -> Result<Self, Error> {
        Self::from_parts(
            Listener::for_recognition(AcousticModel::recogniser()?)?,
            phone_model(Language::English)?,
        )
    }
}
