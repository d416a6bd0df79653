//! Lyrics that do not quite match their song.

use anyhow::Result;
use cantus::eval::{OnsetErrors, onset_errors};
use cantus::lyrics::Line;
use cantus::{Lyrics, TimedLyrics};

use crate::Song;

/// Changed lyrics, with the reference onset of each word that is really sung.
pub struct Edited {
    /// The lyrics.
    pub lyrics: Lyrics,
    onsets: Vec<Option<f64>>,
}

impl Edited {
    /// Leaves out `removed` lines and puts `added` there, after the given share of the song's lines.
    fn new(song: &Song, share: f64, removed: usize, added: &[Line]) -> Result<Self> {
        let mut lines = song.lyrics.lines().to_vec();
        let first = (lines.len() as f64 * share) as usize;
        let words = |lines: &[Line]| lines.iter().map(|line| line.words.len()).sum::<usize>();
        let mut onsets: Vec<_> = song.words.iter().map(|word| Some(word.start)).collect();
        onsets.splice(words(&lines[..first])..words(&lines[..first + removed]), vec![None; words(added)]);
        lines.splice(first..first + removed, added.iter().cloned());
        Ok(Self { lyrics: lines.try_into()?, onsets })
    }

    /// The song's lyrics without a sixth of their lines.
    pub fn missing_verse(song: &Song) -> Result<Self> {
        Self::new(song, 0.4, song.lyrics.lines().len().div_ceil(6), &[])
    }

    /// The song's lyrics with `count` lines of another song in the middle.
    pub fn extra_lines(song: &Song, other: &Song, count: usize) -> Result<Self> {
        Self::new(song, 0.5, 0, &other.lyrics.lines()[2..2 + count])
    }

    /// The errors of the words that are sung.
    pub fn errors(&self, timed: &TimedLyrics) -> Result<OnsetErrors> {
        let pairs =
            self.onsets.iter().zip(timed.words()).filter_map(|(onset, word)| Some(((*onset)?, word.start)));
        let (reference, estimate): (Vec<f64>, Vec<f64>) = pairs.unzip();
        Ok(onset_errors(&reference, &estimate)?)
    }
}
