//! Text as tokens for the models that tell languages apart.

use cantus_lm::Model;

use crate::{Error, Language, Lyrics, Pronouncer};

/// More words than this do not change the answer.
const ENOUGH_WORDS: usize = 2000;
/// The base-10 log odds that another language must have over the first.
const LEAST_LEAD: f64 = 3.0;

impl Lyrics {
    /// Each different word on a line, with a space between its letters: the text of a model of spelling.
    pub fn to_letters(&self) -> String {
        let words: std::collections::BTreeSet<String> =
            self.words().take(ENOUGH_WORDS).map(|word| word.plain()).collect();
        let spaced = |word: &String| {
            word.chars()
                .filter(|c| c.is_alphabetic() || *c == '\'')
                .flat_map(|c| [c, ' '])
                .collect::<String>()
        };
        words.iter().map(|word| spaced(word) + "\n").collect()
    }

    /// The ARPAbet phones of each line: the text of a model of phones.
    pub fn to_phones(&self, pronouncer: &Pronouncer) -> Result<String, Error> {
        let mut text = String::new();
        for line in self.lines() {
            for word in &line.words {
                text.extend(
                    pronouncer.pronounce(&word.sung)?[0].iter().flat_map(|phone| [phone.name(), " "]),
                );
            }
            text.push('\n');
        }
        Ok(text)
    }

    /// The language whose model of [spelling](Self::to_letters) fits best. Near-ties, as on "la la la", go to the first.
    pub fn likeliest_language(&self, models: &[(Language, Model)]) -> Language {
        let letters = self.to_letters();
        let score = |(index, (language, model)): (usize, &(Language, Model))| {
            (
                letters.lines().map(|word| model.sentence(word)).sum::<f64>()
                    + if index == 0 { LEAST_LEAD } else { 0.0 },
                *language,
            )
        };
        models.iter().enumerate().map(score).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
    }
}
