use crate::index::key;
use crate::model::{Gram, ROOT, log10, probability};
use crate::{Error, Model, Vocabulary, require};

impl Model {
    /// One model for a weighted mean of several. It is exact for every n-gram that one of them lists, and backs
    /// off for the rest. A model gives nothing to a word that it does not know.
    pub fn interpolate(parts: &[(&Self, f64)]) -> Result<Self, Error> {
        let total: f64 = parts.iter().map(|part| part.1).sum();
        let valid = total > 0.0 && total.is_finite() && parts.iter().all(|part| part.1 >= 0.0);
        require(valid, "the weights must not be negative or all zero")?;
        let mut vocabulary = Vocabulary::new();
        // The merged number of each part's n-grams.
        let mut numbers: Vec<Vec<u32>> = parts
            .iter()
            .map(|(part, _)| part.vocabulary.words().map(|word| vocabulary.add(word)).collect())
            .collect();
        let mut keys: Vec<u64> = (0..vocabulary.words().len() as u32).map(|word| key(ROOT, word)).collect();
        for order in 1..crate::MAX_ORDER {
            let keys_of = |((part, _), numbers): (&(&Self, f64), &Vec<u32>)| {
                let grams = &part.grams[part.orders.get(order).cloned().unwrap_or_default()];
                grams
                    .iter()
                    .map(|gram| key(numbers[gram.history as usize], numbers[gram.word as usize]))
                    .collect()
            };
            let own: Vec<Vec<u64>> = parts.iter().zip(&numbers).map(keys_of).collect();
            let mut merged = own.concat();
            merged.sort_unstable();
            merged.dedup();
            for (numbers, own) in numbers.iter_mut().zip(own) {
                numbers.extend(
                    own.iter().map(|key| (keys.len() + merged.partition_point(|other| other < key)) as u32),
                );
            }
            keys.extend(merged);
        }

        let mut sums = vec![0.0; keys.len()];
        for (part, weight) in parts {
            let ids: Vec<Option<u32>> = vocabulary.words().map(|word| part.vocabulary.find(word)).collect();
            let mut states = Vec::with_capacity(keys.len());
            for (&key, sum) in keys.iter().zip(&mut sums) {
                let (before, id) =
                    (states.get((key >> 32) as usize).map_or(ROOT, |&state| state), ids[key as u32 as usize]);
                let (score, state) = part.index().advance(before, id.unwrap_or(Vocabulary::UNKNOWN));
                *sum += id.map_or(0.0, |_| weight / total * probability(score));
                states.push(state);
            }
        }
        let gram = |(key, sum): (u64, f64)| Gram {
            history: (key >> 32) as u32,
            word: key as u32,
            log10: log10(sum).min(0.0),
            backoff: 0.0,
        };
        Ok(Self::normalised(vocabulary, keys.into_iter().zip(sums).map(gram).collect()))
    }

    /// Moves the model towards the word frequencies of another, in every history, and so adapts a large general model
    /// to a style of which there is little text (Kneser, Peters and Klakow, 1997). Each probability is multiplied by
    /// the ratio of the word's unigram probabilities to the power of `strength`, from 0 to 1; about 0.5 is usual.
    /// Words that `style` does not know keep a ratio of 1.
    pub fn towards(&self, style: &Self, strength: f64) -> Result<Self, Error> {
        require((0.0..=1.0).contains(&strength), "the strength must be from 0 to 1")?;
        let factor = |(word, own): (&str, &Gram)| match style.vocabulary.find(word) {
            Some(id) => {
                probability((style.grams[id as usize].log10 - own.log10).clamp(-9.0, 9.0)).powf(strength)
            }
            None => 1.0,
        };
        let factors: Vec<f64> = self.vocabulary.words().zip(&self.grams).map(factor).collect();
        let scaled = |gram: &Gram, log10| factors[gram.word as usize] * probability(log10);
        let (index, mut grams) = (self.index(), self.grams.clone());
        // What each history's scaled probabilities sum to.
        let root: f64 = self.grams[self.orders[0].clone()].iter().map(|gram| scaled(gram, gram.log10)).sum();
        let mut totals = Vec::<f64>::new();
        let total = |totals: &[f64], history: u32| totals.get(history as usize).copied().unwrap_or(root);
        for [histories, order] in self.orders.array_windows() {
            for gram in &self.grams[histories.clone()] {
                let tail = if gram.history == ROOT { ROOT } else { index.backed_off(gram).1 };
                totals.push(probability(gram.backoff) * total(&totals, tail));
            }
            for gram in &self.grams[order.clone()] {
                let backed_off = self.grams[gram.history as usize].backoff + index.backed_off(gram).0;
                totals[gram.history as usize] += scaled(gram, gram.log10) - scaled(gram, backed_off);
            }
        }
        for gram in &mut grams {
            gram.log10 = log10(scaled(gram, gram.log10) / total(&totals, gram.history)).min(0.0);
        }
        Ok(Self::normalised(self.vocabulary.clone(), grams))
    }
}
