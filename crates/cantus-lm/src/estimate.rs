//! Smoothing, in the notation of Chen and Goodman (1998).
//!
//! Each method takes a discount from the counts after a history. The probability that this frees is shared out as the
//! next lower order would: among all words by the interpolated methods, and among the unseen ones by Katz's.

use std::ops::Range;

use crate::counts::{Counts, numbered};
use crate::error::{Error, require};
use crate::gram::{Gram, LOG10_ZERO, MAX_ORDER, ROOT, log10};
use crate::model::Model;
use crate::params::{ModelParams, Smoothing};
use crate::vocabulary::Vocabulary;

/// Katz trusts higher counts as they are; this is the limit that he suggests.
const KATZ_LIMIT: usize = 5;
/// For counts of 1, 2 and more, where the text is too small to fit them. They are KenLM's.
const FALLBACK_KNESER_NEY_DISCOUNTS: [f64; 3] = [0.5, 1.0, 1.5];
/// For a count whose Good-Turing estimate is out of range.
const FALLBACK_KATZ_DISCOUNT: f64 = 0.5;
/// Keeps a back-off weight finite when the seen words take all of the lower order's probability.
const MIN_UNSEEN_PROBABILITY: f64 = 1e-15;

impl ModelParams {
    /// Estimates a model from a text with a sentence on each line.
    ///
    /// # Errors
    /// [`Error::Parameter`] unless the order is from 1 to 5, [`Error::NoWords`], or [`Error::TooLarge`].
    pub fn fit(&self, text: &str) -> Result<Model, Error> {
        require((1..=MAX_ORDER).contains(&self.order), "the order must be between 1 and 5")?;
        let (vocabulary, ids) = numbered(text, self)?;
        let words = vocabulary.words().len();
        let Counts { grams, mut counts, suffixes } = Counts::new(&ids, words, self.order);
        drop(ids);
        if self.smoothing == Smoothing::KneserNey {
            use_continuation_counts(&mut counts, &suffixes[words..]);
        }

        let mut model = Model::new(vocabulary, grams);
        let probabilities = vec![0.0; counts.len()];
        let mut estimator = Estimator { smoothing: self.smoothing, words, counts, suffixes, probabilities };
        for order in &model.orders {
            estimator.estimate_order(&mut model.grams, order.clone());
        }
        model.grams[Vocabulary::START as usize].log10 = LOG10_ZERO;
        Ok(model)
    }
}

/// An n-gram that is the suffix of longer ones counts once for each word that comes before it.
fn use_continuation_counts(counts: &mut [u32], suffixes: &[u32]) {
    for &suffix in suffixes {
        counts[suffix as usize] = 0;
    }
    for &suffix in suffixes {
        counts[suffix as usize] += 1;
    }
}

/// What is taken from counts of 0, 1, 2 and so on. Higher counts lose what the last does.
struct Discounts(Vec<f64>);

impl Discounts {
    fn fit(smoothing: Smoothing, counts: &[u32]) -> Self {
        // `n[k]` n-grams were seen `k` times.
        let mut n = [0.0; KATZ_LIMIT + 2];
        for &count in counts {
            if let Some(n) = n.get_mut(count as usize) {
                *n += 1.0;
            }
        }
        let is_usable = |count: usize, discount: f64| discount > 0.0 && discount < count as f64;
        let mut discounts = vec![0.0];
        match smoothing {
            Smoothing::WittenBell => {}
            Smoothing::KneserNey => {
                let y = n[1] / (n[1] + 2.0 * n[2]);
                let fitted = [1, 2, 3].map(|k| k as f64 - (k + 1) as f64 * y * n[k + 1] / n[k]);
                let all_usable = (1..).zip(fitted).all(|(k, discount)| is_usable(k, discount));
                discounts.extend(if all_usable { fitted } else { FALLBACK_KNESER_NEY_DISCOUNTS });
            }
            Smoothing::Katz => {
                let trusted_share = (KATZ_LIMIT + 1) as f64 * n[KATZ_LIMIT + 1] / n[1];
                for k in 1..=KATZ_LIMIT {
                    let good_turing = (k + 1) as f64 * n[k + 1] / n[k];
                    let discount = (k as f64 - good_turing) / (1.0 - trusted_share);
                    discounts.push(if is_usable(k, discount) { discount } else { FALLBACK_KATZ_DISCOUNT });
                }
                discounts.push(0.0);
            }
        }
        Self(discounts)
    }

    fn apply(&self, count: u32) -> f64 {
        f64::from(count) - self.0[(count as usize).min(self.0.len() - 1)]
    }
}

/// Each list has an entry for every n-gram.
struct Estimator {
    smoothing: Smoothing,
    /// The size of the vocabulary.
    words: usize,
    counts: Vec<u32>,
    suffixes: Vec<u32>,
    /// Filled order by order, in full precision.
    probabilities: Vec<f64>,
}

impl Estimator {
    fn estimate_order(&mut self, grams: &mut [Gram], order: Range<usize>) {
        let discounts = Discounts::fit(self.smoothing, &self.counts[order.clone()]);
        let mut first = order.start;
        while first < order.end {
            let history = grams[first].history;
            let end = first + grams[first..].iter().take_while(|gram| gram.history == history).count();
            self.estimate_history(grams, first..end, &discounts);
            first = end;
        }
    }

    /// Sets the probabilities of the n-grams of one history, and that history's back-off weight.
    fn estimate_history(&mut self, grams: &mut [Gram], group: Range<usize>, discounts: &Discounts) {
        let history = grams[group.start].history;
        let counts = &self.counts[group.clone()];
        let discounted_total: f64 = counts.iter().map(|&count| discounts.apply(count)).sum();
        let total = self.denominator(counts, discounted_total);
        let freed = 1.0 - discounted_total / total;
        // Every token but `<s>` can be predicted.
        let predictable = self.words - 1;
        let backs_off = self.smoothing == Smoothing::Katz && history != ROOT && group.len() < predictable;

        let mut lower_order_total = 0.0;
        for gram in group {
            let lower_order = match self.suffixes[gram] {
                ROOT => 1.0 / predictable as f64,
                suffix => self.probabilities[suffix as usize],
            };
            let interpolated = if backs_off { 0.0 } else { freed * lower_order };
            self.probabilities[gram] = discounts.apply(self.counts[gram]) / total + interpolated;
            grams[gram].log10 = log10(self.probabilities[gram]).min(0.0);
            lower_order_total += lower_order;
        }
        if history != ROOT {
            let unseen = (1.0 - lower_order_total).max(MIN_UNSEEN_PROBABILITY);
            grams[history as usize].backoff = log10(if backs_off { freed / unseen } else { freed });
        }
    }

    /// What the discounted counts of one history are divided by. It is always more than their sum.
    fn denominator(&self, counts: &[u32], discounted_total: f64) -> f64 {
        let total: f64 = counts.iter().copied().map(f64::from).sum();
        if self.smoothing == Smoothing::WittenBell {
            // Each word's first sighting also counts as a sighting of something new.
            total + counts.iter().filter(|&&count| count > 0).count() as f64
        } else if discounted_total == total {
            // No count was low enough for Katz to discount.
            total + 1.0
        } else {
            total
        }
    }
}
