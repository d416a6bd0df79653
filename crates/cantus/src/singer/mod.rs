//! Names the singer (Mesaros, 2012, chapter 3).

mod timbre;

use std::f32::consts::{E, TAU};

use cantus_classify::{Chain, ChainParams, Gmm, GmmParams, Predict, Step};
use cantus_lyrics::fold;
use cantus_separate::Spectrogram;
use ndarray::{Array2, Axis, s};
use serde::{Deserialize, Serialize};

pub use self::timbre::{Preparation, Timbre, TimbreExtractor};
use crate::ranking::{numbered, require_two, require_voice};
use crate::rows::{fit_recordings, stacked};
use crate::{Error, Method, Ranking, Recording, Stored, parallel};

const COMPONENTS: usize = 64;
const RELEVANCE: f64 = 8.0;
/// The frames of each singer that the background model is fitted to.
const BACKGROUND_FRAMES: usize = 3000;
/// Those that another classifier is fitted to.
const CLASSIFIER_FRAMES: usize = 2000;

/// A least score for [`Ranking::label_above`] with the default model, at which about as many known singers are
/// refused as strangers accepted.
pub const LEAST_KNOWN_SCORE: f64 = -1.1;

/// The settings of singer identification.
#[derive(Debug, Clone, PartialEq)]
pub struct SingersParams {
    /// What is done to each song.
    pub preparation: Preparation,
    /// A classifier of frames. `None` adapts each singer's mixture from a background model of all, which is the most
    /// accurate and lets singers be added.
    pub classifier: Option<cantus_classify::Method>,
}

impl Default for SingersParams {
    fn default() -> Self {
        Self {
            preparation: Preparation { separation: Some(Method::Neural), selection: true },
            classifier: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Model {
    Adapted { background: Box<Gmm<f32>>, singers: Vec<Gmm<f32>> },
    Chain(Box<Chain<f32>>),
}

/// The singers that were learned.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Singers {
    preparation: Preparation,
    names: Vec<String>,
    model: Model,
}

impl Stored for Singers {
    const KIND: [u8; 2] = *b"SG";
    const NAME: &str = "singer model";
    const VERSION: u32 = 1;
}

/// Each singer's name and frames.
fn gathered(
    examples: &[(&Timbre, &str)],
    preparation: Preparation,
) -> Result<(Vec<String>, Vec<Array2<f32>>), Error> {
    examples.iter().try_for_each(|(timbre, _)| require_preparation(timbre, preparation))?;
    let (names, numbers) = numbered(examples.iter().map(|example| example.1))?;
    let mut parts = vec![Vec::new(); names.len()];
    examples.iter().zip(numbers).for_each(|((timbre, _), singer)| parts[singer].push(timbre.frames.clone()));
    let join = |(name, parts): (&String, Vec<_>)| {
        let frames = stacked(Axis(0), &parts)?;
        require_voice(name, frames.nrows() as f64 * Spectrogram::FRAME_SECONDS).map(|()| frames)
    };
    let frames = names.iter().zip(parts).map(join).collect::<Result<_, _>>()?;
    Ok((names, frames))
}

fn require_preparation(timbre: &Timbre, preparation: Preparation) -> Result<(), Error> {
    if timbre.preparation == preparation {
        return Ok(());
    }
    Err(Error::Model("the timbre was prepared otherwise than the model's; use its preparation".into()))
}

impl TimbreExtractor {
    /// Describes many recordings, on all threads.
    pub fn timbres(&self, recordings: &[Recording], preparation: Preparation) -> Result<Vec<Timbre>, Error> {
        parallel::map_stream(recordings.iter().map(Ok), |recording| {
            recording.read(|input| self.timbre(input, preparation))
        })
    }
}

impl SingersParams {
    /// The thesis's system: sinusoidal separation, the cepstra of all frames, and a mixture for each singer.
    pub fn paper() -> Self {
        Self {
            preparation: Preparation { separation: Some(Method::Sinusoidal), selection: false },
            classifier: Some(cantus_classify::Method::Mixtures(cantus_classify::MixturesParams::new(10))),
        }
    }

    /// Learns at least two singers from recordings, each with its singer's name.
    pub fn fit(&self, examples: &[(&Timbre, &str)]) -> Result<Singers, Error> {
        let (names, frames) = gathered(examples, self.preparation)?;
        require_two(&names)?;
        let model = if let Some(method) = self.classifier.clone() {
            let (_, singers) = numbered(examples.iter().map(|example| example.1))?;
            let songs: Vec<_> = examples.iter().map(|(timbre, _)| timbre.frames.clone()).collect();
            let chain = ChainParams { steps: vec![Step::Standardise], method };
            Model::Chain(fit_recordings(&chain, &songs, &singers, CLASSIFIER_FRAMES)?.into())
        } else {
            let sample =
                |own: &Array2<f32>| own.slice(s![..;own.nrows().div_ceil(BACKGROUND_FRAMES), ..]).to_owned();
            let pooled = stacked(Axis(0), &frames.iter().map(sample).collect::<Vec<_>>())?;
            let components = COMPONENTS.min(pooled.nrows() / 50);
            let background = GmmParams { iterations: 15, variance_floor: 0.01, ..GmmParams::new(components) }
                .fit(pooled.view())?;
            let singers = frames
                .iter()
                .map(|own| background.adapted(own.view(), RELEVANCE))
                .collect::<Result<_, _>>()?;
            Model::Adapted { background: background.into(), singers }
        };
        Ok(Singers { preparation: self.preparation, names, model })
    }
}

impl Singers {
    /// What must be done to a song for this model.
    pub fn preparation(&self) -> Preparation {
        self.preparation
    }

    /// The singers' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Learns new singers. The scores of the others stay as they are.
    pub fn add(&mut self, examples: &[(&Timbre, &str)]) -> Result<(), Error> {
        let Model::Adapted { background, singers } = &mut self.model else {
            return Err(Error::Training(
                "only the default model takes further singers; train again on all".into(),
            ));
        };
        let (names, frames) = gathered(examples, self.preparation)?;
        if let Some(name) = names.iter().find(|name| self.names.iter().any(|known| fold(known) == fold(name)))
        {
            return Err(Error::Training(format!(
                "the model knows {name} already; leave them out, or train again on all"
            )));
        }
        singers.extend(
            frames
                .iter()
                .map(|own| background.adapted(own.view(), RELEVANCE))
                .collect::<Result<Vec<_>, _>>()?,
        );
        self.names.extend(names);
        Ok(())
    }

    /// Ranks the singers. With the default model a score is the mean log likelihood of a frame, less what the background
    /// model expects of its own. Unlike a ratio to the background, it falls for a voice that is like nobody's.
    pub fn identify(&self, timbre: &Timbre) -> Result<Ranking, Error> {
        require_preparation(timbre, self.preparation)?;
        let frames = timbre.frames.view();
        let scores: Vec<f32> = match &self.model {
            _ if frames.is_empty() => Vec::new(),
            Model::Chain(chain) => chain.joint_scores(frames)?.to_vec(),
            Model::Adapted { background, singers } => {
                let entropies = (&background.covariances() * (TAU * E)).ln().sum_axis(Axis(1)) * 0.5
                    - background.weights().ln();
                let usual = -entropies.dot(&background.weights());
                let score = |singer: &Gmm<f32>| {
                    Ok(singer.log_likelihoods(frames)?.sum() / frames.nrows() as f32 - usual)
                };
                singers.iter().map(score).collect::<Result<_, Error>>()?
            }
        };
        Ranking::new(self.names.iter().zip(scores.into_iter().map(f64::from)))
    }
}
