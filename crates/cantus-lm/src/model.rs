use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::Vocabulary;
use crate::index::Index;
use crate::stored::Stored;

/// The empty history.
pub(crate) const ROOT: u32 = u32::MAX;
/// Stands for a probability of zero, as in other toolkits.
pub(crate) const NEVER: f32 = -99.0;

/// An n-gram: an earlier one, and a word that follows it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Gram {
    pub history: u32,
    pub word: u32,
    pub log10: f32,
    pub backoff: f32,
}

pub(crate) fn log10(probability: f64) -> f32 {
    (probability.log10() as f32).max(NEVER)
}

pub(crate) fn probability(log10: f32) -> f64 {
    (f64::from(log10) * std::f64::consts::LN_10).exp()
}

/// A back-off n-gram model.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Model {
    pub(crate) vocabulary: Vocabulary,
    /// Shortest first. Unigram `i` is word `i`.
    pub(crate) grams: Vec<Gram>,
    /// The n-grams of each order.
    pub(crate) orders: Vec<Range<usize>>,
    /// Built at the first query, which a model that is only written never makes.
    index: OnceLock<Index>,
}

impl Model {
    pub(crate) fn new(vocabulary: Vocabulary, grams: Vec<Gram>) -> Self {
        let mut orders = Vec::new();
        let mut order = 0..vocabulary.words().len();
        while !order.is_empty() {
            let longer =
                grams[order.end..].iter().take_while(|gram| order.contains(&(gram.history as usize)));
            let next = order.end..order.end + longer.count();
            orders.push(std::mem::replace(&mut order, next));
        }
        Self { vocabulary, grams, orders, index: OnceLock::new() }
    }

    /// A model with the back-off weights that make each history's probabilities sum to 1.
    pub(crate) fn normalised(vocabulary: Vocabulary, mut grams: Vec<Gram>) -> Self {
        grams.iter_mut().for_each(|gram| gram.backoff = 0.0);
        let mut model = Self::new(vocabulary, grams);
        let mut index = Index::new(&model);
        for [histories, order] in model.orders.array_windows() {
            let left = model.left_over(&index, histories, order);
            for (history, [own, shorter]) in histories.clone().zip(left) {
                model.grams[history].backoff = log10(own / shorter);
                index.set_backoff(history, model.grams[history].backoff);
            }
        }
        model.index = index.into();
        model
    }

    /// For each history, the probability that its n-grams leave to other words, after it and after its tail.
    pub(crate) fn left_over(
        &self,
        index: &Index,
        histories: &Range<usize>,
        order: &Range<usize>,
    ) -> Vec<[f64; 2]> {
        let mut left = vec![[1.0_f64; 2]; histories.len()];
        for gram in &self.grams[order.clone()] {
            let [own, shorter] = &mut left[gram.history as usize - histories.start];
            // Rounding must not leave nothing.
            *own = (*own - probability(gram.log10)).max(1e-7);
            *shorter = (*shorter - probability(index.backed_off(gram).0)).max(1e-7);
        }
        left
    }

    pub(crate) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self))
    }

    /// The tokens that it knows.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The number of n-grams of each order, from 1 to the model's.
    pub fn sizes(&self) -> Vec<usize> {
        self.orders.iter().map(Range::len).collect()
    }
}
