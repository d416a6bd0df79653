//! The models that are compiled in, and the pipelines that use them.
//!
//! A constructor here fails only if the compiled-in bytes are damaged, with [`Error::Store`].

use std::sync::OnceLock;

use crate::acoustic::AcousticModel;
use crate::{Detector, Error, Listener, Stored};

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

impl AcousticModel {
    /// The aligner's network, which knows four languages.
    #[cfg(any(feature = "align", feature = "transcribe"))]
    pub fn neural() -> Result<Self, Error> {
        static LOADED: OnceLock<AcousticModel> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models::align::NEURAL))
    }

    /// The transcriber's network, for English.
    #[cfg(feature = "transcribe")]
    pub fn recogniser() -> Result<Self, Error> {
        static LOADED: OnceLock<AcousticModel> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models::transcribe::RECOGNISER))
    }

    /// The language identifier's network, which recognises the phones of four languages.
    #[cfg(any(feature = "language", feature = "transcribe"))]
    pub fn multilingual() -> Result<Self, Error> {
        static LOADED: OnceLock<AcousticModel> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models::language::NETWORK))
    }

    /// The shipped Gaussian mixtures.
    #[cfg(any(feature = "align", feature = "transcribe"))]
    pub fn gmm() -> Result<Self, Error> {
        static LOADED: OnceLock<AcousticModel> = OnceLock::new();
        once(&LOADED, || Self::from_bytes(cantus_models::align::GMM))
    }

    /// `neural`, `recogniser`, `multilingual`, `gmm`, or the path of a model file.
    ///
    /// # Errors
    ///
    /// [`Error::File`] if it names no model of the features that are on, and no file of an acoustic model.
    pub fn named(name: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        let path = name.as_ref();
        let shipped: &[(&str, Loader)] = &[
            #[cfg(any(feature = "align", feature = "transcribe"))]
            ("neural", Self::neural),
            #[cfg(feature = "transcribe")]
            ("recogniser", Self::recogniser),
            #[cfg(any(feature = "language", feature = "transcribe"))]
            ("multilingual", Self::multilingual),
            #[cfg(any(feature = "align", feature = "transcribe"))]
            ("gmm", Self::gmm),
        ];
        match shipped.iter().find(|(name, _)| path.as_os_str() == *name) {
            Some((_, load)) => load(),
            None => Ok(Self::load(path)?),
        }
    }
}

type Loader = fn() -> Result<AcousticModel, Error>;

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

/// The shipped n-gram model of a language's phones.
#[cfg(any(feature = "language", feature = "transcribe"))]
pub fn phone_model(language: crate::Language) -> Result<cantus_lm::Model, Error> {
    let file = cantus_models::language::PHONES.iter().find(|(code, _)| *code == language.code());
    let (_, bytes) = file.ok_or_else(|| cantus_lyrics::Error::Language(language.code().into()))?;
    Ok(cantus_lm::Model::from_bytes(bytes)?)
}

/// The shipped trigram model of English lyrics.
#[cfg(feature = "transcribe")]
pub fn word_model() -> Result<cantus_lm::Model, Error> {
    Ok(cantus_lm::Model::from_bytes(cantus_models::words::ENGLISH)?)
}

#[cfg(feature = "align")]
impl crate::Aligner {
    /// An aligner with the default model.
    pub fn new(language: crate::Language) -> Result<Self, Error> {
        Self::with_model(AcousticModel::neural()?, language)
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
            &crate::pronouncer(crate::Language::English)?,
        )
    }
}

#[cfg(feature = "search")]
impl crate::search::Searcher {
    /// With the shipped models.
    pub fn new() -> Result<Self, Error> {
        Self::from_parts(
            Listener::for_recognition(AcousticModel::recogniser()?)?,
            phone_model(crate::Language::English)?,
        )
    }
}
