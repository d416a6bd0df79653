//! What the columns of an acoustic model's scores mean.

use std::collections::BTreeMap;

use cantus_hmm::Unit;
use cantus_lyrics::Phone;
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::{AcousticError, Error};

/// No frame rules a class out by more than this natural log, so lyrics that fit in time always have a path.
pub(super) const LEAST_SCORE: f32 = -50.0;

/// What kind of number a model gives. The searches choose their default weights by it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ScoreKind {
    /// Log likelihoods of the features, as Gaussian mixtures give.
    Likelihoods,
    /// A network's log posteriors less a share of the log priors, as in a hybrid HMM.
    ScaledLikelihoods,
    /// Log posteriors or logits, with a class for every frame.
    Posteriors,
    /// Those of a CTC model, whose blank may come between any two classes.
    Ctc,
}

impl ScoreKind {
    /// The usual factor on such scores. Neighbouring frames are not independent, as a search assumes, and the
    /// factors under 1 make up for that. They were chosen on real songs.
    pub const fn acoustic_scale(self) -> f32 {
        match self {
            Self::Likelihoods => 0.2,
            Self::ScaledLikelihoods => 0.5,
            Self::Posteriors | Self::Ctc => 1.0,
        }
    }
}

/// How words become units.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Spelling {
    /// By their pronunciation. Unit `i` is the phone of index `i`.
    Phones,
    /// By their letters. This holds the unit of each, in lower case.
    Letters(BTreeMap<char, usize>),
}

/// How a model's output columns become classes, where they are not the classes themselves.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Pooling {
    /// The number of the model's columns.
    pub columns: usize,
    /// For each class, the columns whose probabilities add up to its own.
    pub sources: Vec<Vec<usize>>,
}

/// The fields of [`Classes`] before they are checked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Description {
    pub kind: ScoreKind,
    pub labels: Vec<String>,
    pub units: Vec<Unit>,
    pub spelling: Spelling,
    pub pause: usize,
    pub rests: Vec<usize>,
    pub separator: Option<usize>,
    pub pooling: Option<Pooling>,
    pub acoustic_scale: f32,
    pub log_priors: Vec<f32>,
}

/// The classes that a model scores, and the units that they make up: the HMMs of its phones or letters, and of rests.
///
/// For a model with one column for each phone or letter, use [`Classes::from_labels`] or
/// [`Classes::from_ctc_labels`]. For one with several states to a phone, use [`Classes::from_phone_units`].
///
/// ```
/// use cantus::acoustic::Classes;
///
/// let classes = Classes::from_ctc_labels(&["<pad>", "<unk>", "|", "A", "E", "I", "O", "U"], 0)?;
/// assert_eq!(classes.labels(), ["a", "e", "i", "o", "u", "<pad>", "|"]);
/// assert_eq!(classes.blank(), Some(5));
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Description", into = "Description")]
pub struct Classes(Description);

impl From<Classes> for Description {
    fn from(classes: Classes) -> Self {
        classes.0
    }
}

impl TryFrom<Description> for Classes {
    type Error = AcousticError;

    fn try_from(description: Description) -> Result<Self, AcousticError> {
        let require =
            |condition: bool, rule| if condition { Ok(()) } else { Err(AcousticError::Units(rule)) };
        let Description { labels, units, rests, .. } = &description;
        let is_class = |column: usize| column < labels.len();
        let is_unit = |&unit: &usize| unit < units.len();

        let has_classes =
            |unit: &Unit| !unit.states.is_empty() && unit.states.iter().all(|state| is_class(state.column));
        require(units.iter().all(has_classes), "each unit needs states, and each state a class")?;
        require(
            is_unit(&description.pause) && !rests.is_empty() && rests.iter().all(is_unit),
            "the pause and at least one rest must be among the units",
        )?;
        let can_spell = match &description.spelling {
            Spelling::Phones => units.len() > Phone::COUNT,
            Spelling::Letters(letters) => letters.values().all(is_unit),
        };
        require(can_spell, "each phone or letter needs a unit")?;
        require(description.separator.is_none_or(is_class), "the separator is no class")?;
        if let Some(Pooling { columns, sources }) = &description.pooling {
            let in_range = sources.iter().flatten().all(|source| source < columns);
            require(in_range && sources.len() == labels.len(), "each class needs the model's columns")?;
        }
        require((1e-3..=1e3).contains(&description.acoustic_scale), "the acoustic scale is out of range")?;
        require(
            description.log_priors.len() == labels.len() && cantus_math::all_finite(&description.log_priors),
            "each class needs a finite log prior",
        )?;
        Ok(Self(description))
    }
}

impl Description {
    /// With the kind's usual scale, no priors, and the classes as the model's columns.
    pub fn new(
        kind: ScoreKind,
        labels: Vec<String>,
        units: Vec<Unit>,
        pause: usize,
        rests: Vec<usize>,
    ) -> Self {
        Self {
            kind,
            log_priors: vec![0.0; labels.len()],
            labels,
            units,
            spelling: Spelling::Phones,
            pause,
            rests,
            separator: None,
            pooling: None,
            acoustic_scale: kind.acoustic_scale(),
        }
    }
}

impl Classes {
    /// The classes of a model whose phones have several states, each with a column of the scores.
    ///
    /// `units` begins with the 39 phones in the order of [`Phone::all`]. Of the further units, `pause` may come
    /// between the words of a line, and `rests` between lines. A class is labelled by its unit and state, as `AA.2`.
    ///
    /// # Errors
    ///
    /// [`AcousticError::Units`] if a phone, the pause or a rest has no unit, or a column belongs to no state.
    pub fn from_phone_units(
        kind: ScoreKind,
        units: Vec<Unit>,
        pause: usize,
        rests: Vec<usize>,
    ) -> Result<Self, Error> {
        let mut labels = BTreeMap::new();
        for (index, unit) in units.iter().enumerate() {
            let name = Phone::from_index(index).map_or("rest", Phone::name);
            for (number, state) in (1..).zip(&unit.states) {
                labels.entry(state.column).or_insert_with(|| format!("{name}.{number}"));
            }
        }
        let labels = labels.into_values().collect();
        Ok(Description::new(kind, labels, units, pause, rests).try_into()?)
    }

    /// Sets the factor on the scores, in place of the kind's [usual one](ScoreKind::acoustic_scale).
    ///
    /// # Errors
    ///
    /// [`AcousticError::Units`] unless it lies between 0.001 and 1000.
    pub fn with_acoustic_scale(self, acoustic_scale: f32) -> Result<Self, Error> {
        Ok(Description { acoustic_scale, ..self.0 }.try_into()?)
    }

    /// States what the model has subtracted from each class's log posterior. The odds of a voice add it back.
    ///
    /// # Errors
    ///
    /// [`AcousticError::Units`] unless there is a finite value for each class.
    pub fn with_log_priors(self, log_priors: Vec<f32>) -> Result<Self, Error> {
        Ok(Description { log_priors, ..self.0 }.try_into()?)
    }

    /// The kind of scores.
    pub fn kind(&self) -> ScoreKind {
        self.0.kind
    }

    /// The name of each class.
    pub fn labels(&self) -> &[String] {
        &self.0.labels
    }

    /// The HMMs of the phones or letters, and then those of the pause and the rests.
    pub fn units(&self) -> &[Unit] {
        &self.0.units
    }

    /// How words become units.
    pub fn spelling(&self) -> &Spelling {
        &self.0.spelling
    }

    /// The unit that may come between the words of a line.
    pub fn pause(&self) -> usize {
        self.0.pause
    }

    /// The units in which nobody sings.
    pub fn rests(&self) -> &[usize] {
        &self.0.rests
    }

    /// The classes of those units.
    pub fn rest_classes(&self) -> impl Iterator<Item = usize> {
        self.rests().iter().flat_map(|&unit| &self.0.units[unit].states).map(|state| state.column)
    }

    /// The unit of a CTC model's blank.
    pub fn blank(&self) -> Option<usize> {
        (self.kind() == ScoreKind::Ctc).then_some(self.0.pause)
    }

    /// The class with which a CTC model parts words. The blank's score includes it.
    pub fn separator(&self) -> Option<usize> {
        self.0.separator
    }

    /// The factor on the model's scores.
    pub fn acoustic_scale(&self) -> f32 {
        self.0.acoustic_scale
    }

    /// For each class, what turns its unscaled score into a log posterior.
    pub fn log_priors(&self) -> &[f32] {
        &self.0.log_priors
    }

    /// A model's scores as a search takes them: frames by classes, relative to each frame's best, and scaled.
    pub(crate) fn normalise(&self, scores: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        let labels = self.0.pooling.as_ref().map_or(self.labels().len(), |pooling| pooling.columns);
        if scores.ncols() != labels {
            return Err(AcousticError::Columns { columns: scores.ncols(), labels }.into());
        }
        let mut normalised = Array2::zeros((scores.nrows(), self.labels().len()));
        let rows = cantus_math::rows_mut(&mut normalised).zip(cantus_math::rows(&scores));
        for (frame, (row, columns)) in rows.enumerate() {
            let has_nan = columns.iter().fold(false, |any, score| any | score.is_nan());
            if has_nan || !cantus_math::max(&columns).is_finite() {
                return Err(cantus_hmm::Error::BadScore(frame).into());
            }
            match &self.0.pooling {
                Some(pooling) => pooling.pool(&columns, row),
                None => row.copy_from_slice(&columns),
            }
            // All of a frame's probability may lie in columns that are ignored.
            let best = cantus_math::max(row).max(f32::MIN);
            for score in row {
                *score = ((*score - best) * self.0.acoustic_scale).max(LEAST_SCORE);
            }
        }
        Ok(normalised)
    }

    /// The log odds of a voice in each frame of normalised scores: the sung classes' posteriors against the rests'.
    pub(crate) fn voice_odds(&self, scores: ArrayView2<f32>) -> Vec<f32> {
        let mut is_sung = vec![1.0; self.labels().len()];
        let mut is_rest = vec![0.0; self.labels().len()];
        for class in self.rest_classes() {
            is_sung[class] = 0.0;
            is_rest[class] = 1.0;
        }
        if let Some(separator) = self.separator() {
            is_sung[separator] = 0.0;
        }
        let mut posteriors = vec![0.0; self.labels().len()];
        let mut odds_of_frame = |row: &[f32]| {
            posteriors.copy_from_slice(&self.0.log_priors);
            cantus_math::add_scaled(&mut posteriors, self.0.acoustic_scale.recip(), row);
            cantus_math::softmax(&mut posteriors);
            let sung = cantus_math::dot(&posteriors, &is_sung).max(f32::MIN_POSITIVE);
            let rest = cantus_math::dot(&posteriors, &is_rest).max(f32::MIN_POSITIVE);
            sung.ln() - rest.ln()
        };
        cantus_math::rows(&scores).map(|row| odds_of_frame(&row)).collect()
    }
}

impl Pooling {
    fn pool(&self, columns: &[f32], classes: &mut [f32]) {
        for (class, sources) in classes.iter_mut().zip(&self.sources) {
            let scores = sources.iter().map(|&source| columns[source]);
            *class = scores.reduce(cantus_math::log_add).unwrap_or(f32::NEG_INFINITY);
        }
    }
}
