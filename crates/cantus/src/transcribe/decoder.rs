//! An n-gram model with the sounds of its tokens.

use std::ops::Range;
use std::sync::Arc;

use cantus_hmm::{Beam, Entry, LanguageModel, Lattice, LexiconTree};
use cantus_lm::{Model, State, Vocabulary};
use cantus_lyrics::{Phone, Pronouncer};

use crate::acoustic::Spelling;
use crate::{Error, Heard, parallel};

/// The cost of a pause within a line.
const PAUSE: f32 = -1.0;
/// The last sounds of a word that singers leave out, and the cost of that.
const SWALLOWED: [&str; 3] = ["D", "R", "T"];
const SWALLOWING: f32 = -2.0;

#[derive(Debug, Clone)]
pub(crate) struct Decoder {
    pub model: Arc<Model>,
    entries: Arc<[Entry]>,
}

impl LanguageModel for Decoder {
    fn start(&self) -> u32 {
        self.model.start().0
    }

    fn advance(&self, state: u32, word: u32) -> (f32, u32) {
        let (log10, next) = self.model.advance(State(state), word);
        (log10 * std::f32::consts::LN_10, if word == Vocabulary::END { self.start() } else { next.0 })
    }

    fn look_ahead(&self, word: u32) -> f32 {
        self.advance(State::EMPTY.0, word).0
    }
}

impl Decoder {
    /// Without a pronouncer the tokens are phones. Those that cannot be sung, such as `[noise]`, are left out.
    pub fn new(model: Arc<Model>, pronouncer: Option<&Pronouncer>) -> Result<Self, Error> {
        let mut entries = Vec::new();
        for (word, token) in (0..).zip(model.vocabulary().words()).skip(Vocabulary::END as usize + 1) {
            let is_word = token.contains(char::is_alphanumeric) && !token.starts_with(['<', '[', '+']);
            let pronunciations = match pronouncer {
                Some(pronouncer) => pronouncer.pronounce(token).ok().filter(|_| is_word),
                None => Phone::from_name(token).map(|phone| vec![vec![phone]]),
            };
            let entry = |phones: &[Phone], weight| Entry {
                word: Some(word),
                units: phones.iter().map(|phone| phone.index()).collect(),
                weight,
            };
            for phones in pronunciations.into_iter().flatten() {
                entries.push(entry(&phones, 0.0));
                if let [rest @ .., last] = &phones[..]
                    && rest.iter().any(|phone| phone.is_vowel())
                    && SWALLOWED.contains(&last.name())
                {
                    entries.push(entry(rest, SWALLOWING));
                }
            }
        }
        if entries.is_empty() {
            let kind = if pronouncer.is_some() { "words in Latin letters" } else { "ARPAbet phones" };
            return Err(Error::Model(format!(
                "the language model has no {kind}; estimate it from a text of them"
            )));
        }
        entries.sort_by(|a, b| a.units.cmp(&b.units));
        Ok(Self { model, entries: entries.into() })
    }

    /// The units of each way to sing a token.
    pub fn pronunciations(&self, token: &str) -> Vec<Vec<usize>> {
        let word = Some(self.model.vocabulary().id(token));
        self.entries
            .iter()
            .filter(|entry| entry.word == word && entry.weight == 0.0)
            .map(|entry| entry.units.clone())
            .collect()
    }

    /// Decodes each passage, and hands its lattice to `read`.
    pub fn decode<T: Send>(
        &self,
        heard: &Heard,
        passages: &[Range<usize>],
        beam: Beam,
        read: impl Fn(&Range<usize>, Lattice) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        if !matches!(heard.classes().spelling(), Spelling::Phones) || heard.classes().blank().is_some() {
            return Err(Error::Labels(
                "recognition needs scores of phones in every frame, not letters or CTC".into(),
            ));
        }
        // A line ends with a pause, and is no word to be penalised.
        let ways = [(None, PAUSE), (Some(Vocabulary::END), beam.insertion_penalty)];
        let pauses: Vec<Entry> = heard
            .classes()
            .rests()
            .iter()
            .flat_map(|&unit| ways.map(|(word, weight)| Entry { word, units: vec![unit], weight }))
            .collect();
        let tree = LexiconTree::new(self.entries.iter().chain(&pauses), heard.units(), self)?;
        parallel::map_stream(passages.iter().map(Ok), |frames| {
            Ok(read(frames, tree.decode(&heard.excerpt(frames.clone()), self, beam)?))
        })
    }
}
