use std::collections::HashMap;
use std::ops::Range;

use cantus_lyrics::{Language, Lyrics, Phone, Pronouncer, Word};
use serde::{Deserialize, Serialize};

use crate::{Error, Stored};

/// The most words in an index: about a million songs.
pub const MAX_INDEXED_WORDS: usize = 250_000_000;

/// A word as typed, with its phones' indexes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Spelled {
    pub text: String,
    pub language: Language,
    pub phones: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Song {
    pub name: String,
    /// Places in the index's list of words.
    pub words: Vec<u32>,
    /// The words in each line.
    lines: Vec<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub(super) struct Content {
    pub spelled: Vec<Spelled>,
    pub songs: Vec<Song>,
}

/// The lyrics of many songs, with the sounds of their words.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "Content")]
pub struct Index {
    pub(super) content: Content,
    /// Only adding needs them, so they are built at the first addition.
    places: Option<Places>,
}

#[derive(Debug, Clone)]
struct Places {
    words: HashMap<Language, HashMap<String, u32>>,
    songs: HashMap<String, usize>,
    total: usize,
}

impl Serialize for Index {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.content.serialize(serializer)
    }
}

impl TryFrom<Content> for Index {
    type Error = &'static str;

    fn try_from(content: Content) -> Result<Self, Self::Error> {
        let phones_exist = content
            .spelled
            .iter()
            .flat_map(|word| &word.phones)
            .all(|&phone| usize::from(phone) < Phone::COUNT);
        let words_exist = |song: &Song| {
            song.words.iter().max().is_some_and(|&last| (last as usize) < content.spelled.len())
        };
        (phones_exist && content.songs.iter().all(words_exist))
            .then_some(Self { content, places: None })
            .ok_or("the index is damaged")
    }
}

impl Stored for Index {
    const KIND: [u8; 2] = *b"IX";
    const NAME: &str = "index of lyrics";
    const VERSION: u32 = 1;
}

/// A word in a script that cannot be pronounced gets stand-in phones, so that a text query still finds it.
pub(super) fn phones_of(word: &Word, pronouncer: &Pronouncer) -> Vec<u8> {
    match pronouncer.pronounce(&word.sung) {
        Ok(found) => found[0].iter().map(|phone| phone.index() as u8).collect(),
        Err(_) => word
            .plain()
            .chars()
            .flat_map(|letter| [1, 39].map(|unit| (letter as usize / unit % Phone::COUNT) as u8))
            .collect(),
    }
}

impl Index {
    /// The songs' names.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.content.songs.iter().map(|song| &*song.name)
    }

    /// Adds a song, or replaces the one of this name.
    pub fn add(&mut self, name: &str, lyrics: &Lyrics, pronouncer: &Pronouncer) -> Result<(), Error> {
        let Content { spelled, songs } = &mut self.content;
        let places = self.places.get_or_insert_with(|| {
            let mut words = HashMap::<_, HashMap<_, _>>::new();
            for (word, place) in spelled.iter().zip(0..) {
                words.entry(word.language).or_default().insert(word.text.clone(), place);
            }
            let total = songs.iter().map(|song| song.words.len()).sum();
            Places { words, songs: songs.iter().map(|song| song.name.clone()).zip(0..).collect(), total }
        });
        if places.total > MAX_INDEXED_WORDS {
            return Err(Error::Full);
        }
        let (language, known) =
            (pronouncer.language(), places.words.entry(pronouncer.language()).or_default());
        let place = |word: &Word| {
            known.get(&word.text).copied().unwrap_or_else(|| {
                known.insert(word.text.clone(), spelled.len() as u32);
                spelled.push(Spelled {
                    text: word.text.clone(),
                    language,
                    phones: phones_of(word, pronouncer),
                });
                spelled.len() as u32 - 1
            })
        };
        let lines = lyrics.lines().iter().map(|line| line.words.len() as u32).collect();
        let song = Song { name: name.into(), words: lyrics.words().map(place).collect(), lines };
        places.total += song.words.len();
        let place = *places.songs.entry(name.into()).or_insert(songs.len());
        match songs.get_mut(place) {
            Some(old) => places.total -= std::mem::replace(old, song).words.len(),
            None => songs.push(song),
        }
        Ok(())
    }

    /// The text of the line that holds most of these words, of the first two that they touch.
    pub(super) fn line(&self, song: &Song, words: Range<usize>) -> String {
        let lines = song
            .lines
            .iter()
            .scan(0, |end, &count| Some(std::mem::replace(end, *end + count as usize)..*end));
        let touched = lines.filter(|line| line.end > words.start).take(2);
        let shared = |line: &Range<usize>| {
            (2 * line.end.min(words.end).saturating_sub(line.start.max(words.start))).min(line.len()) * 100
                / line.len().max(1)
        };
        let line = touched
            .min_by_key(|line| 100 - shared(line))
            .and_then(|line| song.words.get(line))
            .unwrap_or_default();
        line.iter().map(|&word| &*self.content.spelled[word as usize].text).collect::<Vec<_>>().join(" ")
    }
}
