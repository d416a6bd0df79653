use cantus_classify::{Gmm, GmmParams};
use ndarray::{Array1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::densities::{Densities, Transform};
use super::scorer::PhoneScorer;
use crate::error::{check_index, check_setting, check_size, require};
use crate::{Error, Filler, Grammar, State, Unit};

/// The least variance, as a share of the training data's own, as in HTK's recipe.
const VARIANCE_FLOOR: f64 = 0.01;
/// Each state's probability of staying at a flat start, as in HTK's prototype.
const FIRST_STAY: f32 = 0.6;
const MAX_PHONES: usize = 10_000;
/// Silence and instrumental passages have states of their own, after those of the phones.
const OTHER_UNITS: usize = 2;

/// Three-state left-to-right phones, with a Gaussian mixture in each state.
///
/// After the phones come three more units: a connected silence, a connected model of instrumental passages,
/// and a short pause tied to the middle of silence. State `s` of unit `u` uses score column `3 u + s`.
///
/// ```
/// use cantus_hmm::PhoneModels;
/// use ndarray::Array2;
///
/// // One phone, silence and instruments make nine states. The frames of state `s` lie around `s`.
/// let states: Vec<Option<usize>> = (0..900).map(|frame| Some(frame / 100)).collect();
/// let frames = Array2::from_shape_fn((900, 1), |(frame, _)| (frame / 100) as f32 + 0.2 * (frame as f32).sin());
///
/// let flat = PhoneModels::flat_start(1, frames.view())?;
/// let mut stats = flat.stats()?;
/// stats.add_labelled(frames.view(), &states)?;
/// let scores = stats.update()?.scorer()?.log_likelihoods(frames.view())?;
/// assert!(scores[[250, 2]] > scores[[250, 3]]);
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
#[doc(alias = "GMM-HMM", alias = "monophone")]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct PhoneModels {
    pub(crate) densities: Densities,
    /// Densities that each state's own are mixed with.
    fallback: Option<Densities>,
    /// For each column, the probability of staying.
    pub(super) stay: Vec<f32>,
    pub(super) variance_floor: Array1<f64>,
}

/// The stored form. The mixtures and transforms of a fallback follow the models' own.
#[derive(Serialize, Deserialize)]
struct Stored {
    mixtures: Vec<Gmm<f32>>,
    stay: Vec<f32>,
    variance_floor: Array1<f64>,
    transforms: Vec<Option<Transform>>,
}

impl From<PhoneModels> for Stored {
    fn from(models: PhoneModels) -> Self {
        let Densities { mut mixtures, mut transforms } = models.densities;
        if let Some(fallback) = models.fallback {
            if !fallback.transforms.is_empty() {
                transforms.resize(mixtures.len(), None);
            }
            mixtures.extend(fallback.mixtures);
            transforms.extend(fallback.transforms);
        }
        Self { mixtures, stay: models.stay, variance_floor: models.variance_floor, transforms }
    }
}

impl TryFrom<Stored> for PhoneModels {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        let Stored { mut mixtures, stay, variance_floor, mut transforms } = stored;
        let columns = stay.len();
        let has_whole_units = columns.is_multiple_of(Self::STATES) && columns / Self::STATES > OTHER_UNITS;
        require(has_whole_units, "the phones' states are incomplete")?;
        require([columns, 2 * columns].contains(&mixtures.len()), "the phones' mixtures are incomplete")?;
        require(stay.iter().all(|stay| (0.0..1.0).contains(stay)), "a state's self-loop is no probability")?;
        for mixture in &mixtures {
            check_size("dimensions", variance_floor.len(), mixture.dimensions())?;
        }
        let fallback = (mixtures.len() > columns).then(|| Densities {
            mixtures: mixtures.split_off(columns),
            transforms: transforms.split_off(columns.min(transforms.len())),
        });
        Ok(Self { densities: Densities { mixtures, transforms }, fallback, stay, variance_floor })
    }
}

impl PhoneModels {
    /// The states of each phone.
    pub const STATES: usize = 3;

    /// Models of `phones` phones in which every state is one Gaussian fitted to all of `frames`.
    ///
    /// # Errors
    /// Unless there are 1 to 10,000 phones, and frames with finite values.
    pub fn flat_start(phones: usize, frames: ArrayView2<f32>) -> Result<Self, Error> {
        check_setting((1..=MAX_PHONES).contains(&phones), "the number of phones", "from 1 to 10000")?;
        let global = GmmParams::new(1).fit(frames)?;
        let variance_floor =
            global.covariances().row(0).mapv(|variance| f64::from(variance) * VARIANCE_FLOOR);
        let columns = (phones + OTHER_UNITS) * Self::STATES;
        Ok(Self {
            densities: Densities { mixtures: vec![global; columns], transforms: Vec::new() },
            fallback: None,
            stay: vec![FIRST_STAY; columns],
            variance_floor,
        })
    }

    /// The number of score columns.
    pub fn columns(&self) -> usize {
        self.stay.len()
    }

    /// The number of dimensions of the features.
    pub fn dimensions(&self) -> usize {
        self.variance_floor.len()
    }

    /// The number of phones.
    pub fn phones(&self) -> usize {
        self.columns() / Self::STATES - OTHER_UNITS
    }

    /// The unit of silence.
    pub fn silence(&self) -> usize {
        self.phones()
    }

    /// The unit of instrumental passages.
    pub fn instrumental(&self) -> usize {
        self.phones() + 1
    }

    /// The unit of a short pause.
    pub fn short_pause(&self) -> usize {
        self.phones() + 2
    }

    /// The mixture of each score column, without any fallback.
    pub fn mixtures(&self) -> &[Gmm<f32>] {
        &self.densities.mixtures
    }

    /// The phones and the three further units.
    pub fn units(&self) -> Vec<Unit> {
        let state = |column: usize| State::new(column, self.stay[column]);
        let mut units = Vec::new();
        for unit in 0..self.phones() + OTHER_UNITS {
            let columns = unit * Self::STATES..(unit + 1) * Self::STATES;
            units.push(Unit { states: columns.map(state).collect(), connected: unit >= self.phones() });
        }
        let middle_of_silence = state(self.silence() * Self::STATES + 1);
        units.push(Unit { states: vec![middle_of_silence], connected: false });
        units
    }

    /// The grammar of an unaccompanied recording: short pauses between words, silence around lines.
    pub fn plain_grammar(&self) -> Grammar {
        let mut grammar = Grammar::default();
        grammar.between_words.push(Filler::free(self.short_pause()));
        grammar.between_lines.push(Filler::free(self.silence()));
        grammar
    }

    /// The scorer of all columns.
    ///
    /// # Errors
    /// If the mixtures differ in their shape of covariance.
    pub fn scorer(&self) -> Result<PhoneScorer, Error> {
        PhoneScorer::new(&self.densities, self.fallback.as_ref())
    }

    /// The same models with each mixture split up to `components`.
    ///
    /// # Errors
    /// If `components` is above 65,536.
    pub fn split(&self, components: usize) -> Result<Self, Error> {
        let mut split = self.clone();
        for mixture in &mut split.densities.mixtures {
            *mixture = mixture.split(components)?;
        }
        Ok(split)
    }

    /// These models with each state's density mixed, one part to nine, with its density in `general`.
    ///
    /// Adapted models fit new voices badly where those differ from the ones adapted to. With the models from before
    /// the adaptation as a fallback, no frame scores more than 0.11 below what it did then. Scoring takes twice as
    /// long. If `general` has a fallback itself, that one is kept.
    ///
    /// # Errors
    /// If the models differ in their states or dimensions.
    pub fn with_fallback(self, general: &Self) -> Result<Self, Error> {
        check_size("states", self.columns(), general.columns())?;
        check_size("dimensions", self.dimensions(), general.dimensions())?;
        let fallback = general.fallback.as_ref().unwrap_or(&general.densities);
        Ok(Self { fallback: Some(fallback.clone()), ..self })
    }

    /// The same models with only their own densities.
    #[must_use]
    pub fn without_fallback(self) -> Self {
        Self { fallback: None, ..self }
    }

    /// Checks that `frames` fit the models, and that each has a label that is one of their columns, or none.
    pub(crate) fn check_labelled(
        &self,
        frames: ArrayView2<f32>,
        columns: &[Option<usize>],
    ) -> Result<(), Error> {
        check_size("dimensions", self.dimensions(), frames.ncols())?;
        check_size("labels", frames.nrows(), columns.len())?;
        for &column in columns.iter().flatten() {
            check_index("column", column, self.columns())?;
        }
        Ok(())
    }
}
