//! The lexicons and the models of spelling that are compiled in.

use std::sync::OnceLock;

use cantus_lm::Model;
use cantus_models_lexicon::{LETTERS, LEXICONS};
use cantus_store::{Error, Stored};

use crate::{Language, Lexicon, Lyrics, Pronouncer};

/// A pronouncer with the shipped lexicon of a language, which is loaded once.
///
/// ```
/// use cantus_lyrics::{Language, Phone, pronouncer};
///
/// assert_eq!(pronouncer(Language::English)?.pronounce("lovin’")?[0], Phone::sequence("L AH V IH N"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Only if the compiled-in file is damaged.
pub fn pronouncer(language: Language) -> Result<Pronouncer, Error> {
    static LOADED: [OnceLock<Pronouncer>; Language::ALL.len()] = [const { OnceLock::new() }; _];
    let (_code, bytes) = LEXICONS[language as usize];
    load_once(&LOADED[language as usize], || Ok(Pronouncer::new(Lexicon::from_bytes(bytes)?))).cloned()
}

/// The language that lyrics are written in, by the spelling of the lines that are probably sung. Too little to go by
/// counts as English.
///
/// ```
/// use cantus_lyrics::{Language, Lyrics, language_of};
///
/// assert_eq!(language_of(&Lyrics::parse("Je marche seul dans la nuit")?)?, Language::French);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Only if a compiled-in file is damaged.
pub fn language_of(lyrics: &Lyrics) -> Result<Language, Error> {
    static LOADED: OnceLock<Vec<(Language, Model)>> = OnceLock::new();
    let load = |language: Language| {
        let (_code, bytes) = LETTERS[language as usize];
        Ok((language, Model::from_bytes(bytes)?))
    };
    let models = load_once(&LOADED, || Language::ALL.into_iter().map(load).collect())?;
    Ok(lyrics.likeliest_language(models))
}

fn load_once<T>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    if let Some(loaded) = cell.get() {
        return Ok(loaded);
    }
    let loaded = load()?;
    Ok(cell.get_or_init(|| loaded))
}
