//! The second pass of a search: keyword spotting of each shortlisted song's words in the query's scores.

use std::ops::Range;
use std::path::{Path, PathBuf};

use cantus_hmm::{Spotter, Unit};
use cantus_math::parallel::map_stream;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::content::{Content, Song};
use crate::shortlist::{Candidate, TRIGRAMS, shortlist};
use crate::{Error, Index};

/// The number of songs that are scored in full, and so the most matches.
pub(crate) const SHORTLIST: usize = 200;
/// The words to each side of a song's best run that are scored with it.
const CONTEXT_WORDS: usize = 40;
/// The most words of a song, and the most phones of a word, that are scored. They bound a query's time.
const MAX_WORDS: usize = 300;
const MAX_PHONES: usize = 40;

/// A song that fits the query.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Match {
    /// Its name in the index. For a file, that is its path as it was given.
    pub name: String,
    /// Higher is better.
    pub score: f64,
    /// The line at which the best-fitting stretch begins.
    pub line: String,
    /// The canonical path of its file when it was indexed, if that is known.
    pub file: Option<PathBuf>,
}

impl Match {
    pub(crate) fn new(content: &Content, song: &Song, score: f64, words: Range<usize>) -> Self {
        Self {
            name: song.name.clone(),
            score,
            line: content.line_at(song, words),
            file: content.path_of(song),
        }
    }

    /// A path to the song's file from the current folder. It is the name if that leads there or the file has moved,
    /// and otherwise the canonical path.
    pub fn locate(&self) -> &Path {
        let name = Path::new(&self.name);
        match &self.file {
            Some(file) if file.exists() && name.canonicalize().ok().as_ref() != Some(file) => file,
            _ => name,
        }
    }
}

/// A query as scores, in which a frame that fits no lyrics scores 0.
#[derive(Debug, Clone)]
pub struct Query<'a> {
    /// A weight for each [trigram](crate::trigram) of phones: positive if the right song is likely to have it.
    pub trigrams: Vec<f32>,
    /// Frames by classes.
    pub scores: Array2<f32>,
    /// The unit of each phone.
    pub units: &'a [Unit],
    /// The column of a pause.
    pub pause: usize,
    /// The cost of each stretch of lyrics.
    pub entry: f32,
    /// The least score of a match.
    pub least: f32,
}

impl Query<'_> {
    fn score(&self, content: &Content, candidate: Candidate) -> Result<Option<Match>, Error> {
        let song = &content.songs[candidate.song];
        let first = candidate.words.start.saturating_sub(CONTEXT_WORDS);
        let end = (candidate.words.end + CONTEXT_WORDS).min(first + MAX_WORDS).min(song.words.len());
        let phones =
            |&id: &u32| content.entry(id).phones.iter().take(MAX_PHONES).map(|&phone| usize::from(phone));
        let spotter = Spotter::new(song.words[first..end].iter().map(phones), self.units, self.pause)?;
        let hits = spotter.find(&self.scores, self.entry)?;
        let score: f32 = hits.iter().map(|hit| hit.gain).sum();
        match hits.iter().max_by(|a, b| a.gain.total_cmp(&b.gain)) {
            Some(best) if score >= self.least => {
                let words = first + best.words.start..first + best.words.end;
                Ok(Some(Match::new(content, song, score.into(), words)))
            }
            _ => Ok(None),
        }
    }
}

impl Index {
    /// Up to 200 songs that fit a query, best first. [`Self::query_text`] and `cantus::search::Searcher` call it.
    ///
    /// # Errors
    /// The query lacks a weight for some trigram, or its units do not fit its scores.
    pub fn find(&self, query: &Query) -> Result<Vec<Match>, Error> {
        if query.trigrams.len() != TRIGRAMS {
            return Err(Error::Trigrams(query.trigrams.len()));
        }
        let candidates = shortlist(&self.content, &query.trigrams, SHORTLIST)?;
        let scored =
            map_stream(candidates.into_iter().map(Ok), |candidate| query.score(&self.content, candidate))?;
        let mut matches: Vec<Match> = scored.into_iter().flatten().collect();
        matches.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(matches)
    }
}
