//! The ways to sing each token of an n-gram model.

use std::collections::BTreeMap;
use std::sync::Arc;

use cantus_hmm::Entry;
use cantus_lm::{Model, Vocabulary};
use cantus_lyrics::{Phone, Pronouncer};

use crate::acoustic::Spelling;
use crate::{Error, RecognitionError};

/// The phones that singers often leave out at the end of a word.
const SWALLOWED: [&str; 3] = ["D", "R", "T"];
/// The natural-log weight of leaving one out. Chosen on real songs.
const SWALLOWING_WEIGHT: f32 = -2.0;

#[derive(Debug, Clone)]
pub(crate) struct Lexicon {
    model: Arc<Model>,
    /// Without one, the tokens are the names of phones.
    pronouncer: Option<Pronouncer>,
    /// The tokens as phones. They are kept, since G2P for a large vocabulary takes a while.
    pronounced: Arc<[Entry]>,
}

/// Whether a token is a word, and not a mark such as `<unk>`, `[noise]` or `++breath++`.
fn is_word(token: &str) -> bool {
    token.contains(char::is_alphanumeric) && !token.starts_with(['<', '[', '+'])
}

/// The phones without the last, if singers leave that out and a vowel remains.
fn without_swallowed(phones: &[Phone]) -> Option<&[Phone]> {
    let (last, rest) = phones.split_last()?;
    let is_swallowed = SWALLOWED.contains(&last.name()) && rest.iter().any(|phone| phone.is_vowel());
    is_swallowed.then_some(rest)
}

impl Lexicon {
    pub fn new(model: Arc<Model>, pronouncer: Option<&Pronouncer>) -> Result<Self, Error> {
        let mut lexicon = Self { model, pronouncer: pronouncer.cloned(), pronounced: Arc::default() };
        let mut entries = Vec::new();
        for (word, token) in lexicon.tokens() {
            let entry = |phones: &[Phone], weight| Entry {
                word: Some(word),
                units: phones.iter().map(|phone| phone.index()).collect(),
                weight,
            };
            for phones in lexicon.pronunciations(token) {
                entries.push(entry(&phones, 0.0));
                if let Some(shorter) = without_swallowed(&phones) {
                    entries.push(entry(shorter, SWALLOWING_WEIGHT));
                }
            }
        }
        if entries.is_empty() {
            let error =
                if lexicon.has_words() { RecognitionError::NoWords } else { RecognitionError::NoPhones };
            return Err(error.into());
        }
        // Each recording's tree sorts them again, which is then quick.
        entries.sort_by(|a, b| a.units.cmp(&b.units));
        lexicon.pronounced = entries.into();
        Ok(lexicon)
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Whether the tokens are words, and not phones.
    pub fn has_words(&self) -> bool {
        self.pronouncer.is_some()
    }

    /// The model's tokens after its marks for unknown words and the ends of a line, with their numbers.
    fn tokens(&self) -> impl Iterator<Item = (u32, &str)> {
        (0..).zip(self.model.vocabulary().words()).skip(Vocabulary::END as usize + 1)
    }

    /// The phones of each way to sing a token. There are none for one that cannot be sung.
    pub fn pronunciations(&self, token: &str) -> Vec<Vec<Phone>> {
        match &self.pronouncer {
            // A word in a script that the pronouncer does not know is left out of the search.
            Some(pronouncer) if is_word(token) => pronouncer.pronounce(token).unwrap_or_default(),
            Some(_) => Vec::new(),
            None => Phone::from_name(token).into_iter().map(|phone| vec![phone]).collect(),
        }
    }

    /// The tokens as the units of an acoustic model.
    pub fn entries(&self, spelling: &Spelling) -> Result<Arc<[Entry]>, RecognitionError> {
        match spelling {
            Spelling::Phones => Ok(self.pronounced.clone()),
            Spelling::Letters(alphabet) => self.spelled(alphabet),
        }
    }

    fn spelled(&self, alphabet: &BTreeMap<char, usize>) -> Result<Arc<[Entry]>, RecognitionError> {
        let pronouncer = self.pronouncer.as_ref().ok_or(RecognitionError::NeedsPhones)?;
        let mut entries = Vec::new();
        for (word, token) in self.tokens().filter(|(_, token)| is_word(token)) {
            let Ok(letters) = pronouncer.spell(token, |letter| alphabet.contains_key(&letter)) else {
                continue;
            };
            let units: Vec<usize> =
                letters.chars().filter_map(|letter| alphabet.get(&letter).copied()).collect();
            if !units.is_empty() {
                entries.push(Entry { word: Some(word), units, weight: 0.0 });
            }
        }
        if entries.is_empty() { Err(RecognitionError::NoWords) } else { Ok(entries.into()) }
    }
}
