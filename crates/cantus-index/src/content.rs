//! What an index stores. The order of the fields is the file format.

use std::ops::Range;
use std::path::{Path, PathBuf};

use cantus_lyrics::{Language, Phone, Pronouncer, Word};
use serde::{Deserialize, Serialize};

/// A word as it was typed, with its pronunciation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub text: String,
    pub language: Language,
    /// Indices of phones.
    pub phones: Vec<u8>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Song {
    pub name: String,
    /// Indices into [`Content::vocabulary`]; at least one.
    #[serde(with = "crate::packed")]
    pub words: Vec<u32>,
    /// The number of words in each line.
    pub line_lengths: Vec<u32>,
    /// Unknown for a song that was added by name, or by the first release.
    pub file: Option<SongFile>,
}

/// The canonical path of a song's file, in a form that takes about three bytes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SongFile {
    /// An index into [`Content::folders`].
    pub folder: u32,
    /// The file's name, unless the song's name ends in it.
    pub name: Option<PathBytes>,
}

/// A path that need not be UTF-8. Serde refuses such a `PathBuf`, and ties an `OsString` to one platform.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PathBytes(Vec<u8>);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Content {
    pub vocabulary: Vec<Entry>,
    pub songs: Vec<Song>,
    pub folders: Vec<PathBytes>,
}

impl From<&Path> for PathBytes {
    fn from(path: &Path) -> Self {
        Self(path.as_os_str().as_encoded_bytes().into())
    }
}

impl PathBytes {
    #[cfg(unix)]
    fn to_path(&self) -> PathBuf {
        use std::os::unix::ffi::OsStrExt;
        std::ffi::OsStr::from_bytes(&self.0).into()
    }

    #[cfg(not(unix))]
    fn to_path(&self) -> PathBuf {
        String::from_utf8_lossy(&self.0).into_owned().into()
    }
}

/// The indices of a word's likeliest phones. In a script that cannot be pronounced, each letter gets two stand-in
/// phones, the last digits of its code point in base 39, so that a typed query still finds the word.
pub fn phones_of(word: &Word, pronouncer: &Pronouncer) -> Vec<u8> {
    let stand_ins = |letter: char| {
        let code = letter as usize;
        [code, code / Phone::COUNT].map(|digit| (digit % Phone::COUNT) as u8)
    };
    match pronouncer.pronounce(&word.sung) {
        Ok(pronunciations) => pronunciations[0].iter().map(|phone| phone.index() as u8).collect(),
        Err(_) => word.plain().chars().flat_map(stand_ins).collect(),
    }
}

impl Song {
    /// The positions of each line's words.
    fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        self.line_lengths.iter().scan(0, |end: &mut usize, &length| {
            let start = *end;
            *end = start.saturating_add(length as usize);
            Some(start..*end)
        })
    }
}

/// The percentage of a line that a stretch of words covers. Half of the line counts as all of it.
fn coverage(line: &Range<usize>, words: &Range<usize>) -> usize {
    let shared = line.end.min(words.end).saturating_sub(line.start.max(words.start));
    (2 * shared).min(line.len()) * 100 / line.len().max(1)
}

impl Content {
    /// Whether every index in it points at something.
    pub fn is_consistent(&self) -> bool {
        let has_phones = |entry: &Entry| entry.phones.iter().all(|&phone| usize::from(phone) < Phone::COUNT);
        let has_words =
            |song: &Song| song.words.iter().max().is_some_and(|&id| (id as usize) < self.vocabulary.len());
        let has_folder =
            |song: &Song| song.file.as_ref().is_none_or(|file| (file.folder as usize) < self.folders.len());
        self.vocabulary.iter().all(has_phones)
            && self.songs.iter().all(|song| has_words(song) && has_folder(song))
    }

    /// The number of words in all songs.
    pub fn word_count(&self) -> usize {
        self.songs.iter().map(|song| song.words.len()).sum()
    }

    pub fn entry(&self, id: u32) -> &Entry {
        &self.vocabulary[id as usize]
    }

    /// The canonical path of the file that a song came from.
    pub fn path_of(&self, song: &Song) -> Option<PathBuf> {
        let file = song.file.as_ref()?;
        let folder = self.folders[file.folder as usize].to_path();
        Some(match &file.name {
            Some(name) => folder.join(name.to_path()),
            None => folder.join(Path::new(&song.name).file_name()?),
        })
    }

    /// The text of the line at which a stretch of words begins, or of the next one if the stretch covers that better.
    pub fn line_at(&self, song: &Song, words: Range<usize>) -> String {
        let candidates = song.lines().filter(|line| line.end > words.start).take(2);
        let best = candidates.min_by_key(|line| std::cmp::Reverse(coverage(line, &words)));
        let Some(ids) = best.and_then(|line| song.words.get(line)) else { return String::new() };
        let texts: Vec<&str> = ids.iter().map(|&id| self.entry(id).text.as_str()).collect();
        texts.join(" ")
    }
}
