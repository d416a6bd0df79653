//! Sets of transcribed speech.

use std::collections::HashMap;
use std::path::Path;

use cantus_lyrics::{Language, Pronunciation};

use super::espeak;
use super::index::{Row, load_rows};
use crate::{Error, files};

/// How to find the phones of an utterance's words.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Reading {
    /// By the lexicon of its language.
    Lexicon(Language),
    /// They are given word by word, since the language has no lexicon.
    Given(Vec<Pronunciation>),
}

/// Speech whose words are known, but not their times.
#[derive(Debug, Clone)]
pub struct Utterance {
    /// Mono samples at the models' rate.
    pub samples: Vec<f32>,
    /// The words.
    pub text: String,
    /// How they are pronounced.
    pub reading: Reading,
    /// Who speaks, where the set says.
    pub speaker: Option<String>,
}

impl Utterance {
    fn from_row(row: &Row, reading: Reading) -> Result<Self, Error> {
        let text = row.field("text")?.into();
        let speaker = row.optional("speaker").map(String::from);
        Ok(Self { samples: row.samples()?, text, reading, speaker })
    }
}

/// Whether a speaker is in the half of Common Voice that is kept for measuring. Only that corpus has identifiers of
/// eight hexadecimal digits.
///
/// ```
/// use cantus_train::corpus::is_held_out;
///
/// assert!(is_held_out("e59d1731") && !is_held_out("9febff4e") && !is_held_out("0001"));
/// ```
pub fn is_held_out(speaker: &str) -> bool {
    speaker.len() == 8 && u32::from_str_radix(speaker, 16).is_ok_and(|number| number % 2 == 1)
}

/// Reads a set with the columns `path`, `text` and, unless it is English, `language`.
///
/// # Errors
///
/// If the index or a recording cannot be read, a column is missing, or a language has no lexicon.
pub fn transcribed(folder: &Path) -> Result<Vec<Utterance>, Error> {
    load_rows(folder, |row| {
        let language = match row.optional("language") {
            Some(code) => code.parse()?,
            None => Language::English,
        };
        Utterance::from_row(row, Reading::Lexicon(language)).map(Some)
    })
}

/// Reads those recordings of a set that the file `pronunciations` has, as `pronounce-others` writes it.
pub fn pronounced(folder: &Path, pronunciations: &Path) -> Result<Vec<Utterance>, Error> {
    let table = files::read_text(pronunciations)?;
    let ipa_of_path: HashMap<&str, &str> = table.lines().filter_map(|line| line.split_once('\t')).collect();
    load_rows(folder, |row| {
        let words = ipa_of_path.get(row.field("path")?).and_then(|ipa| espeak::words(ipa));
        words.map(|words| Utterance::from_row(row, Reading::Given(words))).transpose()
    })
}

/// Reads the telephone prompts that `fetch-debian` puts in `folder`.
pub fn prompts(folder: &Path, language: Language) -> Result<Vec<Utterance>, Error> {
    let recordings = folder.join(language.code());
    let list = files::read_text(&recordings.with_extension("txt"))?;
    let mut utterances = Vec::new();
    for (name, text) in list.lines().filter_map(|line| line.split_once(": ")) {
        let has_sound_effect = text.contains(['[', '(', '<', '*', '#']);
        let path = recordings.join(format!("{name}.wav"));
        if !has_sound_effect && path.is_file() {
            let samples = files::decode(&path)?.to_mono();
            let reading = Reading::Lexicon(language);
            utterances.push(Utterance { samples, text: text.into(), reading, speaker: None });
        }
    }
    Ok(utterances)
}
