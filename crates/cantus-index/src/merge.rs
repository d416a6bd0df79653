//! Joins two indexes. An old song goes only when a new one is surely the same, since a song that is listed twice does
//! less harm than one that is lost.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use cantus_lyrics::plain_word;

use crate::content::{Content, Song};
use crate::{Error, Index, MAX_INDEXED_WORDS};

/// The share of an old song's word pairs that a new one must have to count as an edit of it. It allows for corrected
/// words and dropped headings.
const MIN_SHARED_PAIRS: f64 = 0.75;

fn plain_words(content: &Content, song: &Song) -> Vec<String> {
    song.words.iter().map(|&id| plain_word(&content.entry(id).text)).collect()
}

/// The songs that are being added, by what identifies them.
struct Newcomers<'a> {
    content: &'a Content,
    by_path: HashMap<PathBuf, &'a Song>,
    by_name: HashMap<&'a str, &'a Song>,
}

impl<'a> Newcomers<'a> {
    fn of(content: &'a Content) -> Self {
        let by_path = content.songs.iter().filter_map(|song| Some((content.path_of(song)?, song))).collect();
        let by_name = content.songs.iter().map(|song| (song.name.as_str(), song)).collect();
        Self { content, by_path, by_name }
    }

    /// Whether one of them takes the place of an old song.
    fn replace(&self, old: &Song, old_content: &Content) -> bool {
        let is_edit =
            |new: &&Song| keeps_the_words(&plain_words(old_content, old), &plain_words(self.content, new));
        let namesake = self.by_name.get(old.name.as_str());
        if namesake.is_some_and(|new| new.file.is_none()) {
            return true;
        }
        if let Some(path) = old_content.path_of(old) {
            let has_moved = || namesake.is_some_and(is_edit) && !path.exists();
            return self.by_path.contains_key(&path) || has_moved();
        }
        // Only the name is known. If that is a relative path, it may have counted from another folder.
        let name = Path::new(&old.name);
        match name.canonicalize().ok().and_then(|path| self.by_path.get(&path)) {
            Some(new) => name.is_absolute() || is_edit(new),
            None => namesake.is_some_and(is_edit),
        }
    }
}

fn keeps_the_words(old: &[String], new: &[String]) -> bool {
    let width = old.len().min(2);
    let old_pairs: HashSet<&[String]> = old.windows(width).collect();
    let new_pairs: HashSet<&[String]> = new.windows(width).collect();
    let shared = old_pairs.intersection(&new_pairs).count();
    shared as f64 >= MIN_SHARED_PAIRS * old_pairs.len() as f64
}

impl Index {
    /// Adds the songs of another index. One that was added by name replaces the song of that name. One from a file
    /// replaces the song from the same file, however its path was spelled. Where the old song's file is gone or was
    /// never recorded, it must have the same name and nearly the same words.
    ///
    /// ```
    /// use cantus_index::Index;
    /// use cantus_lyrics::{Lexicon, Lyrics, Pronouncer};
    ///
    /// let pronouncer = Pronouncer::new(Lexicon::default());
    /// let mut all = Index::default();
    /// all.add("first", &Lyrics::parse("la la")?, &pronouncer)?;
    /// let mut more = Index::default();
    /// more.add("second", &Lyrics::parse("na na")?, &pronouncer)?;
    /// all.merge(more)?;
    /// assert!(all.names().eq(["first", "second"]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// The index would pass [`MAX_INDEXED_WORDS`]. It is then unchanged.
    pub fn merge(&mut self, newer: Self) -> Result<(), Error> {
        if self.content.songs.is_empty() {
            *self = newer;
            return Ok(());
        }
        let newcomers = Newcomers::of(&newer.content);
        let mut replaced = Vec::new();
        let mut word_count = newer.content.word_count();
        for song in &self.content.songs {
            let is_replaced = newcomers.replace(song, &self.content);
            replaced.push(is_replaced);
            if !is_replaced {
                word_count += song.words.len();
            }
        }
        if word_count > MAX_INDEXED_WORDS {
            return Err(Error::Full);
        }
        self.remove(&replaced);
        self.append(newer.content);
        Ok(())
    }

    fn append(&mut self, newer: Content) {
        let paths: Vec<Option<PathBuf>> = newer.songs.iter().map(|song| newer.path_of(song)).collect();
        let mut writer = self.writer();
        let mut new_ids = Vec::new();
        for entry in newer.vocabulary {
            new_ids.push(writer.word_id(&entry.text, entry.language, || entry.phones));
        }
        for (mut song, path) in newer.songs.into_iter().zip(paths) {
            for id in &mut song.words {
                *id = new_ids[*id as usize];
            }
            match path {
                Some(path) => writer.push_file(song, &path),
                None => writer.insert(Song { file: None, ..song }),
            }
        }
    }
}
