//! The singers that were learned.

use cantus_classify::stack_rows;
use cantus_lyrics::fold;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::model::Model;
use super::open_set::OpenSet;
use super::timbre::{Preparation, Source, Timbre};
use crate::training::{Labels, require_voice};
use crate::{Candidate, Error, Ranking, Stored, TrainingError};

/// The singers that [`SingersParams`](super::SingersParams) learned. See the [module](super) for an example.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Singers {
    pub(super) source: Source,
    pub(super) names: Vec<String>,
    pub(super) model: Model,
    pub(super) open_set: OpenSet,
}

#[derive(Deserialize)]
struct Version1 {
    preparation: Preparation,
    names: Vec<String>,
    model: Model,
}

impl Stored for Singers {
    const KIND: [u8; 2] = *b"SG";
    const NAME: &str = "singer model";
    const VERSION: u32 = 2;

    fn from_older(_version: u32, content: &[u8]) -> Option<Self> {
        let Version1 { preparation, names, model } = cantus_store::decode(content)?;
        let open_set = match model {
            Model::Adapted { .. } => OpenSet::Score,
            Model::Chain(_) => OpenSet::Closed,
        };
        Some(Self { source: Source::Extractor(preparation), names, model, open_set })
    }
}

impl Singers {
    /// What must be done to a song for this model. One of your own features takes no song, and gives the default.
    pub fn preparation(&self) -> Preparation {
        match self.source {
            Source::Extractor(preparation) => preparation,
            Source::OwnFeatures => Preparation::default(),
        }
    }

    /// The singers' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Learns new singers. The scores of the others stay as they are.
    ///
    /// # Errors
    ///
    /// [`TrainingError::CannotAdd`] if the model has a classifier, [`TrainingError::KnownSinger`], and as
    /// [`SingersParams::fit`](super::SingersParams::fit). The model is then unchanged.
    pub fn add(&mut self, examples: &[(&Timbre, &str)]) -> Result<(), Error> {
        let labels = Labels::of(examples)?;
        for name in &labels.names {
            if self.names.iter().any(|known| fold(known) == fold(name)) {
                return Err(TrainingError::KnownSinger { name: name.clone() }.into());
            }
        }
        let mut grown = self.clone();
        for frames in frames_of_singers(examples, &labels, self.source)? {
            grown.model.add(frames.view())?;
            grown.open_set.add(frames.view())?;
        }
        grown.names.extend(labels.names);
        *self = grown;
        Ok(())
    }

    /// Ranks the singers. [`Ranking::label`] is `unknown` if the voice lies far from the best singer's.
    ///
    /// With the default model a score is the mean log likelihood of a frame under the singer's mixture, plus the
    /// entropy of the universal background model (UBM). So it is about 0 for frames like those in training.
    ///
    /// # Errors
    ///
    /// [`TrainingError::OtherPreparation`], [`TrainingError::NeedsFeatures`] or [`TrainingError::NeedsAudio`] if the
    /// timbre was not made as those in training were, and [`Error::Classifier`] if its frames are unusable.
    pub fn identify(&self, timbre: &Timbre) -> Result<Ranking, Error> {
        timbre.require_source(self.source)?;
        if timbre.frames().nrows() == 0 {
            return Ok(Ranking::default());
        }
        let scores = self.model.scores(timbre.frames())?;
        let mut candidates = Vec::new();
        for (singer, (name, score)) in self.names.iter().zip(scores).enumerate() {
            let plausibility = self.open_set.judge(singer, self.names().len(), score.into(), timbre)?;
            candidates.push(Candidate::new(name, score.into(), plausibility));
        }
        Ranking::new(candidates)
    }
}

/// All frames of each singer, once the examples are checked.
pub(super) fn frames_of_singers(
    examples: &[(&Timbre, &str)],
    labels: &Labels,
    source: Source,
) -> Result<Vec<Array2<f32>>, Error> {
    for (timbre, _) in examples {
        timbre.require_source(source)?;
    }
    let mut frames = Vec::new();
    for (name, members) in labels.names.iter().zip(&labels.members) {
        let timbres = members.iter().map(|&example| examples[example].0);
        require_voice(name, timbres.clone().map(Timbre::seconds).sum())?;
        frames.push(stack_rows(timbres.map(Timbre::frames))?);
    }
    Ok(frames)
}
