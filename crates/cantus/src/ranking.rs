//! The answer of an identifier.

use serde::{Deserialize, Serialize};

use crate::{Error, TrainingError};

/// Whether a recording could be a candidate's at all, however the other candidates score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Plausibility {
    /// It fits worse than about 99% of the candidate's own recordings do.
    Unlikely,
    /// It fits as many strangers do, and some of the candidate's own recordings.
    Doubtful,
    /// It fits well, or the model cannot tell.
    Likely,
}

/// A singer or a language, and how well it fits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// As in training.
    pub label: String,
    /// Higher is better.
    pub score: f64,
    /// Whether the recording could be this candidate's.
    pub plausibility: Plausibility,
}

impl Candidate {
    /// For a ranking of your own.
    pub fn new(label: impl Into<String>, score: f64, plausibility: Plausibility) -> Self {
        Self { label: label.into(), score, plausibility }
    }
}

/// All candidates, best first; none if the audio has no voice.
///
/// ```
/// use cantus::{Candidate, Plausibility, Ranking};
///
/// let ranking = Ranking::new(vec![
///     Candidate::new("Ann", -9.0, Plausibility::Unlikely),
///     Candidate::new("Bo", -7.0, Plausibility::Unlikely),
/// ])?;
/// assert_eq!(ranking.label(), "unknown");
/// assert_eq!(ranking.closed_set_label(), "Bo");
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Ranking(pub Vec<Candidate>);

impl Ranking {
    /// The answer for audio without a voice.
    pub const NO_VOICE: &str = "none";
    /// The answer when the best candidate does not fit well enough.
    pub const UNKNOWN: &str = "unknown";

    /// Sorts the candidates by their scores.
    ///
    /// # Errors
    ///
    /// [`TrainingError::Overflow`] if a score is not finite.
    pub fn new(mut candidates: Vec<Candidate>) -> Result<Self, Error> {
        if candidates.iter().any(|candidate| !candidate.score.is_finite()) {
            return Err(TrainingError::Overflow.into());
        }
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(Self(candidates))
    }

    /// The candidate with the highest score, plausible or not.
    pub fn best(&self) -> Option<&Candidate> {
        self.0.first()
    }

    /// The best label, or [`Self::UNKNOWN`] if it is [unlikely](Plausibility::Unlikely), or [`Self::NO_VOICE`].
    /// This loses about one right answer in a hundred.
    #[doc(alias = "open set")]
    pub fn label(&self) -> &str {
        self.label_if(|best| best.plausibility > Plausibility::Unlikely)
    }

    /// The same, but also [`Self::UNKNOWN`] if it is [doubtful](Plausibility::Doubtful). This refuses far more
    /// strangers, and more known voices.
    pub fn strict_label(&self) -> &str {
        self.label_if(|best| best.plausibility == Plausibility::Likely)
    }

    /// The best label however badly it fits, or [`Self::NO_VOICE`].
    pub fn closed_set_label(&self) -> &str {
        self.label_if(|_| true)
    }

    /// The best label, or [`Self::UNKNOWN`] if its score is below `least`, or [`Self::NO_VOICE`].
    pub fn label_above(&self, least: f64) -> &str {
        self.label_if(|best| best.score >= least)
    }

    fn label_if(&self, accept: impl FnOnce(&Candidate) -> bool) -> &str {
        match self.best() {
            None => Self::NO_VOICE,
            Some(best) if accept(best) => &best.label,
            Some(_) => Self::UNKNOWN,
        }
    }
}

/// The least values of a measure of fit for each plausibility.
#[cfg(any(feature = "language", feature = "singer"))]
pub(crate) struct Thresholds {
    pub doubtful: f64,
    pub likely: f64,
}

#[cfg(any(feature = "language", feature = "singer"))]
impl Thresholds {
    pub fn judge(&self, fit: f64) -> Plausibility {
        if fit >= self.likely {
            Plausibility::Likely
        } else if fit >= self.doubtful {
            Plausibility::Doubtful
        } else {
            Plausibility::Unlikely
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranking(score: f64, plausibility: Plausibility) -> Result<Ranking, Error> {
        Ranking::new(vec![
            Candidate::new("a", 0.0, Plausibility::Likely),
            Candidate::new("b", score, plausibility),
        ])
    }

    #[test]
    fn each_rule_refuses_what_it_says() {
        for (plausibility, expected) in [
            (Plausibility::Likely, ["b", "b", "b"]),
            (Plausibility::Doubtful, ["b", "b", "unknown"]),
            (Plausibility::Unlikely, ["b", "unknown", "unknown"]),
        ] {
            let ranking = ranking(1.0, plausibility).unwrap();
            assert_eq!([ranking.closed_set_label(), ranking.label(), ranking.strict_label()], expected);
            assert_eq!([ranking.label_above(1.0), ranking.label_above(1.1)], ["b", "unknown"]);
        }
        assert_eq!(Ranking::default().label(), "none");
    }

    #[test]
    fn scores_that_overflow_are_an_error() {
        assert!(ranking(f64::NAN, Plausibility::Likely).is_err());
        assert!(ranking(f64::INFINITY, Plausibility::Likely).is_err());
    }
}
