use cantus_hmm::Shape;
use serde::{Deserialize, Serialize};

use super::held_back::{CAUTIOUS_PASSES, Outcome, judge};
use super::pass::{self, Grouping, Pass, RELEVANCE};
use super::sung::{Sung, SungLine};
use crate::acoustic::AcousticModel;
use crate::progress::Progress;
use crate::{Error, ProgressCallback, RecognitionError};

/// The share of a guarded adaptation's work that its trials take.
const TRIALS_SHARE: f32 = 0.6;

/// How a model is adapted. The default is guarded, and makes global CMLLR, CMLLR by 8 classes, and MAP.
///
/// ```
/// # #[cfg(feature = "models")] {
/// use cantus::adapt::{AdaptationParams, Outcome, Sung};
/// use cantus::{Audio, acoustic::AcousticModel, lyrics::Phone};
///
/// // A stand-in for a singer. For a song and its lyrics, use `Sung::with_lyrics`.
/// let hum = (0..32_000).map(|sample| (sample % 80) as f32 / 400.0).collect();
/// let sung = Sung::with_phones(&Audio::new(hum, 1, 16_000)?, &Phone::sequence("M AA"))?;
///
/// let adapted = AdaptationParams::default().adapt(&AcousticModel::gmm()?, &[&sung], None)?;
/// assert_eq!(adapted.outcome, Outcome::OneRecording);
/// assert!(adapted.model.mixtures().is_some());
/// # }
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AdaptationParams {
    /// The passes, in order. The frames are aligned anew before each.
    pub passes: Vec<Pass>,
    /// Whether the model is kept from getting worse on other singing. The passes are then made only if they clearly
    /// help on held-back recordings, and each state keeps its old density as a fallback, which doubles the time of
    /// scoring. [`Adapted::outcome`] says what was done.
    pub guarded: bool,
}

impl Default for AdaptationParams {
    fn default() -> Self {
        let passes = vec![
            Pass::Cmllr(Grouping::Global, Shape::Full),
            Pass::Cmllr(Grouping::Eight, Shape::Full),
            Pass::Map(RELEVANCE),
        ];
        Self { passes, guarded: true }
    }
}

/// An adapted model, and how far it was adapted.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Adapted {
    /// It works wherever the original does.
    pub model: AcousticModel,
    /// Always [`Outcome::Full`] unless the adaptation was guarded.
    pub outcome: Outcome,
}

impl AdaptationParams {
    /// Exactly these passes, unguarded. On few recordings they can make the model much worse for any other.
    pub fn new(passes: Vec<Pass>) -> Self {
        Self { passes, guarded: false }
    }

    /// The paper's two passes, unguarded: constrained MLLR by 8 phonetic classes, and then by a regression tree.
    pub fn paper() -> Self {
        Self::new(vec![Pass::Cmllr(Grouping::Eight, Shape::Full), Pass::Cmllr(Grouping::Tree, Shape::Full)])
    }

    /// The adapted model alone.
    ///
    /// # Errors
    ///
    /// As [`Self::adapt`].
    pub fn fit(&self, model: &AcousticModel, singing: &[&Sung]) -> Result<AcousticModel, Error> {
        Ok(self.adapt(model, singing, None)?.model)
    }

    /// Adapts `model` to some recordings. A callback follows the work and can cancel it.
    ///
    /// # Errors
    ///
    /// [`RecognitionError::NotMixtures`] if the model is a network, [`RecognitionError::NoSinging`] if no recording has
    /// a line, [`Error::Search`] if the frames determine no transform, and [`Error::Cancelled`].
    pub fn adapt(
        &self,
        model: &AcousticModel,
        singing: &[&Sung],
        callback: Option<ProgressCallback>,
    ) -> Result<Adapted, Error> {
        let original = model.mixtures().ok_or(RecognitionError::NotMixtures)?;
        let singing: Vec<&Sung> = singing.iter().copied().filter(|sung| sung.lines() > 0).collect();
        let lines: Vec<&SungLine> = singing.iter().flat_map(|sung| &sung.lines).collect();
        if lines.is_empty() {
            return Err(RecognitionError::NoSinging.into());
        }
        let progress = Progress::new(callback);
        let mut outcome = Outcome::Full;
        let models = if self.guarded {
            outcome = judge(&self.passes, original, &singing, progress.part(0.0..TRIALS_SHARE))?;
            let fallen_back = |passes: &[Pass]| -> Result<_, Error> {
                let adapted = pass::apply(passes, original, &lines, progress.part(TRIALS_SHARE..1.0))?;
                Ok(adapted.with_fallback(original)?)
            };
            match outcome {
                Outcome::Full => fallen_back(&self.passes)?,
                Outcome::OneRecording | Outcome::Cautious => fallen_back(&CAUTIOUS_PASSES)?,
                Outcome::Unchanged => original.clone(),
            }
        } else {
            pass::apply(&self.passes, original, &lines, progress)?
        };
        progress.report(1.0)?;
        Ok(Adapted { model: AcousticModel::from_mixtures(models)?, outcome })
    }
}
