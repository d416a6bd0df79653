//! Pronounces tokens as they are typed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{german, spelling};
use crate::script::{LEAST_LATIN_SHARE, foreign_script};
use crate::text::fold;
use crate::{Dictionary, Error, Language, LetterToSound, Line, Lyrics, Phone, Pronunciation};

/// More alternatives than this slow the search and do not help it.
const MOST_PRONUNCIATIONS: usize = 4;

/// What is known about a language's spelling. German needs neither part: its rules are built in.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Lexicon {
    /// The language.
    pub language: Language,
    /// Words that are looked up.
    pub dictionary: Dictionary,
    /// The grapheme-to-phoneme (G2P) model for all other words.
    pub letter_to_sound: LetterToSound,
}

impl cantus_store::Stored for Lexicon {
    const KIND: [u8; 2] = *b"LX";
    const NAME: &str = "lexicon";
    const VERSION: u32 = 1;
}

/// Gives phones to any word as typed: with punctuation, digits, hyphens, accents or stretched vowels.
///
/// ```
/// use cantus_lyrics::{Dictionary, Language, Lexicon, Phone, Pronouncer};
///
/// let german = Pronouncer::new(Lexicon { language: Language::German, ..Lexicon::default() })
///     .with_dictionary(Dictionary::parse("Baby B EY B IY")?);
/// assert_eq!(german.pronounce("3")?, [Phone::sequence("D HH AY")]);
/// assert_eq!(german.pronounce("baby,")?, [Phone::sequence("B EY B IY")]);
/// # Ok::<(), cantus_lyrics::Error>(())
/// ```
#[derive(Debug, Clone)]
#[doc(alias = "G2P", alias = "phonemizer")]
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

    /// Checks that a token can be pronounced, without the work of pronouncing it.
    ///
    /// # Errors
    ///
    /// [`Error::Script`] if it is in another script than Latin, and not in the user's dictionary.
    pub fn check_script(&self, token: &str) -> Result<(), Error> {
        if token.is_ascii() {
            return Ok(());
        }
        let folded = folded(token);
        if self.custom_entry(&folded).is_some() { Ok(()) } else { require_latin(token, &folded) }
    }

    fn check_line(&self, line: &Line) -> Result<(), Error> {
        line.words.iter().try_for_each(|word| self.check_script(&word.sung))
    }

    /// Whether every word of a line can be pronounced.
    pub fn can_pronounce(&self, line: &Line) -> bool {
        self.check_line(line).is_ok()
    }

    /// Checks that enough of a song can be pronounced to work with it. Credits and translations need not be.
    ///
    /// # Errors
    ///
    /// [`Error::Script`] if less than a fifth of the lines that are probably sung can be pronounced.
    pub fn check_lyrics(&self, lyrics: &Lyrics) -> Result<(), Error> {
        let lines = lyrics.probably_sung_lines().count();
        let pronounced = lyrics.probably_sung_lines().filter(|line| self.can_pronounce(line)).count();
        if pronounced as f32 >= LEAST_LATIN_SHARE * lines as f32 {
            return Ok(());
        }
        lyrics.probably_sung_lines().try_for_each(|line| self.check_line(line))
    }

    fn custom_entry(&self, folded: &str) -> Option<Vec<Pronunciation>> {
        let bare = folded.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '\'');
        let forms = [folded, bare, bare.trim_matches('\'')];
        forms.into_iter().map(|form| self.custom.get(form)).find(|found| !found.is_empty())
    }

    /// The lower-case letters that are sung for a token, with numbers written out, for models that hear letters.
    /// Those that `is_known` refuses lose their accents or are dropped; if none is left, the result is `a`.
    ///
    /// # Errors
    ///
    /// [`Error::Script`] if the token is in another script than Latin.
    pub fn spell(&self, token: &str, is_known: impl Fn(char) -> bool) -> Result<String, Error> {
        let folded = folded(token);
        require_latin(token, &folded)?;
        let parts = spelling::parts(&folded, self.language());
        let words: String = parts.iter().map(|readings| readings[0].as_str()).collect();
        let mut letters = spelling::without_accents(&spelling::without_stretching(&words, 2), &is_known);
        letters.retain(is_known);
        Ok(if letters.is_empty() { "a".into() } else { letters })
    }

    /// One to four pronunciations of a space-separated token, the likeliest first and none of them empty.
    ///
    /// # Errors
    ///
    /// [`Error::Script`] if the token is in another script than Latin, and not in the user's dictionary.
    pub fn pronounce(&self, token: &str) -> Result<Vec<Pronunciation>, Error> {
        let folded = folded(token);
        if let Some(mut found) = self.custom_entry(&folded) {
            found.truncate(MOST_PRONUNCIATIONS);
            return Ok(found);
        }
        require_latin(token, &folded)?;
        let parts = spelling::parts(&folded, self.language());
        let mut found = concatenations(parts.iter().map(|readings| self.pronounce_readings(readings)));
        found.retain(|phones| !phones.is_empty());
        // Even a word of silent letters is sung on something.
        Ok(if found.is_empty() { vec![Phone::sequence("AH")] } else { found })
    }

    /// Pronounces alternative readings of plain words. Each reading's best comes before any reading's second best.
    fn pronounce_readings(&self, readings: &[String]) -> Vec<Pronunciation> {
        let mut of_each_reading = Vec::new();
        for reading in readings {
            let words = reading.split([' ', '-']).filter(|word| !word.is_empty());
            of_each_reading.push(concatenations(words.map(|word| self.pronounce_word(word))));
        }
        let mut found = Vec::new();
        for rank in 0..MOST_PRONUNCIATIONS {
            found.extend(of_each_reading.iter().filter_map(|own| own.get(rank).cloned()));
        }
        found
    }

    /// Pronounces letters and apostrophes.
    fn pronounce_word(&self, word: &str) -> Vec<Pronunciation> {
        let plain = spelling::without_accents(word, |letter| self.has_rules_for(letter));
        let bare = plain.trim_matches('\'');
        let doubled = spelling::without_stretching(bare, 2);
        let single = spelling::without_stretching(bare, 1);
        // `sooo` is `so` and `goood` is `good`, but `oooh` is `ooh`.
        let prefers_single = doubled.ends_with("oo") && doubled.len() > 2;
        let forms: [&str; 5] = if prefers_single {
            [word, &plain, bare, &single, &doubled]
        } else {
            [word, &plain, bare, &doubled, &single]
        };
        let listed = forms.into_iter().map(|form| self.look_up(form)).find(|found| !found.is_empty());
        let mut found = listed.unwrap_or_else(|| match self.language() {
            Language::German => vec![german::pronounce(&single)],
            Language::English => vec![self.lexicon.letter_to_sound.pronounce(&doubled)],
            _ => vec![self.lexicon.letter_to_sound.pronounce(&single)],
        });
        // French singers often give a mute final e its own note.
        let ends_in_e = self.language() == Language::French && bare.trim_end_matches('s').ends_with('e');
        if ends_in_e && found[0].last().is_some_and(|last| !last.is_vowel()) {
            found.push([found[0].clone(), Phone::sequence("AH")].concat());
        }
        found
    }

    fn has_rules_for(&self, letter: char) -> bool {
        match self.language() {
            Language::German => german::LETTERS.contains(letter),
            _ => self.lexicon.letter_to_sound.trees.contains_key(&letter),
        }
    }

    /// Looks a word up, and an English one such as `lovin'` under `loving`.
    fn look_up(&self, word: &str) -> Vec<Pronunciation> {
        let mut found = self.listed(word);
        if found.is_empty()
            && self.language() == Language::English
            && let Some(stem) = word.strip_suffix("in'").or(word.strip_suffix("in"))
        {
            found = self.listed(&format!("{stem}ing"));
            for phones in &mut found {
                phones.pop();
                phones.extend(Phone::sequence("N"));
            }
        }
        found
    }

    fn listed(&self, word: &str) -> Vec<Pronunciation> {
        let custom = self.custom.get(word);
        if custom.is_empty() { self.lexicon.dictionary.get(word) } else { custom }
    }
}

fn folded(token: &str) -> String {
    spelling::without_lookalikes(&fold(token))
}

fn require_latin(token: &str, folded: &str) -> Result<(), Error> {
    match foreign_script(folded) {
        Some(script) => Err(Error::Script { word: token.into(), script }),
        None => Ok(()),
    }
}

/// The first few ways to sing one alternative of each part in turn.
fn concatenations(parts: impl Iterator<Item = Vec<Pronunciation>>) -> Vec<Pronunciation> {
    let mut heads = vec![Vec::new()];
    for tails in parts {
        let mut joined: Vec<Pronunciation> = Vec::new();
        for tail in &tails {
            for head in &heads {
                let phones = [head.as_slice(), tail].concat();
                if joined.len() < MOST_PRONUNCIATIONS && !joined.contains(&phones) {
                    joined.push(phones);
                }
            }
        }
        heads = joined;
    }
    heads
}
