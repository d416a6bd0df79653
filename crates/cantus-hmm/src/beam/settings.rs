use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::check_setting;

/// No weight may reach this, so that scores stay precise in 32 bits.
const WEIGHT_LIMIT: f32 = 1e4;

/// The weights and the pruning of a beam search. Scores are natural logs.
///
/// ```
/// let mut beam = cantus_hmm::Beam::default();
/// beam.grammar_scale = 0.9;
/// // Fewer paths are kept, which is faster and makes more errors.
/// beam.width = 10.0;
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Beam {
    /// The factor on the language model's scores.
    #[doc(alias = "lm_weight")]
    pub grammar_scale: f32,
    /// The cost of each word.
    pub insertion_penalty: f32,
    /// Paths further than this below the best are dropped.
    pub width: f32,
    /// The most units that are active in a frame (histogram pruning).
    pub max_active: usize,
    /// The most histories that may begin a word in a frame (word-end pruning).
    pub max_histories: usize,
}

impl Default for Beam {
    /// The language model as it is, no penalty, and pruning that suits a large vocabulary.
    fn default() -> Self {
        Self::new(1.0, 0.0)
    }
}

impl Beam {
    /// These weights, with a width of 16, 2,500 active units and 24 histories.
    pub const fn new(grammar_scale: f32, insertion_penalty: f32) -> Self {
        Self { grammar_scale, insertion_penalty, width: 16.0, max_active: 2500, max_histories: 24 }
    }

    /// The same weights with other pruning.
    #[must_use]
    pub const fn pruned(self, width: f32, max_active: usize, max_histories: usize) -> Self {
        Self { width, max_active, max_histories, ..self }
    }

    /// Checks the settings, as a search does before it begins.
    ///
    /// # Errors
    /// [`Error::Setting`] names the first that is out of its range.
    pub fn check(&self) -> Result<(), Error> {
        let scale_fits = (0.0..WEIGHT_LIMIT).contains(&self.grammar_scale);
        check_setting(scale_fits, "the grammar scale", "at least 0 and below 10000")?;
        let penalty_fits = self.insertion_penalty.abs() < WEIGHT_LIMIT;
        check_setting(penalty_fits, "the insertion penalty", "between -10000 and 10000")?;
        check_setting(self.width > 0.0, "the beam's width", "above 0")?;
        check_setting(self.max_active > 0, "the number of active units", "at least 1")?;
        check_setting(self.max_histories > 0, "the number of histories", "at least 1")
    }
}
