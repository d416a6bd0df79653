//! Static linear interpolation: several models become one that lists all their n-grams.

use crate::error::{Error, require};
use crate::gram::{Gram, Key, MAX_ORDER, ROOT, log10, probability};
use crate::model::Model;
use crate::vocabulary::Vocabulary;

impl Model {
    /// One model for a weighted mean of several. It is exact for every n-gram that one of them lists, and backs
    /// off for the rest. A model gives nothing to a word that it does not know.
    ///
    /// ```
    /// use cantus_lm::{Model, ModelParams};
    ///
    /// let lyrics = ModelParams::new(2).fit("row your boat")?;
    /// let prose = ModelParams::new(2).fit("mind your step")?;
    /// let mixed = Model::interpolate(&[(&lyrics, 0.7), (&prose, 0.3)])?;
    /// assert!(mixed.sentence("your boat") > mixed.sentence("your step"));
    /// # Ok::<(), cantus_lm::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Parameter`] if a weight is negative or not finite, or none is positive.
    pub fn interpolate(parts: &[(&Self, f64)]) -> Result<Self, Error> {
        let total: f64 = parts.iter().map(|(_, weight)| weight).sum();
        let none_negative = parts.iter().all(|&(_, weight)| weight >= 0.0);
        require(
            none_negative && total > 0.0 && total.is_finite(),
            "the weights must not be negative or all zero",
        )?;

        let models: Vec<&Self> = parts.iter().map(|&(model, _)| model).collect();
        let (vocabulary, keys) = union(&models);
        let mut probabilities = vec![0.0; keys.len()];
        for (model, weight) in parts {
            model.add_probabilities(&vocabulary, &keys, weight / total, &mut probabilities);
        }
        let gram = |(key, probability): (Key, f64)| {
            Gram::new(key.history(), key.word(), log10(probability).min(0.0))
        };
        Ok(Self::normalised(vocabulary, keys.into_iter().zip(probabilities).map(gram).collect()))
    }

    /// Adds `weight` times its probability of each n-gram of another model, which has that vocabulary and those keys.
    fn add_probabilities(&self, vocabulary: &Vocabulary, keys: &[Key], weight: f64, sums: &mut [f64]) {
        let own_ids: Vec<Option<u32>> = vocabulary.words().map(|word| self.vocabulary.find(word)).collect();
        let index = self.index();
        // This model's state after each of those n-grams.
        let mut states = Vec::with_capacity(keys.len());
        for (key, sum) in keys.iter().zip(sums) {
            let state = if key.history() == ROOT { ROOT } else { states[key.history() as usize] };
            let id = own_ids[key.word() as usize];
            let transition = index.advance(state, id.unwrap_or(Vocabulary::UNKNOWN));
            if id.is_some() {
                *sum += weight * probability(transition.log10);
            }
            states.push(transition.next);
        }
    }
}

/// All the words and n-grams of the models, numbered afresh.
fn union(models: &[&Model]) -> (Vocabulary, Vec<Key>) {
    let mut vocabulary = Vocabulary::new();
    // For each model, the new number of each of its n-grams so far.
    let mut new_numbers: Vec<Vec<u32>> = Vec::new();
    for model in models {
        new_numbers.push(model.vocabulary.words().map(|word| vocabulary.add(word)).collect());
    }
    let mut keys: Vec<Key> = (0..vocabulary.words().len() as u32).map(|word| Key::new(ROOT, word)).collect();
    for length in 2..=MAX_ORDER {
        let mut own_keys: Vec<Vec<Key>> = Vec::new();
        for (model, numbers) in models.iter().zip(&new_numbers) {
            let new_key = |gram: &Gram| Key::new(numbers[gram.history as usize], numbers[gram.word as usize]);
            own_keys.push(model.grams_of(length).iter().map(new_key).collect());
        }
        let mut merged = own_keys.concat();
        merged.sort_unstable();
        merged.dedup();
        let new_number = |key: Key| (keys.len() + merged.partition_point(|&other| other < key)) as u32;
        for (numbers, own) in new_numbers.iter_mut().zip(own_keys) {
            numbers.extend(own.into_iter().map(new_number));
        }
        keys.extend(merged);
    }
    (vocabulary, keys)
}
