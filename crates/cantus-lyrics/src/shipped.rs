//! The lexicons and the models of spelling that are compiled in.

use std::sync::OnceLock;

use cantus_lm::Model;
use cantus_models_lexicon::{LETTERS, LEXICONS};
use cantus_store::{Error, Stored};

use crate::{Language, Lexicon, Lyrics, Pronouncer};

/// A pronouncer with the shipped lexicon of a language, which is loaded once.
pub fn pronouncer(language: Language) -> Result<Pronouncer, Error> {
    static LOADED: [OnceLock<Pronouncer>; Language::ALL.len()] = [const { OnceLock::new() }; _];
    let load = || Ok(Pronouncer::new(Lexicon::from_bytes(LEXICONS[language as usize].1)?));
    once(&LOADED[language as usize], load).cloned()
}

/// The language that lyrics are written in, by their spelling. Too little to go by counts as English.
pub fn language_of(lyrics: &Lyrics) -> Result<Language, Error> {
    static LOADED: OnceLock<Vec<(Language, Model)>> = OnceLock::new();
    let model = |language| Ok((language, Model::from_bytes(LETTERS[language as usize].1)?));
    Ok(lyrics.likeliest_language(once(&LOADED, || Language::ALL.into_iter().map(model).collect())?))
}

fn once<T>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    cell.get().map_or_else(|| load().map(|loaded| cell.get_or_init(|| loaded)), Ok)
}
