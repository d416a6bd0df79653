//! Monophone models and their embedded re-estimation (Mesaros, 2012, chapter 4.1).

use cantus_classify::{Gmm, GmmParams, GmmStats};
use ndarray::{Array1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::scorer::Transform;
use crate::{Error, Filler, Grammar, Graph, PhoneScorer, Script, State, Unit, require};

const STATES: usize = 3;
/// The least variance, as a share of the training data's own.
const VARIANCE_FLOOR: f64 = 0.01;
/// Frames that a state holds with less probability than this are not accumulated.
const LEAST_OCCUPANCY: f32 = 1e-3;

/// Three-state left-to-right phones, with a Gaussian mixture in each state.
///
/// After the phones come three more units: a connected silence, a connected model of instrumental passages,
/// and a short pause tied to the middle of silence. State `s` of unit `u` uses score column `3 u + s`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PhoneModels {
    pub(crate) mixtures: Vec<Gmm<f32>>,
    /// For each column, the probability of staying.
    stay: Vec<f32>,
    variance_floor: Array1<f64>,
    /// For each column, what constrained adaptation does to the features; empty before any.
    pub(crate) transforms: Vec<Option<Transform>>,
}

impl PhoneModels {
    /// The states of each phone.
    pub const STATES: usize = STATES;

    /// Models of `phones` phones in which every state is one Gaussian fitted to all of `frames`.
    pub fn flat_start(phones: usize, frames: ArrayView2<f32>) -> Result<Self, Error> {
        require((1..=10_000).contains(&phones), "there must be between 1 and 10000 phones")?;
        let global = GmmParams::new(1).fit(frames)?;
        let variance_floor =
            global.covariances().row(0).mapv(|variance| f64::from(variance) * VARIANCE_FLOOR);
        let columns = (phones + 2) * STATES;
        Ok(Self {
            mixtures: vec![global; columns],
            stay: vec![0.6; columns],
            variance_floor,
            transforms: Vec::new(),
        })
    }

    /// The number of phones.
    pub fn phones(&self) -> usize {
        (self.mixtures.len() / STATES).saturating_sub(2)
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

    /// The mixture of each score column.
    pub fn mixtures(&self) -> &[Gmm<f32>] {
        &self.mixtures
    }

    /// The phones and the three further units.
    pub fn units(&self) -> Vec<Unit> {
        let states: Vec<State> =
            self.stay.iter().enumerate().map(|(column, &stay)| State::new(column, stay)).collect();
        let unit = |(index, states): (usize, &[State])| Unit {
            states: states.to_vec(),
            connected: index >= self.phones(),
        };
        let pause = states
            .get(self.silence() * STATES + 1)
            .map(|&middle| Unit { states: vec![middle], connected: false });
        states.chunks(STATES).enumerate().map(unit).chain(pause).collect()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let whole = self.phones() > 0
            && self.mixtures.len().is_multiple_of(STATES)
            && self.stay.len() == self.mixtures.len()
            && self.mixtures.iter().all(|mixture| mixture.dimensions() == self.variance_floor.len());
        require(whole && self.stay.iter().all(|stay| (0.0..1.0).contains(stay)), "the states are incomplete")
    }

    /// The grammar of an unaccompanied recording: short pauses between words, silence around lines.
    pub fn plain_grammar(&self) -> Grammar {
        let (pause, silence) = (Filler::free(self.short_pause()), Filler::free(self.silence()));
        Grammar { between_words: vec![pause], between_lines: vec![silence], ..Grammar::default() }
    }

    /// The same models with each mixture split up to `components`.
    pub fn split(&self, components: usize) -> Result<Self, Error> {
        let mixtures =
            self.mixtures.iter().map(|mixture| mixture.split(components)).collect::<Result<_, _>>()?;
        Ok(Self { mixtures, ..self.clone() })
    }

    /// Empty sums for one step of re-estimation.
    pub fn stats(&self) -> Result<PhoneStats<'_>, Error> {
        let mixtures = self.mixtures.iter().map(GmmStats::new).collect();
        Ok(PhoneStats { models: self, scorer: self.scorer()?, mixtures, stays: vec![0.0; self.stay.len()] })
    }
}

/// The sums of one step of re-estimation: add recordings, merge, update.
#[derive(Debug, Clone)]
pub struct PhoneStats<'a> {
    models: &'a PhoneModels,
    scorer: PhoneScorer,
    mixtures: Vec<GmmStats>,
    stays: Vec<f64>,
}

impl PhoneStats<'_> {
    /// Adds a recording of which only the transcript is known, and returns its log likelihood.
    pub fn add_transcribed(
        &mut self,
        frames: ArrayView2<f32>,
        script: &Script,
        grammar: &Grammar,
    ) -> Result<f64, Error> {
        let graph = Graph::new(script, &self.models.units(), grammar)?;
        let occupancy = graph.occupancy(&self.scorer.log_likelihoods(frames)?)?;
        let mut shares = vec![Vec::new(); self.mixtures.len()];
        for (frame, (first, probabilities)) in occupancy.frames().enumerate() {
            let states = graph.columns()[first..].iter().zip(probabilities);
            for (&column, &probability) in states.filter(|(_, probability)| **probability > LEAST_OCCUPANCY) {
                shares[column as usize].push((frame, probability));
            }
        }
        graph
            .columns()
            .iter()
            .zip(&occupancy.stays)
            .for_each(|(&column, stays)| self.stays[column as usize] += stays);
        self.add_shares(frames, shares)?;
        Ok(occupancy.log_likelihood)
    }

    /// Adds a recording with a known score column for each frame; frames without one are left out.
    pub fn add_labelled(&mut self, frames: ArrayView2<f32>, columns: &[Option<usize>]) -> Result<(), Error> {
        let valid = columns.len() == frames.nrows()
            && columns.iter().flatten().all(|&column| column < self.stays.len());
        require(valid, "each frame needs one of the models' columns")?;
        let mut shares = vec![Vec::new(); self.mixtures.len()];
        for (frame, column) in
            columns.iter().enumerate().filter_map(|(frame, column)| Some((frame, (*column)?)))
        {
            shares[column].push((frame, 1.0));
            self.stays[column] += f64::from(columns.get(frame + 1) == Some(&Some(column)));
        }
        self.add_shares(frames, shares)
    }

    fn add_shares(&mut self, frames: ArrayView2<f32>, shares: Vec<Vec<(usize, f32)>>) -> Result<(), Error> {
        for (column, (stats, shares)) in self.mixtures.iter_mut().zip(shares).enumerate() {
            let (rows, weights): (Vec<usize>, Vec<f32>) = shares.into_iter().unzip();
            let own = frames.select(Axis(0), &rows);
            let seen = self.models.seen_by(column, own.view())?;
            stats.add(&self.models.mixtures[column], seen.view(), Some(ndarray::aview1(&weights)))?;
        }
        Ok(())
    }

    /// Adds sums gathered elsewhere with the same models.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        require(self.stays.len() == other.stays.len(), "the sums belong to other models")?;
        cantus_math::add_scaled(&mut self.stays, 1.0, &other.stays);
        Ok(self.mixtures.iter_mut().zip(&other.mixtures).try_for_each(|(ours, theirs)| ours.merge(theirs))?)
    }

    /// The mean log likelihood of the added frames under their states' mixtures.
    pub fn mean_log_likelihood(&self) -> f64 {
        let total = |term: fn(&GmmStats) -> f64| self.mixtures.iter().map(term).sum::<f64>();
        total(GmmStats::log_likelihood) / total(GmmStats::frames).max(1.0)
    }

    /// The re-estimated models. A state that saw no frames stays as it was.
    pub fn update(&self) -> Result<PhoneModels, Error> {
        let mut next = self.models.clone();
        for (column, stats) in self.mixtures.iter().enumerate().filter(|(_, stats)| stats.frames() >= 1.0) {
            next.mixtures[column] =
                stats.update(&self.models.mixtures[column], next.variance_floor.view())?;
            next.stay[column] = (self.stays[column] / stats.frames()).clamp(0.05, 0.995) as f32;
        }
        Ok(next)
    }
}
