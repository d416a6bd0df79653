//! Finds stretches of a text in a recording that may hold any part of it, or none.
//!
//! This is a local alignment, like Smith and Waterman's: a Viterbi search over the text's chain of states, in which a
//! path may begin in any state at a cost and end in any state. Each path carries where it began, so there are no
//! back-pointers, and memory does not grow with the product of frames and states.

use std::hint::select_unpredictable;
use std::ops::Range;

use cantus_math::vectorised;
use serde::{Deserialize, Serialize};

use crate::error::{check_index, check_limit, check_setting};
use crate::scores::Rows;
use crate::unit::IMPOSSIBLE;
use crate::{Arrival, Error, FrameScores, State, Unit};

/// Empty places before the first state, so that every state has two to look back at.
const LOOK_BACK: usize = 2;
/// The most frames, and the most states: a path's first frame and first state share 32 bits.
const LIMIT: usize = 1 << 16;
/// Columns are bytes, so that looking up a score needs no bounds check.
const MAX_COLUMNS: usize = 256;

/// A run of words that was heard.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// The words, of which the first and last may be cut.
    pub words: Range<usize>,
    /// Their frames.
    pub frames: Range<usize>,
    /// Their natural-log score, less the cost of entering. The background scores 0.
    pub gain: f32,
}

/// A text as one chain of states, with an optional pause after each word.
///
/// ```
/// use cantus_hmm::{Spotter, Unit};
/// use ndarray::Array2;
///
/// // Two words of two units each. Column 4 is the pause.
/// let units: Vec<Unit> = (0..4).map(Unit::free).collect();
/// let spotter = Spotter::new([[0, 1], [2, 3]], &units, 4)?;
///
/// // Only the second word is sung.
/// let mut scores = Array2::from_elem((4, 5), -3.0_f32);
/// scores[[1, 2]] = 2.0;
/// scores[[2, 3]] = 2.0;
/// let hits = spotter.find(&scores, 1.0)?;
/// assert_eq!((&hits[0].words, &hits[0].frames), (&(1..2), &(1..3)));
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
#[doc(alias = "keyword spotting", alias = "KWS")]
#[derive(Debug, Clone, Default)]
pub struct Spotter {
    columns: Vec<u8>,
    /// The word that each state belongs to.
    words: Vec<usize>,
    stay: Vec<f32>,
    step: Vec<f32>,
    leap: Vec<f32>,
}

/// The best path into each state, after `LOOK_BACK` empty places.
#[derive(Clone)]
struct Paths {
    scores: Vec<f32>,
    /// Where each began: its frame times `LIMIT`, plus its state.
    origins: Vec<u32>,
}

/// The best sequence of hits up to some frame.
#[derive(Clone, Copy)]
struct Best {
    total: f32,
    /// The hit that ends here, if that raised the total.
    ending: Option<Ending>,
}

#[derive(Clone, Copy)]
struct Ending {
    origin: usize,
    last_state: usize,
}

impl Spotter {
    /// Chains words, each a list of indexes into `units`. The pause uses the score column `pause`.
    ///
    /// # Errors
    /// If a word names a unit that does not exist, a column is above 255, or there are more than 65,536 states.
    pub fn new<W: IntoIterator<Item = usize>>(
        words: impl IntoIterator<Item = W>,
        units: &[Unit],
        pause: usize,
    ) -> Result<Self, Error> {
        let optional_pause = State { skip: Some(0.0), ..State::free(pause) };
        let mut spotter = Self::default();
        let mut chain = Vec::new();
        for (word, spelling) in words.into_iter().enumerate() {
            for unit in spelling {
                check_index("unit", unit, units.len())?;
                if let Some((&first, rest)) = units[unit].states.split_first() {
                    chain.push(State { skip: None, ..first });
                    chain.extend(rest);
                }
                check_limit("states in a text to spot", chain.len() + 1, LIMIT)?;
            }
            chain.push(optional_pause);
            check_limit("states in a text to spot", chain.len(), LIMIT)?;
            spotter.words.resize(chain.len(), word);
        }
        for (index, state) in chain.iter().enumerate() {
            check_limit("score columns to spot with", state.column.saturating_add(1), MAX_COLUMNS)?;
            let arrival = Arrival::after(&chain[..index]);
            spotter.columns.push(state.column as u8);
            spotter.stay.push(state.stay);
            spotter.step.push(arrival.step);
            spotter.leap.push(arrival.leap);
        }
        Ok(spotter)
    }

    /// The runs of words, in order of time, that gain most over a background that scores 0 in each frame. Each run
    /// costs `entry`, a natural log.
    ///
    /// # Errors
    /// If `entry` is negative, or the scores are empty, too narrow, longer than 65,536 frames, or hold NaN.
    pub fn find(&self, scores: &dyn FrameScores, entry: f32) -> Result<Vec<Hit>, Error> {
        check_limit("frames to spot in", scores.frames(), LIMIT)?;
        check_setting(entry >= 0.0, "the cost of entering a text", "at least 0")?;
        let columns_needed = self.columns.iter().max().map_or(0, |&last| usize::from(last) + 1);
        let mut rows = Rows::new(scores, columns_needed)?;
        let places = LOOK_BACK + self.columns.len();
        let mut before = Paths { scores: vec![IMPOSSIBLE; places], origins: vec![0; places] };
        let mut now = before.clone();
        let mut row = [0.0; MAX_COLUMNS];
        let mut history = vec![Best { total: 0.0, ending: None }];
        for frame in 0..scores.frames() {
            row[..columns_needed].copy_from_slice(&rows.get(frame)?[..columns_needed]);
            let total = history[frame].total;
            // Plain loads beat the vector gather.
            for (score, &column) in now.scores[LOOK_BACK..].iter_mut().zip(&self.columns) {
                *score = row[usize::from(column)];
            }
            self.add_best_arrivals(&before, total - entry, frame, &mut now);
            history.push(now.best_after(total));
            std::mem::swap(&mut before, &mut now);
        }
        Ok(self.trace_back(&history))
    }

    /// Adds the best way into each state to its frame score in `now`. A new path begins with the score `fresh`.
    fn add_best_arrivals(&self, before: &Paths, fresh: f32, frame: usize, now: &mut Paths) {
        // Zipped iterators have no bounds checks, which would keep the loop from vectorising.
        let from = |back: usize| {
            let first = LOOK_BACK - back;
            before.scores[first..].iter().zip(&before.origins[first..])
        };
        vectorised! {
            let ways = from(0).zip(&self.stay).zip(from(1).zip(&self.step)).zip(from(2).zip(&self.leap));
            let paths = now.scores[LOOK_BACK..].iter_mut().zip(&mut now.origins[LOOK_BACK..]);
            let fresh_score = fresh;
            let first_origin = (frame * LIMIT) as u32;
            for (state, ((score, origin), ((stay, step), leap))) in paths.zip(ways).enumerate() {
                let mut best = fresh_score;
                let mut best_origin = first_origin | state as u32;
                for ((&old_score, &old_origin), &weight) in [stay, step, leap] {
                    let arriving = old_score + weight;
                    best_origin = select_unpredictable(arriving > best, old_origin, best_origin);
                    best = select_unpredictable(arriving > best, arriving, best);
                }
                *score += best;
                *origin = best_origin;
            }
        }
    }

    fn trace_back(&self, history: &[Best]) -> Vec<Hit> {
        let mut hits = Vec::new();
        let mut end = history.len() - 1;
        while end > 0 {
            let Some(Ending { origin, last_state }) = history[end].ending else {
                end -= 1;
                continue;
            };
            let start = origin / LIMIT;
            let first_state = origin % LIMIT;
            hits.push(Hit {
                words: self.words[first_state]..self.words[last_state] + 1,
                frames: start..end,
                gain: history[end].total - history[start].total,
            });
            end = start;
        }
        hits.reverse();
        hits
    }
}

impl Paths {
    /// The better of ending a hit in this frame, and keeping the earlier `total`.
    fn best_after(&self, total: f32) -> Best {
        match cantus_math::argmax(&self.scores) {
            Some(place) if self.scores[place] > total => {
                let ending = Ending { origin: self.origins[place] as usize, last_state: place - LOOK_BACK };
                Best { total: self.scores[place], ending: Some(ending) }
            }
            _ => Best { total, ending: None },
        }
    }
}
