//! Fast marginal adaptation, also called unigram rescaling (Kneser, Peters and Klakow, 1997).

use crate::error::{Error, require};
use crate::gram::{Gram, ROOT, log10, probability};
use crate::model::Model;

/// Bounds the ratio of two unigram probabilities, in powers of ten, since either may stand for zero.
const MAX_LOG10_RATIO: f32 = 9.0;

impl Model {
    /// Moves the model towards the word frequencies of another, in every history, and so adapts a large general model
    /// to a style of which there is little text (Kneser, Peters and Klakow, 1997). Each probability is multiplied by
    /// the ratio of the word's unigram probabilities to the power of `strength`, from 0 to 1; about 0.5 is usual.
    /// Words that `style` does not know keep a ratio of 1.
    ///
    /// ```
    /// use cantus_lm::ModelParams;
    ///
    /// let general = ModelParams::new(2).fit("my heart\nmy taxes")?;
    /// let style = ModelParams::new(1).fit("heart heart heart taxes")?;
    /// let adapted = general.adapted_to(&style, 0.5)?;
    /// assert!(adapted.sentence("my heart") > adapted.sentence("my taxes"));
    /// # Ok::<(), cantus_lm::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Parameter`] if the strength is out of range.
    #[doc(alias = "unigram_rescaling", alias = "mdi")]
    pub fn adapted_to(&self, style: &Self, strength: f64) -> Result<Self, Error> {
        require((0.0..=1.0).contains(&strength), "the strength must be from 0 to 1")?;
        let factor = |(word, own): (&str, &Gram)| {
            let Some(id) = style.vocabulary.find(word) else { return 1.0 };
            let log10_ratio = style.grams[id as usize].log10 - own.log10;
            probability(log10_ratio.clamp(-MAX_LOG10_RATIO, MAX_LOG10_RATIO)).powf(strength)
        };
        let factors: Vec<f64> = self.vocabulary.words().zip(&self.grams).map(factor).collect();
        let scaled = |word: u32, log10: f32| factors[word as usize] * probability(log10);

        let totals = self.scaled_totals(scaled);
        let mut grams = self.grams.clone();
        for gram in &mut grams {
            gram.log10 = log10(scaled(gram.word, gram.log10) / totals.after(gram.history)).min(0.0);
        }
        Ok(Self::normalised(self.vocabulary.clone(), grams))
    }

    /// A history's total is that of its suffix times its back-off weight, corrected for the words that it lists. So
    /// no sum runs over the whole vocabulary but the first.
    fn scaled_totals(&self, scaled: impl Fn(u32, f32) -> f64) -> Totals {
        let index = self.index();
        let root = self.grams_of(1).iter().map(|gram| scaled(gram.word, gram.log10)).sum();
        let mut totals = Totals { root, histories: Vec::new() };
        for length in 1..self.orders.len() {
            for history in self.grams_of(length) {
                let backed_off = probability(history.backoff) * totals.after(index.suffix_state(history));
                totals.histories.push(backed_off);
            }
            for gram in self.grams_of(length + 1) {
                let history = gram.history as usize;
                let backed_off = self.grams[history].backoff + index.lower_order(gram).log10;
                totals.histories[history] += scaled(gram.word, gram.log10) - scaled(gram.word, backed_off);
            }
        }
        totals
    }
}

/// What the scaled probabilities of all words sum to after each history.
struct Totals {
    root: f64,
    histories: Vec<f64>,
}

impl Totals {
    fn after(&self, history: u32) -> f64 {
        if history == ROOT { self.root } else { self.histories[history as usize] }
    }
}
