use serde::{Deserialize, Serialize};

use crate::model::ROOT;
use crate::{Error, Model, Vocabulary, lines, tokens};

/// What a model remembers of the words so far. Equal states give every continuation the same score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct State(pub u32);

impl State {
    /// No history: the next word gets its unigram probability.
    pub const EMPTY: Self = Self(ROOT);
}

/// How well a model predicts a text.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Perplexity {
    /// Over all words and sentence ends, with unknown words scored as `<unk>`, as in KenLM.
    pub perplexity: f64,
    /// The same without the unknown words.
    pub perplexity_without_unknown: f64,
    /// The share of the words that are out of the vocabulary.
    pub oov_rate: f64,
    /// The text's log probability.
    pub log10: f64,
    /// Its sentences.
    pub sentences: usize,
    /// Its words.
    pub words: usize,
    /// Those out of the vocabulary.
    pub unknown: usize,
}

impl Model {
    /// The state at the start of a sentence.
    pub fn start(&self) -> State {
        self.advance(State::EMPTY, Vocabulary::START).1
    }

    /// The log probability of a word in a state, and the state after it.
    #[inline]
    pub fn advance(&self, state: State, word: u32) -> (f32, State) {
        let (log10, next) = self.index().advance(state.0, word);
        (log10, State(next))
    }

    /// Each of the words and the sentence's end, with its log probability.
    fn walk(&self, words: impl Iterator<Item = u32>) -> impl Iterator<Item = (u32, f64)> {
        let (index, mut state) = (self.index(), self.start().0);
        words.chain([Vocabulary::END]).map(move |word| {
            let log10;
            (log10, state) = index.advance(state, word);
            (word, log10.into())
        })
    }

    /// The log probability of a sentence, its end included.
    pub fn sentence(&self, text: &str) -> f64 {
        // Looking all words up first lets their memory reads overlap.
        let ids: Vec<u32> = tokens(text).map(|token| self.vocabulary.id(token)).collect();
        self.walk(ids.into_iter()).map(|(_, log10)| log10).sum()
    }

    /// Scores a text with a sentence on each line.
    pub fn perplexity(&self, text: &str) -> Result<Perplexity, Error> {
        let (mut sentences, mut words, mut unknown, mut log10, mut unknown_log10) = (0, 0, 0, 0.0, 0.0);
        let mut ids = Vec::new();
        for line in lines(text)? {
            ids.extend(tokens(line).map(|token| self.vocabulary.id(token)));
            if ids.is_empty() {
                continue;
            }
            (sentences, words) = (sentences + 1, words + ids.len());
            for (word, score) in self.walk(ids.drain(..)) {
                log10 += score;
                if word == Vocabulary::UNKNOWN {
                    (unknown, unknown_log10) = (unknown + 1, unknown_log10 + score);
                }
            }
        }
        if words == 0 {
            return Err(Error::NoWords);
        }
        let over = |log10: f64, count: usize| 10_f64.powf(-log10 / count as f64).min(f64::MAX);
        Ok(Perplexity {
            perplexity: over(log10, words + sentences),
            perplexity_without_unknown: over(log10 - unknown_log10, words + sentences - unknown),
            oov_rate: unknown as f64 / words as f64,
            log10,
            sentences,
            words,
            unknown,
        })
    }
}
