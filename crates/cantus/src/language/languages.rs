//! The stored model of some languages.

use std::sync::Arc;

use cantus_classify::Chain;
use cantus_lm::Model;
use serde::{Deserialize, Serialize};

use super::cepstra::Cleaning;
use crate::{Stored, TrainingError};

/// Each language takes a table of 300 kB and a search of its own.
const MAX_LANGUAGES: usize = 500;

/// The order of the variants is the stored format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Kind {
    Phonotactic(Vec<Arc<Model>>),
    Cepstral(Cleaning, Box<Chain<f32>>),
}

/// The languages that an identifier tells apart.
///
/// ```
/// use cantus::language::Languages;
/// use cantus::lm::ModelParams;
///
/// let model = |phones| ModelParams::new(2).fit(phones);
/// let languages = Languages::from_phone_models([
///     ("la-la".to_owned(), model("L AA L AA L AA")?),
///     ("doo-wop".to_owned(), model("D UW W AA P")?),
/// ]);
/// assert_eq!(languages.labels(), ["la-la", "doo-wop"]);
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Languages {
    pub(super) labels: Vec<String>,
    pub(super) kind: Kind,
}

impl Stored for Languages {
    const KIND: [u8; 2] = *b"LG";
    const NAME: &str = "language identifier";
    const VERSION: u32 = 1;
}

impl Languages {
    /// From a label and an n-gram model of ARPAbet phones for each language.
    pub fn from_phone_models(models: impl IntoIterator<Item = (String, Model)>) -> Self {
        let (labels, models) = models.into_iter().map(|(label, model)| (label, Arc::new(model))).unzip();
        Self { labels, kind: Kind::Phonotactic(models) }
    }

    /// Their labels.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// None if they were learned from cepstra.
    pub(super) fn phone_models(&self) -> &[Arc<Model>] {
        match &self.kind {
            Kind::Phonotactic(models) => models,
            Kind::Cepstral(..) => &[],
        }
    }
}

pub(super) fn check_language_count(count: usize) -> Result<(), TrainingError> {
    if count <= MAX_LANGUAGES {
        Ok(())
    } else {
        Err(TrainingError::TooManyLanguages { limit: MAX_LANGUAGES })
    }
}
