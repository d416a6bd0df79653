//! Makes models smaller.

use crate::error::{Error, require};
use crate::gram::{Gram, ROOT, log10, probability};
use crate::model::{LeftOver, Model};
use crate::vocabulary::Vocabulary;

impl Model {
    /// Entropy pruning (Stolcke, 1998): drops each n-gram whose loss raises the model's perplexity by a share below
    /// `threshold`. Useful values lie between 1e-9 and 1e-5. Every word stays.
    ///
    /// ```
    /// let model = cantus_lm::ModelParams::new(3).fit("row row row your boat")?;
    /// assert!(model.pruned(0.02)?.sizes() < model.sizes());
    /// # Ok::<(), cantus_lm::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Parameter`] if the threshold is negative or NaN.
    pub fn pruned(&self, threshold: f64) -> Result<Self, Error> {
        require(threshold >= 0.0, "the pruning threshold must not be negative")?;
        let index = self.index();
        let joint = self.joint_probabilities();
        let mut keep: Vec<bool> = self.grams.iter().map(|gram| gram.history == ROOT).collect();
        // The longest come first, since an n-gram that stays keeps its history.
        for [histories, order] in self.orders.array_windows().rev() {
            let left_over = self.left_over(index, histories, order);
            for number in order.clone() {
                let gram = &self.grams[number];
                let history = gram.history as usize;
                let own = probability(gram.log10);
                let lower_order = probability(index.lower_order(gram).log10);
                let entropy = relative_entropy(own, lower_order, left_over[history - histories.start]);
                let perplexity_rise = (joint[history] * entropy).exp_m1().max(0.0);
                keep[number] |= perplexity_rise >= threshold;
                keep[history] |= keep[number];
            }
        }
        let grams = self.retained(|number, gram| keep[number].then_some(gram.word));
        Ok(Self::normalised(self.vocabulary.clone(), grams))
    }

    /// The probability of all the words of each n-gram.
    fn joint_probabilities(&self) -> Vec<f64> {
        let mut joint = Vec::with_capacity(self.grams.len());
        for gram in &self.grams {
            // A sentence starts as often as one ends.
            let last =
                if gram.word == Vocabulary::START { &self.grams[Vocabulary::END as usize] } else { gram };
            let history = if gram.history == ROOT { 1.0 } else { joint[gram.history as usize] };
            joint.push(probability(last.log10) * history);
        }
        joint
    }

    /// Drops the words that `keep` refuses, and gives their unigram probability to `<unk>`.
    ///
    /// ```
    /// let model = cantus_lm::ModelParams::new(2).fit("row your boat")?;
    /// assert_eq!(model.restricted(|word| word != "boat").perplexity("your boat")?.unknown, 1);
    /// # Ok::<(), cantus_lm::Error>(())
    /// ```
    pub fn restricted(&self, keep: impl Fn(&str) -> bool) -> Self {
        const UNKNOWN: u32 = Vocabulary::UNKNOWN;
        let (vocabulary, new_ids) = self.vocabulary.restricted(|_, word| keep(word));
        // `<unk>` now stands for other words than it did, so only its unigram stays.
        let mut grams = self.retained(|number, gram| {
            let id = new_ids[gram.word as usize];
            (id != UNKNOWN || number == UNKNOWN as usize).then_some(id)
        });
        let dropped = self.grams.iter().zip(&new_ids).filter(|&(_, &id)| id == UNKNOWN);
        let unknown_probability = dropped.map(|(gram, _)| probability(gram.log10)).sum();
        grams[UNKNOWN as usize].log10 = log10(unknown_probability).min(0.0);
        Self::normalised(vocabulary, grams)
    }

    /// The n-grams for which `new_word` gives a word and whose history stays, renumbered.
    fn retained(&self, new_word: impl Fn(usize, &Gram) -> Option<u32>) -> Vec<Gram> {
        let mut grams = Vec::new();
        let mut new_numbers: Vec<Option<u32>> = Vec::with_capacity(self.grams.len());
        for (number, gram) in self.grams.iter().enumerate() {
            let new_history =
                if gram.history == ROOT { Some(ROOT) } else { new_numbers[gram.history as usize] };
            if let (Some(history), Some(word)) = (new_history, new_word(number, gram)) {
                new_numbers.push(Some(grams.len() as u32));
                grams.push(Gram { history, word, ..*gram });
            } else {
                new_numbers.push(None);
            }
        }
        grams
    }
}

/// How much the distribution after a history changes, in nats, when a word of probability `own` is left to back off.
/// Its own probability changes, and so does the back-off weight of all the words that backed off before.
fn relative_entropy(own: f64, lower_order: f64, left_over: LeftOver) -> f64 {
    let new_weight = (left_over.own + own) / (left_over.lower_order + lower_order);
    let of_word = own * (new_weight * lower_order / own).ln();
    let of_others = left_over.own * (new_weight * left_over.lower_order / left_over.own).ln();
    -(of_word + of_others)
}
