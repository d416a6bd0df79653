//! Learns languages from recordings and text.

use std::f64::consts::LN_10;

use cantus_audio::Damage;
use cantus_classify::{Method, MixturesParams};
use cantus_lm::{Model, ModelParams};
use cantus_math::parallel;
use serde::{Deserialize, Serialize};

use super::cepstra::Cleaning;
use super::identifier::LanguageIdentifier;
use super::languages::{Kind, Languages, check_language_count};
use super::phonotactic::{check_scores, free_phones};
use crate::progress::Progress;
use crate::training::{Labels, analyse, require_voice};
use crate::{Error, Recording, TrainingError};

/// More frames than this for each language are thinned for a classifier, which bounds the time of kNN and SVM.
const CLASSIFIER_FRAMES: usize = 10_000;
/// About how many phones are sung in a second.
const PHONES_PER_SECOND: f64 = 6.0;
/// The order of a learned language's n-grams.
const ORDER: usize = 3;
/// The nearest known language counts as this many phones of a new language's own material.
const PRIOR_PHONES: f64 = 6000.0;

/// Something to learn a language from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Example<'a> {
    /// Singing or speech.
    Recording(Recording<'a>),
    /// Lines of ARPAbet phones, as [`Lyrics::to_phones`](crate::Lyrics::to_phones) makes them from text.
    Phones(String),
}

/// A way to learn languages.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LanguagesParams {
    /// An n-gram model of each language's phones, interpolated with that of the nearest language known so far.
    #[default]
    Phonotactic,
    /// A classifier of the paper's cepstra.
    Cepstral(Cleaning, Method),
}

impl LanguagesParams {
    /// The paper's classifier: a mixture of each language's cepstra.
    pub const PAPER_METHOD: Method = Method::Mixtures(MixturesParams::new(32));

    /// The paper's baseline.
    pub fn paper() -> Self {
        Self::Cepstral(Cleaning::default(), Self::PAPER_METHOD)
    }
}

/// An example as phones.
struct Transcribed {
    /// A line for each passage.
    phones: String,
    /// Its natural-log likelihood in each known language.
    log_likelihoods: Vec<f64>,
}

impl LanguageIdentifier {
    /// Learns languages from labelled examples, on all threads.
    ///
    /// ```
    /// use cantus::language::{Example, LanguageIdentifier, LanguagesParams};
    ///
    /// let examples = [
    ///     (Example::Phones("T R AA L AA L AA\n".repeat(9)), "la-la"),
    ///     (Example::Phones("SH UW B IY D UW\n".repeat(9)), "doo-wop"),
    /// ];
    /// let shipped = LanguageIdentifier::new()?;
    /// let languages = shipped.train(&LanguagesParams::default(), &examples)?;
    /// assert_eq!(languages.labels(), ["la-la", "doo-wop"]);
    /// let identifier = shipped.with_languages(languages)?;
    /// # Ok::<(), cantus::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Training`] unless there are 2 to 500 languages with 2 s of voice each, none is called `none` or
    /// `unknown`, and cepstra are learned only from recordings. Errors of decoding name their file.
    pub fn train(&self, params: &LanguagesParams, examples: &[(Example, &str)]) -> Result<Languages, Error> {
        self.train_noting_damage(params, examples, |_, _| {})
    }

    /// The same, and tells `on_damage` of each recording of which parts were lost.
    ///
    /// # Errors
    ///
    /// As [`Self::train`].
    pub fn train_noting_damage(
        &self,
        params: &LanguagesParams,
        examples: &[(Example, &str)],
        on_damage: impl Fn(&Recording, &[Damage]) + Sync,
    ) -> Result<Languages, Error> {
        let labels = Labels::of(examples)?;
        labels.require_two()?;
        check_language_count(labels.names.len())?;
        let kind = match params {
            LanguagesParams::Phonotactic => self.learn_phonotactics(examples, &labels, &on_damage)?,
            LanguagesParams::Cepstral(cleaning, method) => {
                learn_cepstra(*cleaning, method, examples, &labels, &on_damage)?
            }
        };
        Ok(Languages { labels: labels.names, kind })
    }

    fn learn_phonotactics(
        &self,
        examples: &[(Example, &str)],
        labels: &Labels,
        on_damage: &(impl Fn(&Recording, &[Damage]) + Sync),
    ) -> Result<Kind, Error> {
        let transcribed = parallel::map_stream(examples.iter().map(Ok), |(example, _)| {
            self.transcribe(example, on_damage)
        })?;
        let mut models = Vec::new();
        for (label, members) in labels.names.iter().zip(&labels.members) {
            let own: Vec<&Transcribed> = members.iter().map(|&example| &transcribed[example]).collect();
            models.push(self.phone_model(label, &own)?.into());
        }
        Ok(Kind::Phonotactic(models))
    }

    fn transcribe(
        &self,
        example: &Example,
        on_damage: &impl Fn(&Recording, &[Damage]),
    ) -> Result<Transcribed, Error> {
        match example {
            Example::Recording(recording) => {
                check_scores(self.listener.classes(), self.listener.classes())?;
                let heard = analyse(recording, self.listener.stage(f64::INFINITY)?, on_damage)?;
                let evidence = self.phonotactics.evidence(&heard, Progress::new(None))?;
                Ok(Transcribed { phones: free_phones(&heard)?, log_likelihoods: evidence.log_likelihoods })
            }
            Example::Phones(phones) => {
                let mut log_likelihoods = Vec::new();
                for model in self.languages.phone_models() {
                    log_likelihoods
                        .push(phones.lines().map(|line| model.sentence(line)).sum::<f64>() * LN_10);
                }
                Ok(Transcribed { phones: format!("{phones}\n"), log_likelihoods })
            }
        }
    }

    /// A model of a language's own phones. The fewer there are, the more it leans on the nearest known language.
    fn phone_model(&self, label: &str, examples: &[&Transcribed]) -> Result<Model, Error> {
        let phones: String = examples.iter().map(|example| example.phones.as_str()).collect();
        let count = phones.split_whitespace().count() as f64;
        require_voice(label, count / PHONES_PER_SECOND)?;
        let own = ModelParams::new(ORDER).fit(&phones)?;
        match self.nearest_model(label, examples) {
            Some(nearest) => Ok(Model::interpolate(&[(&own, count), (nearest, PRIOR_PHONES)])?),
            None => Ok(own),
        }
    }

    /// The model of the known language with that label, or else of the one that fits the examples best.
    fn nearest_model(&self, label: &str, examples: &[&Transcribed]) -> Option<&Model> {
        let known = self.languages.phone_models();
        let mut totals = vec![0.0; known.len()];
        for example in examples {
            cantus_math::add_scaled(&mut totals, 1.0, &example.log_likelihoods);
        }
        let namesake = self.languages.labels.iter().position(|known| known.eq_ignore_ascii_case(label));
        let nearest = namesake.or(cantus_math::argmax(&totals))?;
        known.get(nearest).map(AsRef::as_ref)
    }
}

fn learn_cepstra(
    cleaning: Cleaning,
    method: &Method,
    examples: &[(Example, &str)],
    labels: &Labels,
    on_damage: &(impl Fn(&Recording, &[Damage]) + Sync),
) -> Result<Kind, Error> {
    let frames = parallel::map_stream(examples.iter().map(Ok), |(example, _)| match example {
        Example::Recording(recording) => analyse(recording, cleaning.stage(None), on_damage),
        Example::Phones(_) => Err(TrainingError::CepstraOfText.into()),
    })?;
    for (label, members) in labels.names.iter().zip(&labels.members) {
        let count: usize = members.iter().map(|&example| frames[example].nrows()).sum();
        require_voice(label, count as f64 * cleaning.seconds_per_kept_frame())?;
    }
    let chain = labels.fit_chain(method, frames.iter().map(|frames| frames.view()), CLASSIFIER_FRAMES)?;
    Ok(Kind::Cepstral(cleaning, Box::new(chain)))
}
