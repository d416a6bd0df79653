//! Each language's n-grams of phones, for phonotactic language identification, and of letters, for written lyrics.

use cantus::Stored;
use cantus::lm::{Model, ModelParams, Smoothing};
use cantus_lyrics::{Language, Lyrics};

use crate::{Error, Recipe, Report};

const PHONE_ORDER: usize = 5;
const LETTER_ORDER: usize = 4;
/// The thresholds of entropy pruning, which keep the models under 1 MB and 100 kB.
const PHONE_PRUNING: f64 = 1.5e-6;
const LETTER_PRUNING: f64 = 1e-5;
/// English takes one old song in this many, since no other language has so many.
const OLD_SONG_STRIDE: usize = 12;

fn letter_model(texts: &[Lyrics]) -> Result<Model, Error> {
    let mut params = ModelParams::new(LETTER_ORDER);
    params.smoothing = Smoothing::WittenBell;
    params.min_count = 3;
    let letters: String = texts.iter().map(Lyrics::to_letters).collect();
    Ok(params.fit(&letters)?.pruned(LETTER_PRUNING)?)
}

/// The texts of one language.
struct Corpus {
    language: Language,
    texts: Vec<Lyrics>,
}

/// Gives each song to the language whose letters it fits best. Those that seem Spanish are Italian, and are left out.
fn add_unlabelled(corpora: &mut [Corpus], songs: Vec<Lyrics>) -> Result<(), Error> {
    let mut models = Vec::new();
    for corpus in &*corpora {
        models.push((corpus.language, letter_model(&corpus.texts)?));
    }
    for song in songs {
        let language = song.likeliest_language(&models);
        if language != Language::Spanish
            && let Some(corpus) = corpora.iter_mut().find(|corpus| corpus.language == language)
        {
            corpus.texts.push(song);
        }
    }
    Ok(())
}

impl Recipe {
    fn labelled_corpus(&self, language: Language) -> Result<Corpus, Error> {
        // Modern songs are few and matter most, so they count twice.
        let mut texts = self.modern_songs(language)?;
        texts.extend_from_within(..);
        match language {
            Language::English => texts.extend(self.old_songs()?.into_iter().step_by(OLD_SONG_STRIDE)),
            Language::Spanish => texts.extend(self.proverbs()?),
            _ => {}
        }
        texts.extend(self.stories(language)?);
        if language == Language::English {
            texts.extend(self.english_prose()?);
        }
        Ok(Corpus { language, texts })
    }

    /// Builds and saves each language's models of phones and letters.
    ///
    /// # Errors
    ///
    /// If a text or a lexicon cannot be read, or a model cannot be written.
    pub fn phones_and_letters(&self, report: Report) -> Result<(), Error> {
        let mut corpora: Vec<Corpus> = Language::ALL
            .into_iter()
            .map(|language| self.labelled_corpus(language))
            .collect::<Result<_, _>>()?;
        add_unlabelled(&mut corpora, self.art_songs()?)?;
        for Corpus { language, texts } in corpora {
            let pronouncer = self.pronouncer(language)?;
            let phones: String = texts.iter().filter_map(|text| text.to_phones(&pronouncer).ok()).collect();
            let model = ModelParams::new(PHONE_ORDER).fit(&phones)?.pruned(PHONE_PRUNING)?;
            let count = phones.split_whitespace().count();
            report(&format!("{}: {:?} n-grams from {count} phones", language.code(), model.sizes()));
            model.save(self.model_path(language, "phones"))?;
            letter_model(&texts)?.save(self.model_path(language, "letters"))?;
        }
        Ok(())
    }
}
