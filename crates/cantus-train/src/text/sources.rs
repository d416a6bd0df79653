//! The texts that n-grams are counted in.

use std::path::Path;

use cantus_lyrics::{Language, Line, Lyrics};

use crate::{Error, Recipe, files};

/// Scots dialect, poems that were not sung, and German.
const LEFT_OUT_BOOKS: [&str; 3] = ["22515-8", "8187-8", "3498-8"];
/// A line of verse is shorter than this many bytes; prose is wrapped at about 70.
const LONGEST_VERSE: usize = 60;
const FEWEST_LINES_IN_STANZA: usize = 4;
/// Sentences are grouped into texts of this many lines, about a song's length.
const LINES_PER_TEXT: usize = 30;

/// Lines that are taken as they are, or `None` if they have no words.
fn verbatim<'a>(lines: impl IntoIterator<Item = &'a str>) -> Option<Lyrics> {
    lines.into_iter().filter_map(Line::new).collect::<Vec<_>>().try_into().ok()
}

fn grouped(lines: &[&str]) -> Vec<Lyrics> {
    lines.chunks(LINES_PER_TEXT).filter_map(|group| verbatim(group.iter().copied())).collect()
}

fn from_first_letter(line: &str) -> &str {
    line.trim_start_matches(|letter: char| !letter.is_alphabetic())
}

/// A short line that begins with a capital, is no heading, and was decoded without loss.
fn is_verse(line: &str) -> bool {
    let words = from_first_letter(line);
    line.trim().len() < LONGEST_VERSE
        && words.starts_with(char::is_uppercase)
        && words.contains(char::is_lowercase)
        && !line.contains(char::REPLACEMENT_CHARACTER)
}

/// The verse of a Project Gutenberg book, stanza by stanza.
fn stanzas(book: &[u8]) -> Vec<Lyrics> {
    let text = String::from_utf8_lossy(book).replace('\r', "").replace("--", " ");
    let mut stanzas = Vec::new();
    for paragraph in text.split("\n\n").map(str::trim) {
        if paragraph.lines().count() >= FEWEST_LINES_IN_STANZA && paragraph.lines().all(is_verse) {
            stanzas.extend(verbatim(paragraph.lines().map(from_first_letter)));
        }
    }
    stanzas
}

/// The texts of a folder, in lines that end at their punctuation. Those that cannot be read are passed over.
fn songs(folder: &Path) -> Result<Vec<Lyrics>, Error> {
    let song = |path| {
        let text = std::fs::read_to_string(path).ok()?;
        Lyrics::parse(&text.replace("--", " ").replace(['.', '!', '?', ';'], "\n")).ok()
    };
    Ok(files::entries(folder)?.iter().filter_map(song).collect())
}

impl Recipe {
    /// The JamendoLyrics songs whose licences allow training.
    pub(super) fn modern_songs(&self, language: Language) -> Result<Vec<Lyrics>, Error> {
        let folder = self.work.join("text").join(language.code());
        let mut songs = Vec::new();
        for row in files::read_text(&self.work.join("text/licences.tsv"))?.lines() {
            let Some((name, terms)) = row.split_once('\t') else { continue };
            let path = folder.join(format!("{name}.txt"));
            let is_open = terms.ends_with("BY") || terms.ends_with("BY-SA");
            if is_open && path.is_file() {
                songs.push(cantus::read_lyrics(path)?);
            }
        }
        Ok(songs)
    }

    /// English hymns and song books.
    pub(super) fn old_songs(&self) -> Result<Vec<Lyrics>, Error> {
        let mut all = songs(&self.work.join("text/hymns"))?;
        for book in files::entries(&self.work.join("text/songbooks"))? {
            let is_left_out =
                book.file_stem().is_some_and(|stem| LEFT_OUT_BOOKS.iter().any(|name| stem == *name));
            if !is_left_out {
                all.extend(stanzas(&files::read(&book)?));
            }
        }
        Ok(all)
    }

    /// Songs in several languages, which they do not name.
    pub(super) fn art_songs(&self) -> Result<Vec<Lyrics>, Error> {
        songs(&self.work.join("text/lieder"))
    }

    /// Spanish proverbs, without the lines that name their sources.
    pub(super) fn proverbs(&self) -> Result<Vec<Lyrics>, Error> {
        let text = files::read_text(&self.work.join("proverbs-es.txt"))?;
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().starts_with("--")).collect();
        Ok(grouped(&lines))
    }

    /// A game's stories, without the sentences that hold its markup or numbers.
    pub(super) fn stories(&self, language: Language) -> Result<Vec<Lyrics>, Error> {
        let text = files::read_text(&self.work.join(format!("stories-{}.txt", language.code())))?;
        let is_plain = |sentence: &&str| {
            !sentence.contains(['$', '<', '^', '|', '=', '_']) && !sentence.contains(char::is_numeric)
        };
        let sentences: Vec<&str> = text.split(['\n', '.', '!', '?']).filter(is_plain).collect();
        Ok(grouped(&sentences))
    }

    /// LibriSpeech's transcripts, which are its index's last column.
    pub(super) fn english_prose(&self) -> Result<Vec<Lyrics>, Error> {
        let index = files::read_text(&self.data.join("librispeech-train/index.tsv"))?;
        Ok(index.lines().skip(1).filter_map(|row| verbatim(row.rsplit('\t').next())).collect())
    }
}
