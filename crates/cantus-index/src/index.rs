//! The index, and adding songs to it.

use std::collections::HashMap;
use std::path::Path;

use cantus_lyrics::{Language, Lyrics, Pronouncer};
use cantus_store::Stored;
use serde::{Deserialize, Serialize};

use crate::content::{Content, Entry, PathBytes, Song, SongFile, phones_of};
use crate::{Error, version_1};

/// The most words in an index: about a million songs, which keeps its file under the limit of 1 GB.
pub const MAX_INDEXED_WORDS: usize = 250_000_000;

/// The lyrics of many songs, with the sounds of their words. The [crate's page](crate) has an example.
#[derive(Debug, Clone, Default)]
pub struct Index {
    pub(crate) content: Content,
    /// Queries do not need it, so it is built at the first addition.
    lookup: Option<Lookup>,
}

/// The indices of what the content holds.
#[derive(Debug, Clone, Default)]
struct Lookup {
    entries: HashMap<Language, HashMap<String, u32>>,
    songs: HashMap<String, usize>,
    folders: HashMap<PathBytes, u32>,
    word_count: usize,
}

impl Lookup {
    fn of(content: &Content) -> Self {
        let mut lookup = Self { word_count: content.word_count(), ..Self::default() };
        for (entry, id) in content.vocabulary.iter().zip(0..) {
            lookup.entries.entry(entry.language).or_default().insert(entry.text.clone(), id);
        }
        lookup.songs.extend(content.songs.iter().map(|song| song.name.clone()).zip(0..));
        lookup.folders.extend(content.folders.iter().cloned().zip(0..));
        lookup
    }
}

/// Adds to the content, and keeps its lookup in step.
pub(crate) struct Writer<'a> {
    content: &'a mut Content,
    lookup: &'a mut Lookup,
}

impl Writer<'_> {
    /// The index of a word in the vocabulary. `phones` is called only for a new word.
    pub fn word_id(&mut self, text: &str, language: Language, phones: impl FnOnce() -> Vec<u8>) -> u32 {
        let known = self.lookup.entries.entry(language).or_default();
        if let Some(&id) = known.get(text) {
            return id;
        }
        let id = self.content.vocabulary.len() as u32;
        known.insert(text.into(), id);
        self.content.vocabulary.push(Entry { text: text.into(), language, phones: phones() });
        id
    }

    /// Every line is kept, however unlikely to be sung. Only audio could tell, and a line that is left out can never
    /// be found.
    pub fn song(&mut self, name: &str, lyrics: &Lyrics, pronouncer: &Pronouncer) -> Result<Song, Error> {
        let line_lengths: Vec<u32> = lyrics.lines().iter().map(|line| line.words.len() as u32).collect();
        let word_count = line_lengths.iter().sum::<u32>() as usize;
        if self.lookup.word_count + word_count > MAX_INDEXED_WORDS {
            return Err(Error::Full);
        }
        let mut words = Vec::with_capacity(word_count);
        for word in lyrics.words() {
            words.push(self.word_id(&word.text, pronouncer.language(), || phones_of(word, pronouncer)));
        }
        Ok(Song { name: name.into(), words, line_lengths, file: None })
    }

    /// Appends a song from the file with this canonical path. If its name is taken, the path becomes its name.
    pub fn push_file(&mut self, mut song: Song, path: &Path) {
        if self.lookup.songs.contains_key(&song.name) {
            song.name = path.to_string_lossy().into_owned();
        }
        let folder = self.folder_id(path.parent().unwrap_or(path));
        let own_name = path.file_name().filter(|&name| Path::new(&song.name).file_name() != Some(name));
        song.file = Some(SongFile { folder, name: own_name.map(|name| Path::new(name).into()) });
        self.push(song);
    }

    /// Replaces the song of the same name, or else appends this one.
    pub fn insert(&mut self, song: Song) {
        let Some(&index) = self.lookup.songs.get(&song.name) else { return self.push(song) };
        self.lookup.word_count += song.words.len();
        self.lookup.word_count -= self.content.songs[index].words.len();
        self.content.songs[index] = song;
    }

    fn push(&mut self, song: Song) {
        self.lookup.word_count += song.words.len();
        self.lookup.songs.insert(song.name.clone(), self.content.songs.len());
        self.content.songs.push(song);
    }

    fn folder_id(&mut self, folder: &Path) -> u32 {
        *self.lookup.folders.entry(folder.into()).or_insert_with_key(|folder| {
            self.content.folders.push(folder.clone());
            self.content.folders.len() as u32 - 1
        })
    }
}

impl Index {
    /// The songs' names.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.content.songs.iter().map(|song| song.name.as_str())
    }

    /// Adds a song, or replaces the one of this name.
    ///
    /// # Errors
    /// The index would pass [`MAX_INDEXED_WORDS`].
    pub fn add(&mut self, name: &str, lyrics: &Lyrics, pronouncer: &Pronouncer) -> Result<(), Error> {
        let mut writer = self.writer();
        let song = writer.song(name, lyrics, pronouncer)?;
        writer.insert(song);
        Ok(())
    }

    pub(crate) fn writer(&mut self) -> Writer<'_> {
        let lookup = self.lookup.get_or_insert_with(|| Lookup::of(&self.content));
        Writer { content: &mut self.content, lookup }
    }

    /// Removes the songs that are marked, with one mark for each song.
    pub(crate) fn remove(&mut self, marks: &[bool]) {
        let mut marks = marks.iter();
        self.content.songs.retain(|_| marks.next() != Some(&true));
        self.lookup = None;
    }

    fn checked(content: Content) -> Option<Self> {
        content.is_consistent().then_some(Self { content, lookup: None })
    }
}

impl Serialize for Index {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.content.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Index {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::checked(Content::deserialize(deserializer)?)
            .ok_or_else(|| serde::de::Error::custom("the index is damaged"))
    }
}

impl Stored for Index {
    const KIND: [u8; 2] = *b"IX";
    const NAME: &str = "index of lyrics";
    const VERSION: u32 = 2;

    fn from_older(_version: u32, content: &[u8]) -> Option<Self> {
        Self::checked(cantus_store::decode::<version_1::Content>(content)?.into())
    }
}
