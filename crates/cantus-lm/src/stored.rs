//! The model's form under serde: columns, with each history as a step from the one before.

use serde::{Deserialize, Serialize};

use crate::model::{Gram, ROOT};
use crate::{Error, MAX_ORDER, Model, Vocabulary, require};

#[derive(Serialize, Deserialize)]
pub struct Stored {
    vocabulary: Vec<String>,
    /// For the n-grams after the unigrams.
    steps_and_words: Vec<(i32, u32)>,
    log10: Vec<f32>,
    /// Without the zeros at the end.
    backoffs: Vec<f32>,
}

impl From<Model> for Stored {
    fn from(Model { vocabulary, grams, orders, .. }: Model) -> Self {
        let mut last = 0;
        let step = |gram: &Gram| {
            (gram.history.wrapping_sub(std::mem::replace(&mut last, gram.history)) as i32, gram.word)
        };
        let weighted = grams.iter().rposition(|gram| gram.backoff != 0.0).map_or(0, |last| last + 1);
        Self {
            vocabulary: vocabulary.words().map(Into::into).collect(),
            steps_and_words: grams[orders[0].end..].iter().map(step).collect(),
            log10: grams.iter().map(|gram| gram.log10).collect(),
            backoffs: grams[..weighted].iter().map(|gram| gram.backoff).collect(),
        }
    }
}

impl TryFrom<Stored> for Model {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        let mut vocabulary = Vocabulary::new();
        let in_order = stored.vocabulary.iter().zip(0..).all(|(word, id)| vocabulary.add(word) == id);
        let (words, mut history) = (vocabulary.words().len() as u32, 0_u32);
        let longer = stored.steps_and_words.iter().map(|&(step, word)| {
            history = history.wrapping_add_signed(step);
            (history, word)
        });
        let weights = stored.log10.into_iter().zip(stored.backoffs.into_iter().chain(std::iter::repeat(0.0)));
        let all = (0..words).map(|word| (ROOT, word)).chain(longer).zip(weights);
        let grams: Vec<Gram> =
            all.map(|((history, word), (log10, backoff))| Gram { history, word, log10, backoff }).collect();
        let is_sound = |gram: &Gram| gram.word < words && gram.log10.abs() < 1e4 && gram.backoff.abs() < 1e4;
        let is_whole = grams.len() == words as usize + stored.steps_and_words.len();
        require(in_order && is_whole && grams.iter().all(is_sound), "the stored n-grams are damaged")?;
        let model = Self::new(vocabulary, grams);
        let is_layered =
            model.orders.len() <= MAX_ORDER && model.sizes().iter().sum::<usize>() == model.grams.len();
        require(is_layered, "the stored n-grams are out of order").map(|()| model)
    }
}

impl cantus_store::Stored for crate::Model {
    const KIND: [u8; 2] = *b"LM";
    const NAME: &str = "language model";
    const VERSION: u32 = 1;
}
