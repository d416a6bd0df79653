//! The models that are compiled in.

use std::sync::OnceLock;

use crate::{Detector, Error, Listener, Stored};

#[cfg(any(feature = "align", feature = "transcribe"))]
impl crate::acoustic::AcousticModel {
    /// The aligner's network, which knows four languages.
    pub fn neural() -> Result<Self, Error> {
        static LOADED: OnceLock<crate::acoustic::AcousticModel> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models::align::NEURAL))
    }

    /// The transcriber's network, for English.
    #[cfg(feature = "transcribe")]
    pub fn recogniser() -> Result<Self, Error> {
        static LOADED: OnceLock<crate::acoustic::AcousticModel> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models::transcribe::RECOGNISER))
    }

    /// The language identifier's network, which recognises the phones of four languages.
    #[cfg(feature = "transcribe")]
    pub fn multilingual() -> Result<Self, Error> {
        static LOADED: OnceLock<crate::acoustic::AcousticModel> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models::language::NETWORK))
    }

    /// The shipped Gaussian mixtures.
    pub fn gmm() -> Result<Self, Error> {
        static LOADED: OnceLock<crate::acoustic::AcousticModel> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models::align::GMM))
    }

    /// `neural`, `recogniser`, `multilingual`, `gmm`, or the path of a model file.
    pub fn named(name: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        match name.as_ref().to_str() {
            Some("neural") => Self::neural(),
            #[cfg(feature = "transcribe")]
            Some("recogniser") => Self::recogniser(),
            #[cfg(feature = "transcribe")]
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
        once(&LOADED, || Self::from_bytes(cantus_models::detect::DETECTOR))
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

#[cfg(feature = "transcribe")]
fn of_language<T: Stored>(files: &[(&str, &[u8])], language: crate::Language) -> Result<T, Error> {
    let file = files.iter().find(|(code, _)| *code == language.code());
    Ok(T::from_bytes(file.ok_or_else(|| cantus_lyrics::Error::Language(language.code().into()))?.1)?)
}

/// The shipped n-gram model of a language's phones.
#[cfg(feature = "transcribe")]
pub fn phone_model(language: crate::Language) -> Result<cantus_lm::Model, Error> {
    of_language(&cantus_models::language::PHONES, language)
}

/// The shipped trigram model of English lyrics.
#[cfg(feature = "transcribe")]
pub fn word_model() -> Result<cantus_lm::Model, Error> {
    Ok(cantus_lm::Model::from_bytes(cantus_models::words::ENGLISH)?)
}

/// The shipped model of melody tracking and separation.
#[cfg(feature = "separate")]
pub fn voice_model() -> Result<cantus_separate::VoiceModel, Error> {
    Ok(cantus_separate::VoiceModel::shipped()?)
}

#[cfg(feature = "align")]
impl crate::Aligner {
    /// An aligner with the default model.
    pub fn new(language: crate::Language) -> Result<Self, Error> {
        Self::with_model(crate::acoustic::AcousticModel::neural()?, language)
    }

    /// An aligner with any model or listener, and the shipped lexicon.
    pub fn with_model(model: impl Into<Listener>, language: crate::Language) -> Result<Self, Error> {
        Ok(Self::from_parts(model, crate::pronouncer(language)?))
    }
}

#[cfg(feature = "separate")]
impl crate::Separator {
    /// A separator with the shipped model.
    pub fn new(method: crate::Method) -> Result<Self, Error> {
        static LOADED: OnceLock<std::sync::Arc<cantus_separate::VoiceModel>> = OnceLock::new();
        Ok(Self::from_parts(
            once(&LOADED, || cantus_separate::VoiceModel::shipped().map(std::sync::Arc::new))?,
            method,
        ))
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
        let models = crate::Language::ALL
            .into_iter()
            .map(|language| Ok((language.code().into(), phone_model(language)?)));
        Ok(Self::from_phone_models(models.collect::<Result<Vec<_>, Error>>()?))
    }
}

#[cfg(feature = "language")]
impl crate::language::LanguageIdentifier {
    /// With the shipped models and languages.
    pub fn new() -> Result<Self, Error> {
        Self::from_parts(
            Listener::new(crate::acoustic::AcousticModel::multilingual()?)?,
            crate::language::Languages::new()?,
        )
    }
}

#[cfg(feature = "transcribe")]
impl crate::Transcriber {
    /// Recognises English words with the shipped models.
    pub fn new() -> Result<Self, Error> {
        Self::of_words(
            Listener::for_recognition(crate::acoustic::AcousticModel::recogniser()?)?,
            word_model()?,
            &crate::pronouncer(crate::Language::English)?,
        )
    }
}

#[cfg(feature = "search")]
impl crate::search::Searcher {
    /// With the shipped models.
    pub fn new() -> Result<Self, Error> {
        Self::from_parts(
            Listener::for_recognition(crate::acoustic::AcousticModel::recogniser()?)?,
            phone_model(crate::Language::English)?,
        )
    }
}
