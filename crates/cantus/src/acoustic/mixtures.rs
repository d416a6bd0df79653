//! The GMM-HMM acoustic model.

use cantus_features::song::{Cepstra, MidSide};
use cantus_hmm::{PhoneModels, PhoneScorer};
use cantus_lyrics::Phone;
use ndarray::Array2;

use super::classes::{Classes, ScoreKind};
use super::scorer::FrameScorer;
use crate::{AcousticError, Error};

/// A Gaussian mixture for each state of each phone, on MFCCs.
#[derive(Debug)]
pub(super) struct MixtureScorer {
    pub models: PhoneModels,
    scorer: PhoneScorer,
    classes: Classes,
}

impl MixtureScorer {
    pub fn new(models: PhoneModels) -> Result<Self, Error> {
        let scorer = models.scorer()?;
        if models.phones() != Phone::COUNT || models.mixtures()[0].dimensions() != Cepstra::WIDTH {
            return Err(AcousticError::ForeignMixtures.into());
        }
        let rests = vec![models.silence(), models.instrumental()];
        let classes =
            Classes::from_phone_units(ScoreKind::Likelihoods, models.units(), models.short_pause(), rests)?;
        Ok(Self { models, scorer, classes })
    }
}

impl FrameScorer for MixtureScorer {
    fn hop(&self) -> usize {
        Cepstra::HOP
    }

    fn context(&self) -> usize {
        Cepstra::CONTEXT
    }

    fn classes(&self) -> &Classes {
        &self.classes
    }

    fn score(&self, sound: &MidSide) -> Result<Array2<f32>, Error> {
        let cepstra = Cepstra::new()?.compute(&sound.mid)?;
        Ok(self.scorer.log_likelihoods(cepstra.view())?)
    }
}
