//! Smoothing, in the notation of Chen and Goodman (1998).

use crate::counts::Counts;
use crate::model::{NEVER, ROOT, log10};
use crate::{Error, MAX_ORDER, Model, Vocabulary, require};

/// Katz trusts higher counts as they are.
const KATZ_LIMIT: usize = 5;

/// How probability is set aside for what was not seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Smoothing {
    /// Interpolated modified Kneser-Ney, as KenLM estimates it. An order with too few n-grams to fit its discounts
    /// uses 0.5, 1 and 1.5.
    #[default]
    KneserNey,
    /// Interpolated Witten-Bell, which suits small vocabularies such as phones.
    WittenBell,
    /// Good-Turing discounts with Katz back-off. A count with no usable estimate loses 0.5.
    Katz,
}

/// The settings of estimation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ModelParams {
    /// The longest n-grams, from 1 to 5.
    pub order: usize,
    /// The smoothing.
    pub smoothing: Smoothing,
    /// Rarer words become `<unk>`.
    pub least_count: usize,
    /// So do all but this many of the most frequent.
    pub most_words: usize,
}

impl Smoothing {
    /// What is taken from each count up to the list's length; higher counts lose what the last does.
    fn discounts(self, counts: &[u32]) -> Vec<f64> {
        let mut n = [0.0; KATZ_LIMIT + 2];
        counts.iter().for_each(|&count| n.get_mut(count as usize).into_iter().for_each(|n| *n += 1.0));
        let usable = |count: usize, discount: f64| discount > 0.0 && discount < count as f64;
        let fitted: Vec<f64> = match self {
            Self::WittenBell => Vec::new(),
            Self::KneserNey => {
                let y = n[1] / (n[1] + 2.0 * n[2]);
                let fitted = [1, 2, 3].map(|k| k as f64 - (k + 1) as f64 * y * n[k + 1] / n[k]);
                if (1..).zip(fitted).all(|(k, d)| usable(k, d)) { fitted } else { [0.5, 1.0, 1.5] }.into()
            }
            Self::Katz => {
                let common = (KATZ_LIMIT + 1) as f64 * n[KATZ_LIMIT + 1] / n[1];
                let discount = |k: usize| (k as f64 - (k + 1) as f64 * n[k + 1] / n[k]) / (1.0 - common);
                (1..=KATZ_LIMIT)
                    .map(|k| if usable(k, discount(k)) { discount(k) } else { 0.5 })
                    .chain([0.0])
                    .collect()
            }
        };
        [vec![0.0], fitted].concat()
    }
}

impl ModelParams {
    /// Kneser-Ney smoothing, with every word kept.
    pub fn new(order: usize) -> Self {
        Self { order, smoothing: Smoothing::default(), least_count: 1, most_words: usize::MAX }
    }

    /// Estimates a model from a text with a sentence on each line.
    pub fn fit(&self, text: &str) -> Result<Model, Error> {
        require((1..=MAX_ORDER).contains(&self.order), "the order must be between 1 and 5")?;
        let Counts { mut model, mut counts, tails } = Counts::new(text, self)?;
        let words = model.orders[0].len();
        if self.smoothing == Smoothing::KneserNey {
            // An n-gram that ends longer ones counts once for each word that comes before it.
            tails[words..].iter().for_each(|&tail| counts[tail as usize] = 0);
            tails[words..].iter().for_each(|&tail| counts[tail as usize] += 1);
        }
        let mut probabilities = vec![0.0_f64; counts.len()];
        for order in model.orders.clone() {
            let discounts = self.smoothing.discounts(&counts[order.clone()]);
            let kept = |count: u32| f64::from(count) - discounts[(count as usize).min(discounts.len() - 1)];
            let mut first = order.start;
            while first < order.end {
                let history = model.grams[first].history;
                let group =
                    first..first + model.grams[first..].iter().take_while(|g| g.history == history).count();
                let sum =
                    |term: &dyn Fn(u32) -> f64| counts[group.clone()].iter().map(|&c| term(c)).sum::<f64>();
                let (mut total, all_kept) = (sum(&f64::from), sum(&kept));
                if self.smoothing == Smoothing::WittenBell {
                    total += sum(&|count| f64::from(count > 0));
                } else if all_kept == total {
                    // No count was low enough for Katz to discount.
                    total += 1.0;
                }
                let (spare, mut shorter_total) = (1.0 - all_kept / total, 0.0);
                let backs_off =
                    self.smoothing == Smoothing::Katz && history != ROOT && group.len() < words - 1;
                for gram in group.clone() {
                    let shorter =
                        probabilities.get(tails[gram] as usize).map_or(1.0 / (words - 1) as f64, |&p| p);
                    probabilities[gram] =
                        kept(counts[gram]) / total + if backs_off { 0.0 } else { spare * shorter };
                    model.grams[gram].log10 = log10(probabilities[gram]).min(0.0);
                    shorter_total += shorter;
                }
                if let Some(history) = model.grams.get_mut(history as usize) {
                    history.backoff =
                        log10(if backs_off { spare / (1.0 - shorter_total).max(1e-15) } else { spare });
                }
                first = group.end;
            }
        }
        model.grams[Vocabulary::START as usize].log10 = NEVER;
        Ok(model)
    }
}
