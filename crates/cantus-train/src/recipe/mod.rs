//! Which data goes into the shipped models, and how often.

mod bands;
mod instruments;
mod speech;
mod stages;

use std::path::PathBuf;

use cantus::Stored;
use cantus_lyrics::{Language, Lexicon, Pronouncer};

pub use self::instruments::FalseAlarms;
pub use self::stages::Stage;
use crate::{Error, Report, lexicon};

/// Each language's pronouncing dictionary, in the work folder.
const DICTIONARIES: [(Language, &str); 4] = [
    (Language::English, "cmudict.dict"),
    (Language::Spanish, "es.dict"),
    (Language::French, "fr.dict"),
    (Language::German, "de.tsv"),
];

/// The folders of a training run.
///
/// ```no_run
/// use cantus_train::{Recipe, Stage, gmm};
///
/// let recipe = Recipe::new("data", "work", "work/models");
/// let report = |line: &str| eprintln!("{line}");
/// let models = gmm::train_on_songs(&recipe.studio(Stage::Pop, &report)?, 6000, &report)?;
/// # Ok::<(), cantus_train::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Recipe {
    /// The data sets.
    pub data: PathBuf,
    /// What `fetch-debian` gathered. Intermediate results are kept here too.
    pub work: PathBuf,
    /// Where the models go, and where the lexicons are read from.
    pub models: PathBuf,
}

impl Recipe {
    /// A run in these folders.
    pub fn new(data: impl Into<PathBuf>, work: impl Into<PathBuf>, models: impl Into<PathBuf>) -> Self {
        Self { data: data.into(), work: work.into(), models: models.into() }
    }

    /// Where a language's model with the given extension goes.
    pub(crate) fn model_path(&self, language: Language, extension: &str) -> PathBuf {
        self.models.join(language.code()).with_extension(extension)
    }

    pub(crate) fn pronouncer(&self, language: Language) -> Result<Pronouncer, Error> {
        Ok(Pronouncer::new(Lexicon::load(self.model_path(language, "lexicon"))?))
    }

    /// Builds and saves the lexicon of every language.
    ///
    /// # Errors
    ///
    /// If a dictionary cannot be read, or a lexicon cannot be written.
    pub fn lexicons(&self, report: Report) -> Result<(), Error> {
        for (language, dictionary) in DICTIONARIES {
            let lexicon = lexicon::build(language, &self.work.join(dictionary), report)?;
            lexicon.save(self.model_path(language, "lexicon"))?;
        }
        Ok(())
    }
}
