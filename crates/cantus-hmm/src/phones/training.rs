//! Embedded re-estimation: Baum-Welch over the graph of a whole transcript, so that no times are needed.

use cantus_classify::GmmStats;
use ndarray::{ArrayView2, Axis};

use super::models::PhoneModels;
use super::scorer::PhoneScorer;
use crate::error::check_size;
use crate::{Error, Grammar, Graph, Script};

/// Frames that a state holds with less probability than this are not accumulated.
const MIN_OCCUPANCY: f32 = 1e-3;
/// The bounds of a state's probability of staying, which keep both staying and leaving possible.
const MIN_STAY: f64 = 0.05;
const MAX_STAY: f64 = 0.995;

/// The frames of one recording that a state holds, and its probability in each.
#[derive(Clone, Default)]
struct Share {
    frames: Vec<usize>,
    probabilities: Vec<f32>,
}

impl Share {
    fn push(&mut self, frame: usize, probability: f32) {
        self.frames.push(frame);
        self.probabilities.push(probability);
    }
}

/// The sums of one step of re-estimation: add recordings, merge, update. See [`PhoneModels`] for an example.
#[derive(Debug, Clone)]
pub struct PhoneStats<'a> {
    models: &'a PhoneModels,
    scorer: PhoneScorer,
    mixtures: Vec<GmmStats>,
    /// For each column, the expected number of self-loops.
    stays: Vec<f64>,
}

impl PhoneModels {
    /// Empty sums for one step of re-estimation.
    ///
    /// # Errors
    /// As for [`Self::scorer`].
    pub fn stats(&self) -> Result<PhoneStats<'_>, Error> {
        Ok(PhoneStats {
            models: self,
            scorer: self.scorer()?,
            mixtures: self.mixtures().iter().map(GmmStats::new).collect(),
            stays: vec![0.0; self.columns()],
        })
    }
}

impl PhoneStats<'_> {
    /// Adds a recording of which only the transcript is known, and returns its natural-log likelihood.
    ///
    /// # Errors
    /// If the script is malformed, the frames do not fit the models, or they are too few for the script.
    pub fn add_transcribed(
        &mut self,
        frames: ArrayView2<f32>,
        script: &Script,
        grammar: &Grammar,
    ) -> Result<f64, Error> {
        let graph = Graph::new(script, &self.models.units(), grammar)?;
        let occupancy = graph.occupancy(&self.scorer.log_likelihoods(frames)?)?;
        let mut shares = vec![Share::default(); self.mixtures.len()];
        for (frame, (first_state, probabilities)) in occupancy.frames().enumerate() {
            for (&column, &probability) in graph.columns()[first_state..].iter().zip(probabilities) {
                if probability > MIN_OCCUPANCY {
                    shares[column as usize].push(frame, probability);
                }
            }
        }
        for (&column, stays) in graph.columns().iter().zip(&occupancy.stays) {
            self.stays[column as usize] += stays;
        }
        self.add_shares(frames, &shares)?;
        Ok(occupancy.log_likelihood)
    }

    /// Adds a recording with a known score column for each frame; frames without one are left out.
    ///
    /// # Errors
    /// If the frames do not fit the models, the labels are not one a frame, or a label is no column.
    pub fn add_labelled(&mut self, frames: ArrayView2<f32>, columns: &[Option<usize>]) -> Result<(), Error> {
        self.models.check_labelled(frames, columns)?;
        let mut shares = vec![Share::default(); self.mixtures.len()];
        for (frame, label) in columns.iter().enumerate() {
            let Some(column) = *label else { continue };
            shares[column].push(frame, 1.0);
            if columns.get(frame + 1) == Some(label) {
                self.stays[column] += 1.0;
            }
        }
        self.add_shares(frames, &shares)
    }

    fn add_shares(&mut self, frames: ArrayView2<f32>, shares: &[Share]) -> Result<(), Error> {
        let densities = &self.models.densities;
        for (column, share) in shares.iter().enumerate() {
            let own = frames.select(Axis(0), &share.frames);
            let seen = densities.seen_by(column, own.view())?;
            let weights = ndarray::aview1(&share.probabilities);
            self.mixtures[column].add(&densities.mixtures[column], seen.view(), Some(weights))?;
        }
        Ok(())
    }

    /// Adds sums gathered elsewhere with the same models.
    ///
    /// # Errors
    /// If they belong to models of another size.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        check_size("states", self.stays.len(), other.stays.len())?;
        cantus_math::add_scaled(&mut self.stays, 1.0, &other.stays);
        for (ours, theirs) in self.mixtures.iter_mut().zip(&other.mixtures) {
            ours.merge(theirs)?;
        }
        Ok(())
    }

    /// The mean natural-log likelihood of the added frames under their states' mixtures.
    pub fn mean_log_likelihood(&self) -> f64 {
        let log_likelihood: f64 = self.mixtures.iter().map(GmmStats::log_likelihood).sum();
        let frames: f64 = self.mixtures.iter().map(GmmStats::frames).sum();
        log_likelihood / frames.max(1.0)
    }

    /// The re-estimated models. A state that saw less than a frame stays as it was.
    ///
    /// # Errors
    /// If the frames were so large that a sum is not finite.
    pub fn update(&self) -> Result<PhoneModels, Error> {
        let floor = self.models.variance_floor.view();
        let mut next = self.models.clone();
        for (column, stats) in self.mixtures.iter().enumerate() {
            if stats.frames() >= 1.0 {
                next.densities.mixtures[column] = stats.update(&self.models.mixtures()[column], floor)?;
                next.stay[column] = (self.stays[column] / stats.frames()).clamp(MIN_STAY, MAX_STAY) as f32;
            }
        }
        Ok(next)
    }
}
