use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{german, spelling};
use crate::{Dictionary, Error, Language, LetterToSound, Phone, Pronunciation};

/// More alternatives than this slow the search and do not help it.
const MOST_PRONUNCIATIONS: usize = 4;

/// What is known about a language's spelling. German needs neither part: its rules are built in.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Lexicon {
    /// The language.
    pub language: Language,
    /// Words that are looked up.
    pub dictionary: Dictionary,
    /// The model for all other words.
    pub letter_to_sound: LetterToSound,
}

/// Gives phones to any word as typed: with punctuation, digits, hyphens, accents or stretched vowels.
#[derive(Debug, Clone)]
pub struct Pronouncer {
    lexicon: Arc<Lexicon>,
    custom: Dictionary,
}

impl Pronouncer {
    /// A pronouncer over a lexicon, which clones share.
    pub fn new(lexicon: impl Into<Arc<Lexicon>>) -> Self {
        Self { lexicon: lexicon.into(), custom: Dictionary::default() }
    }

    /// Looks words up in `dictionary` first.
    pub fn with_dictionary(self, dictionary: Dictionary) -> Self {
        Self { custom: dictionary, ..self }
    }

    /// The language.
    pub fn language(&self) -> Language {
        self.lexicon.language
    }

    /// Refuses a token in another script than Latin, unless the user's dictionary holds it.
    pub fn check_script(&self, token: &str) -> Result<(), Error> {
        let folded = folded(token);
        if self.custom_entry(&folded).is_some() { Ok(()) } else { require_latin(token, &folded) }
    }

    fn custom_entry(&self, folded: &str) -> Option<Vec<Pronunciation>> {
        let bare = folded.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '\'');
        [folded, bare, bare.trim_matches('\'')]
            .into_iter()
            .map(|form| self.custom.get(form))
            .find(|found| !found.is_empty())
    }

    /// The lower-case letters that are sung for a token, with numbers written out, for models that hear letters.
    /// Those that `is_known` refuses lose their accents or are dropped; if none is left, the result is `a`.
    pub fn spell(&self, token: &str, is_known: impl Fn(char) -> bool) -> Result<String, Error> {
        let folded = folded(token);
        require_latin(token, &folded)?;
        let words: String = spelling::parts(&folded, self.language())
            .into_iter()
            .map(|mut readings| readings.swap_remove(0))
            .collect();
        let mut letters = spelling::without_accents(&spelling::without_stretching(&words, 2), &is_known);
        letters.retain(is_known);
        Ok(if letters.is_empty() { "a".into() } else { letters })
    }

    /// One to four pronunciations of a space-separated token, none of them empty.
    pub fn pronounce(&self, token: &str) -> Result<Vec<Pronunciation>, Error> {
        let folded = folded(token);
        if let Some(mut found) = self.custom_entry(&folded) {
            found.truncate(MOST_PRONUNCIATIONS);
            return Ok(found);
        }
        require_latin(token, &folded)?;
        let reading = |words: &String| {
            in_turn(words.split([' ', '-']).filter(|word| !word.is_empty()).map(|word| self.word(word)))
        };
        let part = |readings: &Vec<String>| {
            // Each reading's best comes before any reading's second best.
            let all: Vec<_> = readings.iter().map(reading).collect();
            (0..MOST_PRONUNCIATIONS)
                .flat_map(|rank| all.iter().filter_map(move |found| found.get(rank).cloned()))
                .collect()
        };
        let mut found = in_turn(spelling::parts(&folded, self.language()).iter().map(part));
        found.retain(|phones| !phones.is_empty());
        // Even a word of silent letters is sung on something.
        Ok(if found.is_empty() { vec![Phone::sequence("AH")] } else { found })
    }

    /// Pronounces letters and apostrophes.
    fn word(&self, word: &str) -> Vec<Pronunciation> {
        let trees = &self.lexicon.letter_to_sound.trees;
        let is_german = self.language() == Language::German;
        let known =
            |letter| if is_german { german::LETTERS.contains(letter) } else { trees.contains_key(&letter) };
        let plain = spelling::without_accents(word, known);
        let bare = plain.trim_matches('\'');
        let [doubled, single] = [2, 1].map(|keep| spelling::without_stretching(bare, keep));
        // `sooo` is `so` and `goood` is `good`, but `oooh` is `ooh`.
        let stretched = if doubled.ends_with("oo") && doubled.len() > 2 {
            [&single, &doubled]
        } else {
            [&doubled, &single]
        };
        let listed =
            [word, &plain, bare, stretched[0], stretched[1]].into_iter().map(|form| self.look_up(form));
        let mut found = listed.into_iter().find(|found| !found.is_empty()).unwrap_or_else(|| {
            let form = if self.language() == Language::English { &doubled } else { &single };
            vec![if is_german {
                german::pronounce(form)
            } else {
                self.lexicon.letter_to_sound.pronounce(form)
            }]
        });
        // French singers often give a mute final e its own note.
        let mute_e = self.language() == Language::French && bare.trim_end_matches('s').ends_with('e');
        if let Some(first) =
            found.first().filter(|phones| mute_e && phones.last().is_some_and(|last| !last.is_vowel()))
        {
            found.push([first.clone(), Phone::sequence("AH")].concat());
        }
        found
    }

    fn look_up(&self, word: &str) -> Vec<Pronunciation> {
        let listed = |word: &str| {
            Some(self.custom.get(word))
                .filter(|found| !found.is_empty())
                .unwrap_or_else(|| self.lexicon.dictionary.get(word))
        };
        let found = listed(word);
        let stem = word.strip_suffix("in'").or(word.strip_suffix("in"));
        match stem.filter(|_| found.is_empty() && self.language() == Language::English) {
            Some(stem) => {
                let with_n =
                    |phones: Pronunciation| [&phones[..phones.len() - 1], &Phone::sequence("N")].concat();
                listed(&format!("{stem}ing")).into_iter().map(with_n).collect()
            }
            None => found,
        }
    }
}

fn folded(token: &str) -> String {
    spelling::without_lookalikes(&spelling::fold(token))
}

fn require_latin(token: &str, folded: &str) -> Result<(), Error> {
    spelling::foreign_script(folded)
        .map_or(Ok(()), |script| Err(Error::Script { word: token.into(), script }))
}

/// The first few ways to sing one alternative of each part in turn.
fn in_turn(parts: impl Iterator<Item = Vec<Pronunciation>>) -> Vec<Pronunciation> {
    parts.fold(vec![Vec::new()], |heads, tails| {
        let mut joined: Vec<Pronunciation> = Vec::new();
        for phones in
            tails.iter().flat_map(|tail| heads.iter().map(move |head| [head.as_slice(), tail].concat()))
        {
            if joined.len() < MOST_PRONUNCIATIONS && !joined.contains(&phones) {
                joined.push(phones);
            }
        }
        joined
    })
}

impl cantus_store::Stored for crate::Lexicon {
    const KIND: [u8; 2] = *b"LX";
    const NAME: &str = "lexicon";
    const VERSION: u32 = 1;
}
