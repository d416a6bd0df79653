//! The first file format, which knew a song only by its name.

use serde::Deserialize;

use crate::content::{self, Entry};

#[derive(Deserialize)]
struct Song {
    name: String,
    words: Vec<u32>,
    line_lengths: Vec<u32>,
}

#[derive(Deserialize)]
pub struct Content {
    vocabulary: Vec<Entry>,
    songs: Vec<Song>,
}

impl From<Content> for content::Content {
    fn from(old: Content) -> Self {
        let without_file =
            |Song { name, words, line_lengths }| content::Song { name, words, line_lengths, file: None };
        Self {
            vocabulary: old.vocabulary,
            songs: old.songs.into_iter().map(without_file).collect(),
            folders: Vec::new(),
        }
    }
}
