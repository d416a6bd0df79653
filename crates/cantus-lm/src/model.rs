//! The model, and the back-off weights that normalise it.

use std::ops::Range;
use std::sync::OnceLock;

use crate::gram::{Gram, log10, probability};
use crate::index::Index;
use crate::vocabulary::Vocabulary;

/// The probability that is always left to unseen words, about the rounding of a stored logarithm.
const MIN_LEFT_OVER: f64 = 1e-7;

/// A back-off n-gram model. [`ModelParams::fit`](crate::ModelParams::fit) estimates one, and [`Model::from_arpa`]
/// reads one.
///
/// ```
/// let model = cantus_lm::ModelParams::new(2).fit("la la la")?;
/// // `la` and the three marks; `<s> la`, `la la` and `la </s>`.
/// assert_eq!(model.sizes(), [4, 3]);
/// # Ok::<(), cantus_lm::Error>(())
/// ```
#[derive(Debug, Clone)]
#[doc(alias = "ngram", alias = "LanguageModel")]
pub struct Model {
    pub(crate) vocabulary: Vocabulary,
    /// Shortest first. Unigram `i` is word `i`.
    pub(crate) grams: Vec<Gram>,
    /// The numbers of the n-grams of each order.
    pub(crate) orders: Vec<Range<usize>>,
    /// Built at the first query, which a model that is only written never makes.
    index: OnceLock<Index>,
}

/// The total probability of the words for which a history has no n-gram.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LeftOver {
    /// After the history.
    pub own: f64,
    /// After its suffix.
    pub lower_order: f64,
}

impl Model {
    pub(crate) fn new(vocabulary: Vocabulary, grams: Vec<Gram>) -> Self {
        // Each order is the run of n-grams whose histories lie in the order before.
        let mut orders = Vec::new();
        let mut order = 0..vocabulary.words().len();
        while !order.is_empty() {
            let extends_order = |gram: &&Gram| order.contains(&(gram.history as usize));
            let longer = grams[order.end..].iter().take_while(extends_order).count();
            orders.push(order.clone());
            order = order.end..order.end + longer;
        }
        Self { vocabulary, grams, orders, index: OnceLock::new() }
    }

    /// A model with the back-off weights that make each history's probabilities sum to 1.
    pub(crate) fn normalised(vocabulary: Vocabulary, mut grams: Vec<Gram>) -> Self {
        for gram in &mut grams {
            gram.backoff = 0.0;
        }
        let mut model = Self::new(vocabulary, grams);
        let mut index = model.build_index();
        // Each order's weights depend on those of the shorter ones.
        for [histories, order] in model.orders.array_windows() {
            for (history, left_over) in histories.clone().zip(model.left_over(&index, histories, order)) {
                let backoff = log10(left_over.own / left_over.lower_order);
                model.grams[history].backoff = backoff;
                index.set_backoff(history, backoff);
            }
        }
        model.index = index.into();
        model
    }

    /// What the n-grams of one `order` leave over, for each of their `histories`.
    pub(crate) fn left_over(
        &self,
        index: &Index,
        histories: &Range<usize>,
        order: &Range<usize>,
    ) -> Vec<LeftOver> {
        let mut left_over = vec![LeftOver { own: 1.0, lower_order: 1.0 }; histories.len()];
        for gram in &self.grams[order.clone()] {
            let left = &mut left_over[gram.history as usize - histories.start];
            left.own = (left.own - probability(gram.log10)).max(MIN_LEFT_OVER);
            left.lower_order =
                (left.lower_order - probability(index.lower_order(gram).log10)).max(MIN_LEFT_OVER);
        }
        left_over
    }

    fn build_index(&self) -> Index {
        Index::new(&self.grams, self.vocabulary.words().len())
    }

    pub(crate) fn index(&self) -> &Index {
        self.index.get_or_init(|| self.build_index())
    }

    /// The n-grams of `length` words, from 1. There are none above the model's order.
    pub(crate) fn grams_of(&self, length: usize) -> &[Gram] {
        self.orders.get(length - 1).map_or(&[], |order| &self.grams[order.clone()])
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
