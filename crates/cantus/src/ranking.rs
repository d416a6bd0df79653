//! The answer of an identifier.

use serde::{Deserialize, Serialize};

use crate::Error;

/// A singer or a language, and how well it fits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// As in training.
    pub label: String,
    /// Higher is better.
    pub score: f64,
}

/// All candidates, best first; none if the audio has no voice.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Ranking(pub Vec<Candidate>);

impl Ranking {
    /// The answer for audio without a voice.
    pub const NO_VOICE: &str = "none";
    /// The answer when no candidate fits well enough.
    pub const UNKNOWN: &str = "unknown";

    pub(crate) fn new<'a>(scores: impl IntoIterator<Item = (&'a String, f64)>) -> Result<Self, Error> {
        let mut all: Vec<_> =
            scores.into_iter().map(|(label, score)| Candidate { label: label.clone(), score }).collect();
        if all.iter().any(|candidate| !candidate.score.is_finite()) {
            return Err(Error::Model("the model's scores overflow; train it again".into()));
        }
        all.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(Self(all))
    }

    /// The best label, or [`Self::NO_VOICE`].
    pub fn label(&self) -> &str {
        self.label_above(f64::NEG_INFINITY)
    }

    /// The same, but [`Self::UNKNOWN`] if the best score is below `least`.
    pub fn label_above(&self, least: f64) -> &str {
        self.0
            .first()
            .map_or(Self::NO_VOICE, |best| if best.score < least { Self::UNKNOWN } else { &best.label })
    }
}

/// The different labels in order of appearance, and the place of each item's label among them.
pub(crate) fn numbered<'a>(
    labels: impl Iterator<Item = &'a str>,
) -> Result<(Vec<String>, Vec<usize>), Error> {
    let (mut names, mut places) = (Vec::new(), std::collections::HashMap::new());
    let number = |label: &'a str| {
        if [Ranking::NO_VOICE, Ranking::UNKNOWN].contains(&label) {
            return Err(Error::Training(format!(
                "the label {label} is an answer of its own; choose another"
            )));
        }
        Ok(*places.entry(label).or_insert_with(|| {
            names.push(label.to_owned());
            names.len() - 1
        }))
    };
    let numbers = labels.map(number).collect::<Result<_, _>>()?;
    Ok((names, numbers))
}

/// Refuses fewer than two classes.
pub(crate) fn require_two(names: &[String]) -> Result<(), Error> {
    match names {
        [] => Err(Error::Training("there are no recordings; give some for at least two labels".into())),
        [only] => {
            Err(Error::Training(format!("every recording has the label {only}; add some with another")))
        }
        _ => Ok(()),
    }
}

/// Refuses a class with under two seconds of voice.
pub(crate) fn require_voice(name: &str, seconds: f64) -> Result<(), Error> {
    if seconds >= 2.0 {
        return Ok(());
    }
    Err(Error::Training(format!(
        "the recordings of {name} hold {seconds:.1} s of clear voice; give at least 2 s"
    )))
}

#[test]
fn scores_that_overflow_are_an_error() {
    let labels = ["a", "b"].map(String::from);
    assert_eq!(Ranking::new(labels.iter().zip([0.0, 1.0])).unwrap().label(), "b");
    assert!(
        [f64::NAN, f64::INFINITY].iter().all(|&bad| Ranking::new(labels.iter().zip([0.0, bad])).is_err())
    );
}
