//! Scores the shortlisted songs against a query.

use cantus_hmm::{Spotter, Unit};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::shortlist::Lead;
use crate::{Error, Index, parallel};

/// The songs that are scored in full.
pub(crate) const SHORTLIST: usize = 200;
/// The words to each side of a song's best run that are scored with it, and the most in all.
const CONTEXT: usize = 40;
const MOST_WORDS: usize = 300;

/// A song that fits the query.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Match {
    /// Its name in the index.
    pub name: String,
    /// Higher is better.
    pub score: f64,
    /// The line at which the best-fitting stretch begins.
    pub line: String,
}

/// A query as scores, in which a frame that fits no lyrics scores 0.
pub struct Query<'a> {
    /// A weight for each trigram of phones.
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

impl Index {
    /// The songs that fit a query, best first.
    pub fn find(&self, query: &Query) -> Result<Vec<Match>, Error> {
        let check = |Lead { song, words, .. }| {
            let (song, first) = (&self.content.songs[song], words.start.saturating_sub(CONTEXT));
            let near = song.words[first..].iter().take((words.end + CONTEXT - first).min(MOST_WORDS));
            let phones = |&word: &u32| {
                self.content.spelled[word as usize].phones.iter().take(40).map(|&phone| phone.into())
            };
            let found =
                Spotter::new(near.map(phones), query.units, query.pause)?.find(&query.scores, query.entry)?;
            let score: f32 = found.iter().map(|sighting| sighting.gain).sum();
            let best = found.iter().max_by(|a, b| a.gain.total_cmp(&b.gain)).filter(|_| score >= query.least);
            let line = best.map(|best| self.line(song, first + best.words.start..first + best.words.end));
            Ok(line.map(|line| Match { name: song.name.clone(), score: score.into(), line }))
        };
        let leads = self.shortlist(&query.trigrams, SHORTLIST)?.into_iter().map(Ok::<_, Error>);
        Ok(best_first(parallel::map_stream(leads, check)?.into_iter().flatten().collect()))
    }
}

pub(crate) fn best_first(mut matches: Vec<Match>) -> Vec<Match> {
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    matches
}
