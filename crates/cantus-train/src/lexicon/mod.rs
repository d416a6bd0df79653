//! Builds a language's lexicon from a pronouncing dictionary.

mod ipa;
mod pairing;
mod trees;

use std::path::Path;

use cantus_lyrics::{Dictionary, Language, LetterToSound, Lexicon, Pronouncer, Pronunciation};

use crate::{Error, Report, read_text};

/// One word in this many is left out to measure the letter-to-sound model.
const HELD_OUT: usize = 20;

/// Learns letter-to-sound trees from the entries.
pub fn learn(entries: &[(&str, Pronunciation)]) -> LetterToSound {
    trees::grow(&pairing::pair_letters(entries))
}

/// Builds a lexicon from CMUdict (English) or from rows of a word and its IPA phones.
///
/// English keeps the whole dictionary; Spanish and French keep the words that their trees get wrong. German is
/// pronounced by rule, and its dictionary only measures the rules.
pub fn build(language: Language, source: &Path, report: Report) -> Result<Lexicon, Error> {
    let text = read_text(source)?;
    let dictionary = if language == Language::English {
        Dictionary::parse(&text)?
    } else {
        ipa::dictionary(&text, language)
    };
    let mut entries: Vec<_> = dictionary.entries().collect();
    entries.retain(|(word, _)| word.chars().all(|letter| letter.is_alphabetic() || letter == '\''));
    let words: Vec<_> = entries.chunk_by(|a, b| a.0 == b.0).collect();
    let firsts = |keep: fn(usize) -> bool| {
        words.iter().enumerate().filter(move |(index, _)| keep(*index)).map(|(_, word)| word[0].clone())
    };
    let model = |keep| {
        if language == Language::German {
            LetterToSound::default()
        } else {
            learn(&firsts(keep).collect::<Vec<_>>())
        }
    };

    let letter_to_sound = model(|index| index % HELD_OUT > 0);
    let trial = Pronouncer::new(Lexicon { language, letter_to_sound, ..Lexicon::default() });
    let is_right =
        |word: &str| trial.pronounce(word).is_ok_and(|found| dictionary.get(word).contains(&found[0]));
    let right = firsts(|index| index % HELD_OUT == 0).filter(|(word, _)| is_right(word)).count();
    let held_out = words.len().div_ceil(HELD_OUT);
    report(&format!("{}: {right} of {held_out} held-out words have every phone right", language.code()));

    let letter_to_sound = model(|_| true);
    let is_irregular = |word: &&&[(&str, Pronunciation)]| {
        word.len() > 1 || letter_to_sound.pronounce(word[0].0) != word[0].1
    };
    let dictionary = match language {
        Language::English => dictionary.clone(),
        Language::German => Dictionary::default(),
        _ => words.iter().filter(is_irregular).flat_map(|word| word.iter().cloned()).collect(),
    };
    Ok(Lexicon { language, dictionary, letter_to_sound })
}
