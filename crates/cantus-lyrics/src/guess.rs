//! Lyrics as tokens for the n-gram models that tell languages apart.

use std::collections::BTreeSet;

use cantus_lm::Model;

use crate::{Error, Language, Lyrics, Pronouncer, Word};

/// More words than this do not change the answer.
const ENOUGH_WORDS: usize = 2000;
/// The base-10 log odds by which another language must beat the first, so that "la la la" stays with the first.
const LEAST_LEAD: f64 = 3.0;

impl Lyrics {
    /// The text for a model of spelling: each different word that is probably sung on a line, with a space after
    /// each of its letters.
    pub fn to_letters(&self) -> String {
        let sung_words = self.probably_sung_lines().flat_map(|line| &line.words);
        let words: BTreeSet<String> = sung_words.take(ENOUGH_WORDS).map(Word::plain).collect();
        let mut text = String::new();
        for word in words {
            for letter in word.chars().filter(|&letter| letter.is_alphabetic() || letter == '\'') {
                text.extend([letter, ' ']);
            }
            text.push('\n');
        }
        text
    }

    /// The text for a model of phones: the ARPAbet phones of each line that is probably sung and can be pronounced.
    ///
    /// # Errors
    ///
    /// Those of [`Pronouncer::check_lyrics`].
    pub fn to_phones(&self, pronouncer: &Pronouncer) -> Result<String, Error> {
        pronouncer.check_lyrics(self)?;
        let mut text = String::new();
        for line in self.probably_sung_lines().filter(|line| pronouncer.can_pronounce(line)) {
            for word in &line.words {
                for phone in &pronouncer.pronounce(&word.sung)?[0] {
                    text.extend([phone.name(), " "]);
                }
            }
            text.push('\n');
        }
        Ok(text)
    }

    /// The language whose model of [spelling](Self::to_letters) fits best. Near-ties go to the first.
    pub fn likeliest_language(&self, models: &[(Language, Model)]) -> Language {
        let letters = self.to_letters();
        let mut best_language = Language::default();
        let mut best_score = f64::NEG_INFINITY;
        for (index, (language, model)) in models.iter().enumerate() {
            let lead = if index == 0 { LEAST_LEAD } else { 0.0 };
            let score = lead + letters.lines().map(|word| model.sentence(word)).sum::<f64>();
            if score >= best_score {
                best_language = *language;
                best_score = score;
            }
        }
        best_language
    }
}
