//! Learns singers.

use cantus_classify::{Centroids, MixturesParams};
use serde::{Deserialize, Serialize};

use super::model::Model;
use super::open_set::OpenSet;
use super::singers::{Singers, frames_of_singers};
use super::timbre::{Preparation, Source, Timbre};
use crate::training::Labels;
use crate::{Error, Method};

/// More frames than this for each singer are thinned for a classifier, which bounds the time of kNN and SVM.
const CLASSIFIER_FRAMES: usize = 2000;

/// The settings of singer identification. See the [module](super) for an example.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "UBM")]
pub struct SingersParams {
    /// What is done to each song. It does not apply to your own features.
    pub preparation: Preparation,
    /// A classifier of frames. `None` adapts each singer's mixture from a universal background model (UBM), which is
    /// the most accurate and lets singers be added.
    pub classifier: Option<cantus_classify::Method>,
}

impl SingersParams {
    /// The thesis's system: sinusoidal separation, the cepstra of all frames, and a mixture for each singer.
    pub fn paper() -> Self {
        Self {
            preparation: Preparation { separation: Some(Method::Sinusoidal), selection: false },
            classifier: Some(cantus_classify::Method::Mixtures(MixturesParams::new(10))),
        }
    }

    /// Learns singers from the timbres of recordings, each with its singer's name.
    ///
    /// # Errors
    ///
    /// [`Error::Training`] unless there are two singers with 2 s of voice each, none is called `none` or `unknown`,
    /// and either all timbres have this preparation or all are your own features. [`Error::Classifier`] if those
    /// differ in width or are not finite.
    pub fn fit(&self, examples: &[(&Timbre, &str)]) -> Result<Singers, Error> {
        let labels = Labels::of(examples)?;
        labels.require_two()?;
        let source = match examples[0].0.source() {
            Source::OwnFeatures => Source::OwnFeatures,
            Source::Extractor(_) => Source::Extractor(self.preparation),
        };
        let frames = frames_of_singers(examples, &labels, source)?;
        let frames: Vec<_> = frames.iter().map(|frames| frames.view()).collect();
        let open_set = OpenSet::Distance(Centroids::fit(&frames)?);
        let model = match &self.classifier {
            Some(method) => {
                let recordings = examples.iter().map(|(timbre, _)| timbre.frames());
                Model::Chain(Box::new(labels.fit_chain(method, recordings, CLASSIFIER_FRAMES)?))
            }
            None => Model::adapted(&frames)?,
        };
        Ok(Singers { source, names: labels.names, model, open_set })
    }
}
