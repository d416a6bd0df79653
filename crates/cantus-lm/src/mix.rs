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
}
