//! The n-gram models: of English words, and of each language's phones and letters.

mod sphinx;
mod words;

use std::path::Path;

use cantus::Stored;
use cantus::lm::{Model, ModelParams, Smoothing};
use cantus_lyrics::{Language, Line, Lyrics};

use crate::corpus::entries;
use crate::{Error, Recipe, Report, in_file, read_text};

/// Scots dialect, poems that were not sung, and German.
const LEFT_OUT_BOOKS: [&str; 3] = ["22515-8", "8187-8", "3498-8"];

/// Lines that are taken as they are, or `None` if they have no words.
fn verbatim<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Lyrics> {
    lines.filter_map(Line::new).collect::<Vec<_>>().try_into().ok()
}

/// The verse of a Project Gutenberg book, stanza by stanza: short lines that begin with a capital.
fn stanzas(book: &[u8]) -> Vec<Lyrics> {
    let text = String::from_utf8_lossy(book).replace('\r', "").replace("--", " ");
    let is_verse = |line: &str| {
        let start = line.trim_start_matches(|letter: char| !letter.is_alphabetic());
        line.trim().len() < 60
            && start.starts_with(char::is_uppercase)
            && start.contains(char::is_lowercase)
            && !line.contains('\u{fffd}')
    };
    let verses = text
        .split("\n\n")
        .map(str::trim)
        .filter(|part| part.lines().count() >= 4 && part.lines().all(is_verse));
    verses
        .filter_map(|stanza| {
            verbatim(
                stanza.lines().map(|line| line.trim_start_matches(|letter: char| !letter.is_alphabetic())),
            )
        })
        .collect()
}

/// The texts of a folder, in lines that end at their punctuation. Those that cannot be read are passed over.
fn songs(folder: &Path) -> Result<Vec<Lyrics>, Error> {
    let song = |path| {
        Lyrics::parse(
            &std::fs::read_to_string(path).ok()?.replace("--", " ").replace(['.', '!', '?', ';'], "\n"),
        )
        .ok()
    };
    Ok(entries(folder)?.iter().filter_map(song).collect())
}

fn spelling_model(texts: &[Lyrics]) -> Result<Model, Error> {
    let params = ModelParams { smoothing: Smoothing::WittenBell, least_count: 3, ..ModelParams::new(4) };
    Ok(params.fit(&texts.iter().map(Lyrics::to_letters).collect::<String>())?.pruned(1e-5)?)
}

impl Recipe {
    /// The JamendoLyrics songs whose licences allow training.
    fn modern_songs(&self, language: Language) -> Result<Vec<Lyrics>, Error> {
        let licences = read_text(&self.work.join("text/licences.tsv"))?;
        let open = licences
            .lines()
            .filter(|row| row.ends_with("BY") || row.ends_with("BY-SA"))
            .filter_map(|row| row.split('\t').next());
        let paths = open.map(|name| self.work.join("text").join(language.code()).join(format!("{name}.txt")));
        paths.filter(|path| path.is_file()).map(|path| Ok(cantus::read_lyrics(path)?)).collect()
    }

    /// Hymns and song books.
    fn old_songs(&self) -> Result<Vec<Lyrics>, Error> {
        let mut all = songs(&self.work.join("text/hymns"))?;
        for book in entries(&self.work.join("text/songbooks"))? {
            if !LEFT_OUT_BOOKS.iter().any(|name| book.file_stem().is_some_and(|stem| stem == *name)) {
                all.extend(stanzas(&std::fs::read(&book).map_err(|cause| in_file(&book, cause))?));
            }
        }
        Ok(all)
    }

    /// Builds and saves each language's models of phones and letters.
    pub fn sounds_and_spellings(&self, report: Report) -> Result<(), Error> {
        let mut texts = Vec::new();
        for language in Language::ALL {
            let mut own = self.modern_songs(language)?;
            own.extend(own.clone());
            match language {
                Language::English => own.extend(self.old_songs()?.into_iter().step_by(12)),
                Language::Spanish => {
                    let proverbs = read_text(&self.work.join("proverbs-es.txt"))?;
                    let lines: Vec<&str> =
                        proverbs.lines().filter(|line| !line.trim().starts_with("--")).collect();
                    own.extend(lines.chunks(30).filter_map(|lines| verbatim(lines.iter().copied())));
                }
                _ => {}
            }
            let stories = read_text(&self.work.join(format!("stories-{}.txt", language.code())))?;
            let is_plain = |sentence: &&str| {
                !sentence.contains(['$', '<', '^', '|', '=', '_']) && !sentence.contains(char::is_numeric)
            };
            let sentences: Vec<&str> = stories.split(['\n', '.', '!', '?']).filter(is_plain).collect();
            own.extend(sentences.chunks(30).filter_map(|lines| verbatim(lines.iter().copied())));
            if language == Language::English {
                let index = read_text(&self.data.join("librispeech-train/index.tsv"))?;
                own.extend(index.lines().skip(1).filter_map(|row| verbatim(row.rsplit('\t').take(1))));
            }
            texts.push(own);
        }
        // The art songs do not say their language, and those that seem Spanish are Italian.
        let first =
            Language::ALL.into_iter().zip(&texts).map(|(language, own)| Ok((language, spelling_model(own)?)));
        let first = first.collect::<Result<Vec<_>, Error>>()?;
        for song in songs(&self.work.join("text/lieder"))? {
            let language = song.likeliest_language(&first);
            if let Some(place) =
                Language::ALL.iter().position(|&known| known == language && known != Language::Spanish)
            {
                texts[place].push(song);
            }
        }
        for (language, own) in Language::ALL.into_iter().zip(texts) {
            let pronouncer = self.pronouncer(language)?;
            let phones: String = own.iter().filter_map(|text| text.to_phones(&pronouncer).ok()).collect();
            let model = ModelParams::new(5).fit(&phones)?.pruned(1.5e-6)?;
            report(&format!(
                "{}: {:?} n-grams from {} phones",
                language.code(),
                model.sizes(),
                phones.split_whitespace().count()
            ));
            model.save(self.models.join(language.code()).with_extension("phones"))?;
            spelling_model(&own)?.save(self.models.join(language.code()).with_extension("letters"))?;
        }
        Ok(())
    }
}
