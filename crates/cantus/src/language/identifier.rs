//! Ranks the languages of a recording.

use std::sync::Arc;

use cantus_classify::{Chain, Predict};
use ndarray::ArrayView2;

use super::cepstra;
use super::languages::{Kind, Languages, check_language_count};
use super::phonotactic::{ENOUGH_SECONDS, Phonotactics, check_scores};
use crate::pass::Stage;
use crate::progress::Progress;
use crate::{Candidate, Error, Heard, Input, Listener, Plausibility, Ranking, TrainingError};

/// The work of scoring four languages, as [`Needs::cost`](crate::pass::Needs::cost) counts it.
const SCORING_COST: f32 = 2.5;
/// The neighbouring frames of cepstra that count as one observation.
const FRAMES_PER_OBSERVATION: f64 = 10.0;

/// A listener and some languages. One identifier serves any number of songs and threads.
///
/// ```no_run
/// use cantus::language::LanguageIdentifier;
///
/// let ranking = LanguageIdentifier::new()?.identify(&cantus::audio::read("song.mp3")?)?;
/// // "en", "es", "fr" or "de"; "unknown" if none of them fits, and "none" if nobody sings.
/// println!("{}", ranking.label());
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Debug, Clone)]
#[doc(alias = "LID")]
pub struct LanguageIdentifier {
    pub(super) listener: Listener,
    pub(super) languages: Languages,
    pub(super) phonotactics: Arc<Phonotactics>,
}

impl LanguageIdentifier {
    /// From models of your own. The listener's detector, if it has one, says whether anybody sings.
    ///
    /// # Errors
    ///
    /// [`TrainingError::TooManyLanguages`] for more than 500, and [`Error::Recognition`] if a language's model holds
    /// no ARPAbet phones.
    pub fn from_parts(listener: impl Into<Listener>, languages: Languages) -> Result<Self, Error> {
        check_language_count(languages.phone_models().len())?;
        let phonotactics = Arc::new(Phonotactics::new(languages.phone_models())?);
        Ok(Self { listener: listener.into(), languages, phonotactics })
    }

    /// The same listener with other languages.
    ///
    /// # Errors
    ///
    /// As [`Self::from_parts`].
    pub fn with_languages(&self, languages: Languages) -> Result<Self, Error> {
        Self::from_parts(self.listener.clone(), languages)
    }

    /// Ranks the languages, with scores that add up to 1. [`Ranking::label`] is `unknown` if the phones fit none of
    /// them; languages that were learned from cepstra cannot tell that.
    ///
    /// # Errors
    ///
    /// [`Error::Audio`] if the audio cannot be decoded, [`Error::Cancelled`], and as [`Self::identify_heard`].
    pub fn identify<'a>(&self, input: impl Into<Input<'a>>) -> Result<Ranking, Error> {
        input.into().run(self.stage()?)
    }

    /// The same from what this identifier's network heard for another pipeline, so that a song is scored only once,
    /// or from your own model's posteriors of phones.
    ///
    /// # Errors
    ///
    /// [`TrainingError::UnsuitableScores`] for the scores of letters, of a CTC model, of Gaussian mixtures, or of a
    /// hybrid network that is not this identifier's own. [`TrainingError::NeedsCepstra`]
    /// if the languages were learned from cepstra.
    pub fn identify_heard(&self, heard: &Heard) -> Result<Ranking, Error> {
        match self.languages.kind {
            Kind::Phonotactic(_) => self.rank_phones(heard, Progress::new(None)),
            Kind::Cepstral(..) => Err(TrainingError::NeedsCepstra.into()),
        }
    }

    pub(crate) fn stage(&self) -> Result<Stage<'_, Ranking>, Error> {
        Ok(match &self.languages.kind {
            Kind::Phonotactic(_) => {
                let heard = self.listener.stage(ENOUGH_SECONDS)?;
                heard.then(SCORING_COST, |heard, progress| self.rank_phones(&heard, progress))
            }
            Kind::Cepstral(cleaning, chain) => {
                let frames = cleaning.stage(self.listener.vad_network());
                frames.map(|frames| self.rank_cepstra(chain, frames.view()))
            }
        })
    }

    fn rank_phones(&self, heard: &Heard, progress: Progress) -> Result<Ranking, Error> {
        check_scores(heard.classes(), self.listener.classes())?;
        let evidence = self.phonotactics.evidence(heard, progress)?;
        if evidence.seconds == 0.0 {
            return Ok(Ranking::default());
        }
        self.ranking(&evidence.log_likelihoods, evidence.seconds, |language| evidence.plausibility(language))
    }

    fn rank_cepstra(&self, chain: &Chain<f32>, frames: ArrayView2<f32>) -> Result<Ranking, Error> {
        if frames.is_empty() {
            return Ok(Ranking::default());
        }
        let observations = frames.nrows() as f64 / FRAMES_PER_OBSERVATION;
        let mean_scores = chain.joint_scores(frames)?;
        let totals: Vec<f64> = mean_scores.iter().map(|&mean| f64::from(mean) * observations).collect();
        self.ranking(&totals, frames.nrows() as f64 * cepstra::FRAME_SECONDS, |_| Plausibility::Likely)
    }

    fn ranking(
        &self,
        log_likelihoods: &[f64],
        seconds: f64,
        plausibility: impl Fn(usize) -> Plausibility,
    ) -> Result<Ranking, Error> {
        // Errors repeat within a recording, so its evidence grows only with the root of its length.
        let temperature = seconds.max(1.0).sqrt();
        let mut posteriors: Vec<f64> = log_likelihoods.iter().map(|total| total / temperature).collect();
        cantus_math::softmax(&mut posteriors);
        let mut candidates = Vec::new();
        for (language, (label, posterior)) in self.languages.labels.iter().zip(posteriors).enumerate() {
            candidates.push(Candidate::new(label, posterior, plausibility(language)));
        }
        Ranking::new(candidates)
    }
}
