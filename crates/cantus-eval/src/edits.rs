//! The measures of transcription (Mesaros and Virtanen, 2010).
//!
//! Every kind of scoring fills the table of Wagner and Fischer (1974) row by row. A cell holds the cost and the
//! substitutions of the best path to it. The deletions and insertions follow from those two and the sequences'
//! lengths, so no backtrace is stored.

use serde::{Deserialize, Serialize};

use crate::Error;

/// Time grows with the product of the lengths, and reaches about half a minute here.
const MAX_TOKENS: usize = 100_000;

/// The edits that turn a reference into an estimate. Those of several recordings add up with `sum`.
///
/// ```
/// let edits = cantus_eval::Edits::new(&["then", "you", "die"], &["then", "you", "do", "i"])?;
/// assert_eq!((edits.substitutions, edits.deletions, edits.insertions), (1, 0, 1));
/// assert_eq!(edits.error_rate(), 2.0 / 3.0);
/// # Ok::<(), cantus_eval::Error>(())
/// ```
#[doc(alias("WER", "PER", "Levenshtein"))]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Edits {
    /// The reference's tokens, `N`.
    pub tokens: usize,
    /// Those that became another, `S`.
    pub substitutions: usize,
    /// Those that were missed, `D`.
    pub deletions: usize,
    /// The estimate's tokens that stand for none, `I`.
    pub insertions: usize,
}

#[derive(Clone, Copy)]
struct Weights {
    substitution: u32,
    /// The cost of a deletion or an insertion.
    gap: u32,
}

const UNIT_WEIGHTS: Weights = Weights { substitution: 1, gap: 1 };
/// The defaults of HTK's `HResults`.
const HTK_WEIGHTS: Weights = Weights { substitution: 10, gap: 7 };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Path {
    cost: u32,
    substitutions: u32,
}

/// The three ways into a cell of the table.
struct Steps {
    /// The two tokens are paired, as a hit or a substitution.
    diagonal: Path,
    deletion: Path,
    insertion: Path,
    is_hit: bool,
}

impl Steps {
    /// Of paths with equally many edits, the one with the fewest substitutions has the most hits.
    fn best_by_hits(self) -> Path {
        self.diagonal.min(self.deletion).min(self.insertion)
    }

    /// Breaks ties as the backtrace of RapidFuzz does, which `jiwer` and `alt-eval` call.
    fn best_as_jiwer(self) -> Path {
        if self.deletion.cost <= self.diagonal.cost.min(self.insertion.cost) {
            self.deletion
        } else if self.insertion.cost < self.diagonal.cost + u32::from(self.is_hit) {
            self.insertion
        } else {
            self.diagonal
        }
    }

    fn best_as_htk(self) -> Path {
        if self.diagonal.cost <= self.deletion.cost.min(self.insertion.cost) {
            self.diagonal
        } else if self.insertion.cost < self.deletion.cost {
            self.insertion
        } else {
            self.deletion
        }
    }
}

fn best_path<T: PartialEq>(
    reference: &[T],
    estimate: &[T],
    weights: Weights,
    choose: impl Fn(Steps) -> Path,
) -> Path {
    let after_gap = |path: Path| Path { cost: path.cost + weights.gap, ..path };
    let only_insertions = |count: u32| Path { cost: count * weights.gap, substitutions: 0 };
    let mut row: Vec<Path> = (0..=estimate.len() as u32).map(only_insertions).collect();
    for truth in reference {
        let mut above_left = row[0];
        row[0] = after_gap(above_left);
        let mut left = row[0];
        for (cell, guess) in row[1..].iter_mut().zip(estimate) {
            let above = *cell;
            let is_hit = truth == guess;
            let misses = u32::from(!is_hit);
            let diagonal = Path {
                cost: above_left.cost + misses * weights.substitution,
                substitutions: above_left.substitutions + misses,
            };
            *cell =
                choose(Steps { diagonal, deletion: after_gap(above), insertion: after_gap(left), is_hit });
            above_left = above;
            left = *cell;
        }
    }
    row[estimate.len()]
}

fn without_common_ends<'a, T: PartialEq>(a: &'a [T], b: &'a [T]) -> (&'a [T], &'a [T]) {
    let prefix = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let suffix = a[prefix..].iter().rev().zip(b[prefix..].iter().rev()).take_while(|(a, b)| a == b).count();
    (&a[prefix..a.len() - suffix], &b[prefix..b.len() - suffix])
}

fn check_size<T>(reference: &[T], estimate: &[T]) -> Result<(), Error> {
    if reference.len().max(estimate.len()) > MAX_TOKENS {
        return Err(Error::TooManyTokens(MAX_TOKENS));
    }
    Ok(())
}

impl Edits {
    /// The fewest edits; among those, the ones that leave most tokens right.
    ///
    /// # Errors
    /// A sequence has more than 100,000 tokens.
    pub fn new<T: PartialEq>(reference: &[T], estimate: &[T]) -> Result<Self, Error> {
        check_size(reference, estimate)?;
        let path = best_path(reference, estimate, UNIT_WEIGHTS, Steps::best_by_hits);
        Ok(Self::of_path(path, UNIT_WEIGHTS, reference.len(), estimate.len()))
    }

    /// As many edits as [`Self::new`] finds, split into their three kinds as `jiwer` and Jam-ALT's `alt-eval`
    /// split them. [`lyrics_words`](crate::lyrics_words) gives the latter's words.
    ///
    /// ```
    /// let edits = cantus_eval::Edits::jiwer(&["we", "sing"], &["sing", "on"])?;
    /// assert_eq!(edits.error_rate(), 1.0);
    /// # Ok::<(), cantus_eval::Error>(())
    /// ```
    ///
    /// # Errors
    /// A sequence has more than 100,000 tokens.
    pub fn jiwer<T: PartialEq>(reference: &[T], estimate: &[T]) -> Result<Self, Error> {
        check_size(reference, estimate)?;
        let (inner_reference, inner_estimate) = without_common_ends(reference, estimate);
        let path = best_path(inner_reference, inner_estimate, UNIT_WEIGHTS, Steps::best_as_jiwer);
        Ok(Self::of_path(path, UNIT_WEIGHTS, reference.len(), estimate.len()))
    }

    /// The cheapest edits when a substitution costs 10 and a deletion or an insertion 7, as in HTK's `HResults`.
    /// The papers score phones this way.
    ///
    /// ```
    /// let edits = cantus_eval::Edits::htk(&["S", "T"], &["T", "AA"])?;
    /// assert_eq!((edits.substitutions, edits.deletions, edits.insertions), (0, 1, 1));
    /// # Ok::<(), cantus_eval::Error>(())
    /// ```
    ///
    /// # Errors
    /// A sequence has more than 100,000 tokens.
    #[doc(alias = "HResults")]
    pub fn htk<T: PartialEq>(reference: &[T], estimate: &[T]) -> Result<Self, Error> {
        check_size(reference, estimate)?;
        let path = best_path(reference, estimate, HTK_WEIGHTS, Steps::best_as_htk);
        Ok(Self::of_path(path, HTK_WEIGHTS, reference.len(), estimate.len()))
    }

    fn of_path(path: Path, weights: Weights, reference_length: usize, estimate_length: usize) -> Self {
        let gaps = ((path.cost - path.substitutions * weights.substitution) / weights.gap) as usize;
        // D + I is the number of gaps, and D - I the difference in length.
        let deletions = (gaps + reference_length - estimate_length) / 2;
        Self {
            tokens: reference_length,
            substitutions: path.substitutions as usize,
            deletions,
            insertions: gaps - deletions,
        }
    }

    /// `(N - D - S) / N`.
    pub fn correct(&self) -> f64 {
        1.0 - (self.deletions + self.substitutions) as f64 / self.tokens.max(1) as f64
    }

    /// `(N - D - S - I) / N`, which may be negative.
    pub fn accuracy(&self) -> f64 {
        1.0 - self.error_rate()
    }

    /// `(D + S + I) / N`: the word error rate (WER) or the phone error rate (PER).
    pub fn error_rate(&self) -> f64 {
        (self.deletions + self.substitutions + self.insertions) as f64 / self.tokens.max(1) as f64
    }
}

impl std::iter::Sum for Edits {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut total = Self::default();
        for edits in all {
            total.tokens += edits.tokens;
            total.substitutions += edits.substitutions;
            total.deletions += edits.deletions;
            total.insertions += edits.insertions;
        }
        total
    }
}
