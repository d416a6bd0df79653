//! The measures of transcription and retrieval (Mesaros and Virtanen, 2010).

use serde::{Deserialize, Serialize};

use crate::Error;

const MOST_TOKENS: usize = 100_000;

/// The fewest edits that turn a reference into an estimate; among those, the ones with most tokens right. Edits of
/// several recordings add up with `sum`.
///
/// ```
/// let edits = cantus_eval::Edits::new(&["then", "you", "die"], &["then", "you", "do", "i"])?;
/// assert_eq!((edits.substitutions, edits.deletions, edits.insertions), (1, 0, 1));
/// assert_eq!((edits.correct(), edits.error_rate()), (1.0 - 1.0 / 3.0, 2.0 / 3.0));
/// # Ok::<(), cantus_eval::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Edits {
    /// The reference's tokens.
    pub tokens: usize,
    /// Those that became another.
    pub substitutions: usize,
    /// Those that were missed.
    pub deletions: usize,
    /// The estimate's tokens that stand for none.
    pub insertions: usize,
}

impl Edits {
    /// Compares words, phones or any tokens, up to 100,000 of each. Time grows with the product of the lengths.
    pub fn new<T: PartialEq>(reference: &[T], estimate: &[T]) -> Result<Self, Error> {
        if reference.len().max(estimate.len()) > MOST_TOKENS {
            return Err(Error::TooMany("100000 tokens to compare; score each song by itself"));
        }
        // A cost holds the edits above the substitutions.
        const EDIT: u64 = 1 << 32;
        let mut costs: Vec<u64> = (0..=estimate.len() as u64).map(|count| count * EDIT).collect();
        for token in reference {
            let (mut diagonal, mut left) = (costs[0], costs[0] + EDIT);
            costs[0] = left;
            for (cost, other) in costs[1..].iter_mut().zip(estimate) {
                left = (left.min(*cost) + EDIT).min(diagonal + u64::from(token != other) * (EDIT + 1));
                diagonal = std::mem::replace(cost, left);
            }
        }
        let [edits, substitutions] =
            [costs[estimate.len()] / EDIT, costs[estimate.len()] % EDIT].map(|n| n as usize);
        let deletions = (edits - substitutions + reference.len() - estimate.len()) / 2;
        Ok(Self {
            tokens: reference.len(),
            substitutions,
            deletions,
            insertions: edits - substitutions - deletions,
        })
    }

    /// `(N - D - S) / N`.
    pub fn correct(&self) -> f64 {
        1.0 - (self.deletions + self.substitutions) as f64 / self.tokens.max(1) as f64
    }

    /// `(N - D - S - I) / N`, which may be negative.
    pub fn accuracy(&self) -> f64 {
        1.0 - self.error_rate()
    }

    /// `(D + S + I) / N`: for words, the word error rate.
    pub fn error_rate(&self) -> f64 {
        (self.deletions + self.substitutions + self.insertions) as f64 / self.tokens.max(1) as f64
    }
}

impl std::iter::Sum for Edits {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, edits| Self {
            tokens: sum.tokens + edits.tokens,
            substitutions: sum.substitutions + edits.substitutions,
            deletions: sum.deletions + edits.deletions,
            insertions: sum.insertions + edits.insertions,
        })
    }
}

/// The share of queries whose right answer is among the first `n`. Each has its answer's place from 0, if it was found.
pub fn top_n(places: &[Option<usize>], n: usize) -> Result<f64, Error> {
    let hits = places.iter().flatten().filter(|&&place| place < n).count();
    if places.is_empty() { Err(Error::Empty) } else { Ok(hits as f64 / places.len() as f64) }
}
