//! The model's form under serde: columns, in which each history is a step from the one before, so that it takes one
//! byte as a variable-length integer.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::gram::{Gram, MAX_ABS_LOG10, MAX_ORDER, ROOT};
use crate::model::Model;
use crate::vocabulary::Vocabulary;

#[derive(Serialize, Deserialize)]
struct Columns {
    vocabulary: Vec<String>,
    /// For the n-grams after the unigrams.
    steps_and_words: Vec<(i32, u32)>,
    log10: Vec<f32>,
    /// Without the zeros at the end.
    backoffs: Vec<f32>,
}

impl Columns {
    fn of(model: &Model) -> Self {
        let mut steps_and_words = Vec::new();
        let mut previous_history = 0;
        for gram in &model.grams[model.vocabulary.words().len()..] {
            steps_and_words.push((gram.history.wrapping_sub(previous_history) as i32, gram.word));
            previous_history = gram.history;
        }
        let weighted = model.grams.iter().rposition(|gram| gram.backoff != 0.0).map_or(0, |last| last + 1);
        Self {
            vocabulary: model.vocabulary.words().map(String::from).collect(),
            steps_and_words,
            log10: model.grams.iter().map(|gram| gram.log10).collect(),
            backoffs: model.grams[..weighted].iter().map(|gram| gram.backoff).collect(),
        }
    }

    /// `None` if the columns are damaged.
    fn into_model(self) -> Option<Model> {
        let mut vocabulary = Vocabulary::new();
        for (word, id) in self.vocabulary.iter().zip(0..) {
            if vocabulary.add(word) != id {
                return None;
            }
        }
        let grams = self.grams(vocabulary.words().len())?;
        let model = Model::new(vocabulary, grams);
        // An n-gram whose history is not in the order before it belongs to no order.
        let all_in_orders = model.sizes().iter().sum::<usize>() == model.grams.len();
        (all_in_orders && model.orders.len() <= MAX_ORDER).then_some(model)
    }

    fn grams(&self, words: usize) -> Option<Vec<Gram>> {
        let (unigram_log10, longer_log10) = self.log10.split_at_checked(words)?;
        if longer_log10.len() != self.steps_and_words.len() {
            return None;
        }
        let mut grams = Vec::with_capacity(self.log10.len());
        grams.extend(unigram_log10.iter().zip(0..).map(|(&log10, word)| Gram::new(ROOT, word, log10)));
        let mut history = 0_u32;
        for (&(step, word), &log10) in self.steps_and_words.iter().zip(longer_log10) {
            history = history.wrapping_add_signed(step);
            grams.push(Gram::new(history, word, log10));
        }
        for (gram, &backoff) in grams.iter_mut().zip(&self.backoffs) {
            gram.backoff = backoff;
        }
        let is_sound = |gram: &Gram| {
            (gram.word as usize) < words
                && gram.log10.abs() < MAX_ABS_LOG10
                && gram.backoff.abs() < MAX_ABS_LOG10
        };
        grams.iter().all(is_sound).then_some(grams)
    }
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Columns::of(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let model = Columns::deserialize(deserializer)?.into_model();
        model.ok_or_else(|| D::Error::custom("the stored n-grams are damaged"))
    }
}

impl cantus_store::Stored for Model {
    const KIND: [u8; 2] = *b"LM";
    const NAME: &str = "language model";
    const VERSION: u32 = 1;
}
