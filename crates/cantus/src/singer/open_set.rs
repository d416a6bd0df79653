//! Whether a voice could be a singer's at all.

use cantus_classify::Centroids;
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::timbre::Timbre;
use crate::ranking::Thresholds;
use crate::{Error, Plausibility};

// All were chosen on karaoke clips of ten singers. The lower thresholds lose about a point of accuracy where training
// and test differ most, and the higher ones refuse most strangers.
/// For the negated [distance](Centroids::distance) of a long recording from a singer.
const BY_DISTANCE: Thresholds = Thresholds { doubtful: -0.52, likely: -0.2 };
/// The mean of a short recording strays further. At this many seconds of voice it may stray twice the distance.
const STRAYING_SECONDS: f64 = 3.0;
/// For the score of an adapted mixture, in nats a frame.
const BY_SCORE: Thresholds = Thresholds { doubtful: -7.0, likely: -1.1 };
/// A background model of fewer singers fits their own training frames too closely. The scores of their other songs
/// then fall as low as a stranger's, and refusing by them lost 5 to 13 points of accuracy.
const LEAST_SINGERS_BY_SCORE: usize = 5;

/// The order of the variants is the stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum OpenSet {
    /// By the distance of the voice's mean from the singer's.
    Distance(Centroids),
    /// By the score, for adapted mixtures of format version 1, which hold no centroids.
    Score,
    /// Not at all, for other classifiers of that version, whose scores only compare the singers.
    Closed,
}

impl OpenSet {
    pub fn add(&mut self, frames: ArrayView2<f32>) -> Result<(), Error> {
        if let Self::Distance(centroids) = self {
            centroids.add(frames)?;
        }
        Ok(())
    }

    pub fn judge(
        &self,
        singer: usize,
        singers: usize,
        score: f64,
        timbre: &Timbre,
    ) -> Result<Plausibility, Error> {
        Ok(match self {
            Self::Distance(centroids) => {
                let allowance = 1.0 + STRAYING_SECONDS / timbre.seconds();
                BY_DISTANCE.judge(-centroids.distance(singer, timbre.frames())? / allowance)
            }
            Self::Score if singers < LEAST_SINGERS_BY_SCORE => {
                BY_SCORE.judge(score).max(Plausibility::Doubtful)
            }
            Self::Score => BY_SCORE.judge(score),
            Self::Closed => Plausibility::Likely,
        })
    }
}
