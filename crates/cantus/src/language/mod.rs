//! Names the language that is sung or spoken.

mod cepstra;
mod phonotactic;
mod trigrams;

use std::sync::Arc;

use cantus_classify::{Chain, ChainParams, Method, Predict, Step};
use cantus_lm::Model;
use serde::{Deserialize, Serialize};

pub use self::cepstra::Cleaning;
use self::phonotactic::Scorer;
use crate::pass::Stage;
use crate::ranking::{numbered, require_two, require_voice};
use crate::rows::fit_recordings;
use crate::{Error, Heard, Input, Listener, Ranking, Recording, Stored, parallel};

/// The frames of each language that a classifier of cepstra is fitted to.
const CLASSIFIER_FRAMES: usize = 10_000;
const MAX_LANGUAGES: usize = 500;
/// About how many phones are sung in a second.
const PHONE_RATE: f64 = 6.0;

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Kind {
    Phonotactic(Vec<Arc<Model>>),
    Cepstral(Cleaning, Box<Chain<f32>>),
}

/// The languages that were learned.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Languages {
    labels: Vec<String>,
    kind: Kind,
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

    fn phone_models(&self) -> &[Arc<Model>] {
        if let Kind::Phonotactic(models) = &self.kind { models } else { &[] }
    }

    /// Their labels.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }
}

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
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub enum LanguagesParams {
    /// An n-gram model of each language's phones, blended with that of the nearest language known so far.
    #[default]
    Phonotactic,
    /// A classifier of the paper's cepstra.
    Cepstral(Cleaning, Method),
}

impl LanguagesParams {
    /// The paper's classifier: a mixture of each language's cepstra.
    pub const PAPER_METHOD: Method = Method::Mixtures(cantus_classify::MixturesParams::new(32));

    /// The paper's baseline.
    pub fn paper() -> Self {
        Self::Cepstral(Cleaning::default(), Self::PAPER_METHOD)
    }
}

/// A listener and some languages. One identifier serves any number of songs and threads.
#[derive(Debug, Clone)]
pub struct LanguageIdentifier {
    listener: Listener,
    languages: Languages,
    scorers: Arc<[Scorer]>,
}

impl LanguageIdentifier {
    /// From models of your own. The listener's detector, if it has one, says whether anybody sings.
    pub fn from_parts(listener: impl Into<Listener>, languages: Languages) -> Result<Self, Error> {
        if languages.phone_models().len() > MAX_LANGUAGES {
            return Err(Error::Model(format!(
                "there are more than {MAX_LANGUAGES} languages; check the labels"
            )));
        }
        let scorers = languages.phone_models().iter().map(Scorer::new).collect::<Result<_, _>>()?;
        Ok(Self { listener: listener.into(), languages, scorers })
    }

    /// The same listener with other languages.
    pub fn with_languages(&self, languages: Languages) -> Result<Self, Error> {
        Self::from_parts(self.listener.clone(), languages)
    }

    /// Ranks the languages. The scores add up to 1.
    pub fn identify<'a>(&self, input: impl Into<Input<'a>>) -> Result<Ranking, Error> {
        input.into().run(self.stage()?)
    }

    pub(crate) fn stage(&self) -> Result<Stage<'_, Ranking>, Error> {
        Ok(match &self.languages.kind {
            Kind::Phonotactic(_) => self
                .listener
                .stage(phonotactic::ENOUGH)?
                .then(2.5, |heard, _progress| self.identify_heard(&heard)),
            Kind::Cepstral(cleaning, chain) => {
                cleaning.stage(self.listener.vad_network()).map(|frames| self.identify_cepstra(chain, frames))
            }
        })
    }

    fn identify_cepstra(&self, chain: &Chain<f32>, frames: ndarray::Array2<f32>) -> Result<Ranking, Error> {
        if frames.is_empty() {
            return Ok(Ranking::default());
        }
        let totals = chain
            .joint_scores(frames.view())?
            .into_iter()
            .map(|mean| f64::from(mean) * frames.nrows() as f64 / 10.0);
        self.ranking(totals.collect(), frames.nrows() as f64 * cepstra::FRAME_SECONDS)
    }

    /// The same from scores, for phonotactic models.
    pub fn identify_heard(&self, heard: &Heard) -> Result<Ranking, Error> {
        if self.scorers.is_empty() {
            return Err(Error::Model(
                "the languages were learned from cepstra; hand over the audio itself".into(),
            ));
        }
        let (totals, seconds) = phonotactic::scores(heard, &self.scorers)?;
        if seconds > 0.0 { self.ranking(totals, seconds) } else { Ok(Ranking::default()) }
    }

    /// Errors repeat within a recording, so its evidence grows only with the root of its length.
    fn ranking(&self, mut totals: Vec<f64>, seconds: f64) -> Result<Ranking, Error> {
        totals.iter_mut().for_each(|total| *total /= seconds.max(1.0).sqrt());
        cantus_math::softmax(&mut totals);
        Ranking::new(self.languages.labels.iter().zip(totals))
    }

    /// Learns at least two languages from labelled examples.
    pub fn train(&self, params: &LanguagesParams, examples: &[(Example, &str)]) -> Result<Languages, Error> {
        let (labels, classes) = numbered(examples.iter().map(|example| example.1))?;
        require_two(&labels)?;
        if labels.len() > MAX_LANGUAGES {
            return Err(Error::Training(format!(
                "there are more than {MAX_LANGUAGES} languages; check the labels"
            )));
        }
        let items = || examples.iter().map(|(example, _)| Ok(example));
        let members = |class: usize| {
            classes.iter().enumerate().filter(move |(_, own)| **own == class).map(|(index, _)| index)
        };
        let LanguagesParams::Cepstral(cleaning, method) = params else {
            let heard = parallel::map_stream(items(), |example| self.phones_and_fits(example))?;
            let model = |(class, label): (usize, &String)| {
                let phones: String = members(class).map(|index| &*heard[index].0).collect();
                require_voice(label, phones.split_whitespace().count() as f64 / PHONE_RATE)?;
                let mut fits = vec![0.0; self.scorers.len()];
                members(class).for_each(|index| cantus_math::add_scaled(&mut fits, 1.0, &heard[index].1));
                let named = self.languages.labels.iter().position(|known| known.eq_ignore_ascii_case(label));
                let nearest = named
                    .or(cantus_math::argmax(&fits))
                    .and_then(|place| self.languages.phone_models().get(place));
                Ok(phonotactic::model(&phones, nearest.map(|model| &**model))?.into())
            };
            let models = labels.iter().enumerate().map(model).collect::<Result<_, Error>>()?;
            return Ok(Languages { labels, kind: Kind::Phonotactic(models) });
        };
        let frames = parallel::map_stream(items(), |example| match example {
            Example::Recording(recording) => recording.read(|input| input.run(cleaning.stage(None))),
            Example::Phones(_) => {
                Err(Error::Training("cepstra cannot be learned from text; list only recordings".into()))
            }
        })?;
        // Segmentation keeps about one frame in four.
        let seconds_per_frame = cepstra::FRAME_SECONDS * if cleaning.segmentation { 4.0 } else { 1.0 };
        for (class, label) in labels.iter().enumerate() {
            require_voice(
                label,
                members(class).map(|index| frames[index].nrows()).sum::<usize>() as f64 * seconds_per_frame,
            )?;
        }
        let chain = ChainParams { steps: vec![Step::Standardise], method: method.clone() };
        Ok(Languages {
            labels,
            kind: Kind::Cepstral(
                *cleaning,
                fit_recordings(&chain, &frames, &classes, CLASSIFIER_FRAMES)?.into(),
            ),
        })
    }

    /// An example's phones, and their natural-log score under each known language.
    fn phones_and_fits(&self, example: &Example) -> Result<(String, Vec<f64>), Error> {
        match example {
            Example::Recording(recording) => recording.read(|input| {
                let heard = self.listener.listen(input)?;
                Ok((phonotactic::phones(&heard)?, phonotactic::scores(&heard, &self.scorers)?.0))
            }),
            Example::Phones(phones) => {
                let fit = |model: &Arc<Model>| {
                    phones.lines().map(|line| model.sentence(line)).sum::<f64>() * std::f64::consts::LN_10
                };
                Ok((format!("{phones}\n"), self.languages.phone_models().iter().map(fit).collect()))
            }
        }
    }
}
