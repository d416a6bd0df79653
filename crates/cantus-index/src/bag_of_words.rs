//! The query of Mesaros and Virtanen (2010): songs are ranked by how many of the query's words they hold.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use cantus_lyrics::plain_word;

use crate::Index;
use crate::content::{Content, Song};
use crate::query::{Match, SHORTLIST};

/// The matching line is the one at which this many words hold most of the query's.
const WINDOW_WORDS: usize = 6;

struct Bag {
    /// For each entry of the vocabulary, the number of the query's word that it spells.
    numbers: Vec<Option<u32>>,
    /// The length of the query.
    size: usize,
}

impl Bag {
    fn new<'a>(content: &Content, words: impl IntoIterator<Item = &'a str>) -> Self {
        let words: Vec<String> = words.into_iter().map(plain_word).collect();
        let by_word: HashMap<&String, u32> = words.iter().zip(0..).collect();
        let numbers =
            content.vocabulary.iter().map(|entry| by_word.get(&plain_word(&entry.text)).copied()).collect();
        Self { numbers, size: words.len() }
    }

    fn hits<'a>(&'a self, words: &'a [u32]) -> impl Iterator<Item = usize> {
        words.iter().filter_map(|&id| self.numbers[id as usize]).map(|number| number as usize)
    }

    /// The songs that hold any of the words, with the number of different ones.
    fn counts<'a>(&self, songs: &'a [Song]) -> Vec<(&'a Song, usize)> {
        let mut last_song_with = vec![None; self.size];
        let mut counts = Vec::new();
        for (index, song) in songs.iter().enumerate() {
            let mut count = 0;
            for number in self.hits(&song.words) {
                count += usize::from(last_song_with[number] != Some(index));
                last_song_with[number] = Some(index);
            }
            if count > 0 {
                counts.push((song, count));
            }
        }
        counts
    }

    fn densest_window(&self, song: &Song) -> Range<usize> {
        let windows = song.words.windows(song.words.len().min(WINDOW_WORDS)).enumerate();
        let densest = windows.min_by_key(|(_, window)| Reverse(self.hits(window).count()));
        let start = densest.map_or(0, |(start, _)| start);
        start..start + WINDOW_WORDS
    }
}

impl Index {
    /// Up to 200 songs, by the number of the different words that they hold; best first.
    ///
    /// ```
    /// use cantus_lyrics::{Lexicon, Lyrics, Pronouncer};
    ///
    /// let mut index = cantus_index::Index::default();
    /// index.add("boat", &Lyrics::parse("Row, row, row your boat")?, &Pronouncer::new(Lexicon::default()))?;
    /// assert_eq!(index.query_words(["boat", "row", "ashore"])[0].score, 2.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "bag_of_words")]
    pub fn query_words<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> Vec<Match> {
        let bag = Bag::new(&self.content, words);
        let mut counts = bag.counts(&self.content.songs);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.truncate(SHORTLIST);
        let to_match =
            |(song, count)| Match::new(&self.content, song, count as f64, bag.densest_window(song));
        counts.into_iter().map(to_match).collect()
    }
}
