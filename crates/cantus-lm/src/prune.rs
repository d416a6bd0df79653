//! Makes models smaller.

use crate::model::{Gram, ROOT, log10, probability};
use crate::{Error, Model, Vocabulary, require};

impl Model {
    /// Drops each n-gram whose loss raises the model's perplexity by a share below `threshold` (Stolcke, 1998).
    /// Useful values lie between 1e-9 and 1e-5. Every word stays.
    pub fn pruned(&self, threshold: f64) -> Result<Self, Error> {
        require(threshold >= 0.0, "the pruning threshold must not be negative")?;
        let index = self.index();
        let mut joint = Vec::<f64>::with_capacity(self.grams.len());
        for gram in &self.grams {
            // A sentence starts as often as one ends.
            let own =
                if gram.word == Vocabulary::START { &self.grams[Vocabulary::END as usize] } else { gram };
            joint.push(probability(own.log10) * joint.get(gram.history as usize).unwrap_or(&1.0));
        }
        let mut keep: Vec<bool> = self.grams.iter().map(|gram| gram.history == ROOT).collect();
        for [histories, order] in self.orders.array_windows().rev() {
            let left = self.left_over(index, histories, order);
            for (number, gram) in order.clone().zip(&self.grams[order.clone()]) {
                let history = gram.history as usize;
                let [own_left, shorter_left] = left[history - histories.start];
                let (own, shorter) = (probability(gram.log10), probability(index.backed_off(gram).0));
                let weight = (own_left + own) / (shorter_left + shorter);
                let change =
                    own * (weight * shorter / own).ln() + own_left * (weight * shorter_left / own_left).ln();
                keep[number] |= (-joint[history] * change).exp_m1().max(0.0) >= threshold;
                keep[history] |= keep[number];
            }
        }
        Ok(Self::normalised(
            self.vocabulary.clone(),
            self.retained(|number, gram| keep[number].then_some(gram.word)),
        ))
    }

    /// Drops the words that `keep` refuses, and gives their unigram probability to `<unk>`.
    pub fn restricted(&self, keep: impl Fn(&str) -> bool) -> Self {
        let (vocabulary, ids) = self.vocabulary.restricted(|_, word| keep(word));
        let mut grams = self.retained(|_, gram| {
            Some(ids[gram.word as usize])
                .filter(|&id| id != Vocabulary::UNKNOWN || (gram.history, gram.word) == (ROOT, id))
        });
        let dropped = self.grams.iter().zip(&ids).filter(|(_, id)| **id == Vocabulary::UNKNOWN);
        grams[0].log10 = log10(dropped.map(|(gram, _)| probability(gram.log10)).sum()).min(0.0);
        Self::normalised(vocabulary, grams)
    }

    /// The n-grams for which `new_word` gives a word and whose history stays, renumbered.
    fn retained(&self, new_word: impl Fn(usize, &Gram) -> Option<u32>) -> Vec<Gram> {
        let (mut grams, mut numbers) = (Vec::new(), Vec::<Option<u32>>::with_capacity(self.grams.len()));
        for (number, gram) in self.grams.iter().enumerate() {
            let history = numbers.get(gram.history as usize).copied().unwrap_or(Some(ROOT));
            let kept =
                history.zip(new_word(number, gram)).map(|(history, word)| Gram { history, word, ..*gram });
            numbers.push(kept.map(|_| grams.len() as u32));
            grams.extend(kept);
        }
        grams
    }
}
