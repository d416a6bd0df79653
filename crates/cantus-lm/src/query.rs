//! Scores words, sentences and texts.

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::gram::ROOT;
use crate::model::Model;
use crate::text::{lines, tokens};
use crate::vocabulary::Vocabulary;

/// What a model remembers of the words so far. Equal states give every continuation the same score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct State(pub u32);

impl State {
    /// No history: the next word gets its unigram probability.
    pub const EMPTY: Self = Self(ROOT);
}

/// How well a model predicts a text.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Perplexity {
    /// Over all words and sentence ends, with unknown words scored as `<unk>`, as in KenLM.
    pub perplexity: f64,
    /// The same without the unknown words.
    pub perplexity_without_unknown: f64,
    /// The share of the words that are out of the vocabulary (OOV).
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

    /// The log probability of a word in a state, and the state after it. The [crate's front page](crate) has an
    /// example.
    #[inline]
    pub fn advance(&self, state: State, word: u32) -> (f32, State) {
        let transition = self.index().advance(state.0, word);
        (transition.log10, State(transition.next))
    }

    /// Each of the words and the sentence's end, with its log probability.
    fn walk(&self, words: impl Iterator<Item = u32>) -> impl Iterator<Item = (u32, f64)> {
        let index = self.index();
        let mut state = self.start().0;
        words.chain([Vocabulary::END]).map(move |word| {
            let transition = index.advance(state, word);
            state = transition.next;
            (word, transition.log10.into())
        })
    }

    /// The log probability of a sentence, its end included.
    pub fn sentence(&self, text: &str) -> f64 {
        // Looking all words up first lets their memory reads overlap.
        let ids: Vec<u32> = tokens(text).map(|token| self.vocabulary.id(token)).collect();
        self.walk(ids.into_iter()).map(|(_, log10)| log10).sum()
    }

    /// Scores a text with a sentence on each line.
    ///
    /// ```
    /// let model = cantus_lm::ModelParams::new(2).fit("row your boat")?;
    /// let result = model.perplexity("row your own boat")?;
    /// assert_eq!(result.oov_rate, 0.25);
    /// assert!(result.perplexity > result.perplexity_without_unknown);
    /// # Ok::<(), cantus_lm::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NoWords`] or [`Error::TooLarge`].
    pub fn perplexity(&self, text: &str) -> Result<Perplexity, Error> {
        let mut totals = Totals::default();
        let mut ids = Vec::new();
        for line in lines(text)? {
            ids.extend(tokens(line).map(|token| self.vocabulary.id(token)));
            if ids.is_empty() {
                continue;
            }
            totals.sentences += 1;
            totals.words += ids.len();
            for (word, log10) in self.walk(ids.drain(..)) {
                totals.log10 += log10;
                if word == Vocabulary::UNKNOWN {
                    totals.unknown += 1;
                    totals.unknown_log10 += log10;
                }
            }
        }
        if totals.words == 0 { Err(Error::NoWords) } else { Ok(totals.perplexity()) }
    }
}

#[derive(Default)]
struct Totals {
    sentences: usize,
    words: usize,
    unknown: usize,
    log10: f64,
    unknown_log10: f64,
}

impl Totals {
    fn perplexity(&self) -> Perplexity {
        // JSON has no infinity.
        let per_prediction = |log10: f64, count: usize| 10_f64.powf(-log10 / count as f64).min(f64::MAX);
        let predictions = self.words + self.sentences;
        Perplexity {
            perplexity: per_prediction(self.log10, predictions),
            perplexity_without_unknown: per_prediction(
                self.log10 - self.unknown_log10,
                predictions - self.unknown,
            ),
            oov_rate: self.unknown as f64 / self.words as f64,
            log10: self.log10,
            sentences: self.sentences,
            words: self.words,
            unknown: self.unknown,
        }
    }
}
