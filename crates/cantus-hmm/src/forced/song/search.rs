//! A recording that is ready for lyrics, and the one search that every step uses.

use std::fmt;
use std::ops::Range;

use super::model::SongModel;
use super::progress::Progress;
use super::scores::SongScores;
use super::slot::{Slot, sung_script};
use super::weights::SongWeights;
use crate::{Error, FrameScores, Grammar, Graph, Script, Search, Unit};

/// Lyrics of up to twice this many states, about 750 words, are searched whole. In longer ones the search keeps
/// this near to its leading state.
pub(super) const REACH: usize = 4096;
/// Somebody surely sings where the log odds of a voice are above this.
const SURE_VOICE: f32 = 1.0;

/// Aligns lyrics as people write them to the frame scores of a whole song.
///
/// ```
/// use cantus_hmm::{ScriptWord, SongLine, SongModel, SongSearch, SongWeights, Unit};
///
/// // Three sounds and a rest. The recording holds a rest, sounds 0 and 1, and a rest, each for ten frames.
/// let model = SongModel::new((0..4).map(Unit::free).collect(), 3, 0.02);
/// let heard = |(frame, class)| if [3, 0, 1, 3][frame / 10] == class { 0.0_f32 } else { -8.0 };
/// let scores = ndarray::Array2::from_shape_fn((40, 4), heard);
///
/// let mut title = SongLine::new(vec![ScriptWord::new(vec![vec![2, 0, 2]])]);
/// title.unsung_prior = 0.6;
/// let sung = SongLine::new(vec![ScriptWord::new(vec![vec![0, 1]])]);
///
/// let search = SongSearch::new(&scores, model, SongWeights::POSTERIORS)?;
/// let arrangement = search.arrange(&[title, sung], true, &|_| true)?;
/// let placement = search.place(arrangement, &[], &|_| true)?;
/// assert!(!placement.lines[0].is_sung);
/// assert_eq!(placement.lines[1].words[0].as_ref().map(|word| word.span.frames.clone()), Some(10..30));
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
pub struct SongSearch<'a> {
    pub(super) scores: SongScores<'a>,
    pub(super) model: SongModel,
    pub(super) weights: SongWeights,
    /// The model's units and the garbage model's.
    pub(super) units: Vec<Unit>,
    pub(super) grammar: Grammar,
}

impl fmt::Debug for SongSearch<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("SongSearch")
            .field("frames", &self.frames())
            .field("weights", &self.weights)
            .finish_non_exhaustive()
    }
}

impl<'a> SongSearch<'a> {
    /// Prepares a recording's scores for any number of lyrics.
    ///
    /// # Errors
    /// If the model does not suit the scores, there are no frames, or a score or weight is NaN.
    pub fn new(scores: &'a dyn FrameScores, model: SongModel, weights: SongWeights) -> Result<Self, Error> {
        let model = model.checked(scores.classes())?;
        weights.check()?;
        let mut units = model.units.clone();
        for state in units.iter_mut().flat_map(|unit| &mut unit.states) {
            state.stay *= weights.duration_scale;
            state.leave *= weights.duration_scale;
        }
        units.push(model.garbage_unit());
        let scores = SongScores::new(scores, &model, weights.voice)?;
        Ok(Self { scores, units, grammar: model.grammar(&weights), model, weights })
    }

    pub(super) fn frames(&self) -> usize {
        self.scores.frames()
    }

    pub(super) fn graph(&self, script: &Script) -> Result<Graph, Error> {
        Graph::new(script, &self.units, &self.grammar)
    }

    /// The seconds of `frames` in which somebody surely sings.
    pub(super) fn voiced_seconds(&self, frames: Range<usize>) -> f64 {
        self.model.seconds(self.scores.voice_odds[frames].iter().filter(|&&odds| odds > SURE_VOICE).count())
    }

    /// Finds the sung lines in their order, and measures their fit. Returns the best path's score.
    pub(super) fn find(&self, slots: &mut [Slot], progress: Progress) -> Result<f64, Error> {
        let (script, anchors) = sung_script(slots);
        let graph = self.graph(&script)?;
        let options =
            Search { reach: Some(REACH), anchors: &anchors, progress: Some(progress), ..Search::default() };
        let path = graph.search(&self.scores.whole(), options)?;
        let mut spans = graph.word_spans(&path).into_iter();
        for slot in slots.iter_mut().filter(|slot| slot.is_sung) {
            let words: Vec<_> = spans.by_ref().take(slot.words.len()).collect();
            if words != slot.words {
                slot.words = words;
                slot.fit = self.fit(slot)?;
            }
        }
        Ok(path.score)
    }
}
