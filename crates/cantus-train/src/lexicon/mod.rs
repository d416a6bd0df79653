//! Builds a language's lexicon from a pronouncing dictionary.
//!
//! Grapheme-to-phoneme conversion (G2P) is learned as in Black, Lenzo and Pagel (1998): letters are paired with
//! phones, and a decision tree is grown for each letter.

mod ipa;
mod pairing;
mod trees;

use std::path::Path;

use cantus_lyrics::{Dictionary, Language, LetterToSound, Lexicon, Pronouncer, Pronunciation};

use crate::{Error, Report, files};

/// One word in this many is left out to measure the letter-to-sound model.
const HELD_OUT: usize = 20;

/// A word and one way to say it.
pub type Entry<'a> = (&'a str, Pronunciation);

/// Learns letter-to-sound trees from the entries.
///
/// ```
/// use cantus_lyrics::Phone;
///
/// let entries = [("bat", "B AE T"), ("tan", "T AE N")].map(|(word, phones)| (word, Phone::sequence(phones)));
/// assert_eq!(cantus_train::lexicon::learn(&entries).pronounce("nab"), Phone::sequence("N AE B"));
/// ```
#[doc(alias = "G2P")]
pub fn learn(entries: &[Entry]) -> LetterToSound {
    trees::grow(&pairing::pair_letters(entries))
}

/// German is pronounced by rule, and needs no trees.
fn learn_for(language: Language, entries: &[Entry]) -> LetterToSound {
    if language == Language::German { LetterToSound::default() } else { learn(entries) }
}

/// Learns without some of the `entries`, and reports how many of those come out right.
fn measure(language: Language, dictionary: &Dictionary, entries: &[Entry], report: Report) {
    let mut held_out = Vec::new();
    let mut training = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        if index % HELD_OUT == 0 {
            held_out.push(entry.0);
        } else {
            training.push(entry.clone());
        }
    }
    let letter_to_sound = learn_for(language, &training);
    let pronouncer = Pronouncer::new(Lexicon { language, letter_to_sound, ..Lexicon::default() });
    let is_right =
        |word| pronouncer.pronounce(word).is_ok_and(|found| dictionary.get(word).contains(&found[0]));
    let right = held_out.iter().filter(|word| is_right(word)).count();
    report(&format!(
        "{}: {right} of {} held-out words have every phone right",
        language.code(),
        held_out.len()
    ));
}

/// Builds a lexicon from CMUdict (English) or from rows of a word and its IPA phones.
///
/// English keeps the whole dictionary; Spanish and French keep the words that their trees get wrong. German is
/// pronounced by rule, and its dictionary only measures the rules.
///
/// # Errors
///
/// If `source` cannot be read as such a dictionary.
pub fn build(language: Language, source: &Path, report: Report) -> Result<Lexicon, Error> {
    let text = files::read_text(source)?;
    let whole = match language {
        Language::English => Dictionary::parse(&text)?,
        _ => ipa::dictionary(&text, language),
    };
    let mut entries: Vec<Entry> = whole.entries().collect();
    entries.retain(|(word, _)| word.chars().all(|letter| letter.is_alphabetic() || letter == '\''));
    let words: Vec<&[Entry]> = entries.chunk_by(|a, b| a.0 == b.0).collect();
    let first_variants: Vec<Entry> = words.iter().map(|variants| variants[0].clone()).collect();
    measure(language, &whole, &first_variants, report);

    let letter_to_sound = learn_for(language, &first_variants);
    let is_irregular = |variants: &&[Entry]| match variants {
        [(word, phones)] => letter_to_sound.pronounce(word) != *phones,
        _ => true,
    };
    let dictionary = match language {
        Language::English => whole.clone(),
        Language::German => Dictionary::default(),
        _ => words.into_iter().filter(is_irregular).flatten().cloned().collect(),
    };
    Ok(Lexicon { language, dictionary, letter_to_sound })
}
