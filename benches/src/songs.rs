//! Songs with word times: with an index, or JamendoLyrics as published.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cantus::eval::{OnsetErrors, onset_errors};
use cantus::lyrics::{Line, TimedLine};
use cantus::{Language, Lyrics, TimedLyrics};
use serde::{Deserialize, de::DeserializeOwned};

use crate::table;

/// A word's reference times, in seconds.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Span {
    /// When it begins.
    #[serde(alias = "word_start")]
    pub start: f64,
    /// When it ends.
    #[serde(alias = "word_end")]
    pub end: f64,
}

/// A song with reference times.
#[derive(Debug, Clone)]
pub struct Song {
    /// The file's name without its extension.
    pub name: String,
    /// The audio file.
    pub path: PathBuf,
    /// The lyrics' language.
    pub language: Language,
    /// The lyrics.
    pub lyrics: Lyrics,
    /// The times of each word.
    pub words: Vec<Span>,
}

/// JamendoLyrics as published: a list of songs, and folders of audio, lyrics and word times.
fn jamendo(root: &Path) -> Result<Vec<Song>> {
    fn rows<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
        csv::Reader::from_path(path)
            .and_then(|mut reader| reader.deserialize().collect())
            .with_context(|| path.display().to_string())
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Row {
        filepath: PathBuf,
        language: String,
    }
    let song = |Row { filepath, language }| {
        let beside =
            |folder: &str, extension: &str| root.join(folder).join(&filepath).with_extension(extension);
        // Every token has a time, so nothing is read as a tag or a title.
        let text = std::fs::read_to_string(beside("lyrics", "txt"))?;
        Ok(Song {
            name: filepath.with_extension("").display().to_string(),
            path: root.join("mp3").join(&filepath),
            language: language.parse()?,
            lyrics: text.lines().filter_map(Line::new).collect::<Vec<_>>().try_into()?,
            words: rows(&beside("annotations/words", "csv"))?,
        })
    };
    rows(&root.join("JamendoLyrics.csv"))?.into_iter().map(song).collect()
}

/// Reads the `songs` set of a data folder, or the root of JamendoLyrics.
pub fn songs(data: &Path) -> Result<Vec<Song>> {
    if data.join("JamendoLyrics.csv").is_file() {
        return jamendo(data);
    }
    #[derive(Deserialize)]
    struct Row {
        path: PathBuf,
        language: String,
    }
    let song = |row: Row| {
        let path = data.join("songs").join(&row.path);
        Ok(Song {
            name: row.path.with_extension("").display().to_string(),
            language: row.language.parse()?,
            lyrics: cantus::read_lyrics(path.with_extension("txt"))?,
            words: table(&path.with_extension("words.tsv"))?,
            path,
        })
    };
    table(&data.join("songs/index.tsv"))?.into_iter().map(song).collect()
}

/// The times of each written line's words. Inferred repeats are passed over, and the words of a line that was
/// called unsung all stand at its place.
fn written_words(timed: &TimedLyrics) -> Vec<Vec<Span>> {
    let words_of = |line: &TimedLine| {
        if line.sung {
            return line.words.iter().map(|word| Span { start: word.start, end: word.end }).collect();
        }
        let words = Line::new(&line.text()).map_or(0, |written| written.words.len());
        vec![Span { start: line.start, end: line.end }; words]
    };
    timed.lines.iter().filter(|line| !line.inferred).map(words_of).collect()
}

/// The onset errors of an alignment that kept the written order.
pub fn errors(reference: &[Span], timed: &TimedLyrics) -> Result<OnsetErrors> {
    let starts = |words: &[Span]| words.iter().map(|word| word.start).collect::<Vec<f64>>();
    Ok(onset_errors(&starts(reference), &starts(&written_words(timed).concat()))?)
}

/// The mean error of the line starts and ends of such an alignment.
pub fn line_error(mut words: &[Span], timed: &TimedLyrics) -> Result<f64> {
    let extent = |words: &[Span]| Some(words.first()?.start..words.last()?.end);
    let mut reference = Vec::new();
    let mut estimate = Vec::new();
    for line in written_words(timed) {
        let (own, later) =
            words.split_at_checked(line.len()).context("the lyrics have more words than times")?;
        reference.extend(extent(own));
        estimate.extend(extent(&line));
        words = later;
    }
    Ok(cantus::eval::line_error(&reference, &estimate)?)
}

#[test]
fn jamendo_lyrics_is_read_as_published() {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in [
        (
            "JamendoLyrics.csv",
            "URL,Filepath,Artist,Title,Language,Polyphonic\nx,Nous_feat._Él_-_a.b.mp3,Nous,\"Oui, non\",French,false\n",
        ),
        ("lyrics/Nous_feat._Él_-_a.b.txt", "refrain\n\nde la rue\n"),
        (
            "annotations/words/Nous_feat._Él_-_a.b.csv",
            "word_start,word_end,line_end\n1.0,1.5,1.5\n2,2.5,nan\n3,3.5,nan\n4,4.5,4.5\n",
        ),
    ] {
        let path = root.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let [song] = &songs(root.path()).unwrap()[..] else { panic!("there is one song") };
    assert_eq!(song.path, root.path().join("mp3/Nous_feat._Él_-_a.b.mp3"));
    assert_eq!((song.language, &*song.lyrics.to_plain()), (Language::French, "refrain\nde la rue\n"));
    assert!(
        song.words
            .iter()
            .map(|word| [word.start, word.end])
            .eq([1.0, 2.0, 3.0, 4.0].map(|at| [at, at + 0.5]))
    );
}
