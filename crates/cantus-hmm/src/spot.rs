//! Finds stretches of a text in a recording that may hold any part of it, or none.

use std::hint::select_unpredictable;
use std::ops::Range;

use cantus_math::vectorised;

use crate::scores::Rows;
use crate::{Error, FrameScores, Unit, require};

const NO: f32 = f32::NEG_INFINITY;
/// The states that a state can be reached from.
const BEHIND: usize = 2;
/// A frame and a state share 32 bits.
const LIMIT: usize = 1 << 16;

/// A run of words that was heard.
#[derive(Debug, Clone, PartialEq)]
pub struct Sighting {
    /// The words, of which the first and last may be cut.
    pub words: Range<usize>,
    /// Their frames.
    pub frames: Range<usize>,
    /// By how much they beat a score of 0 in each frame, less the cost of entering.
    pub gain: f32,
}

/// A text as one chain of states, with an optional pause after each word.
#[derive(Debug, Clone, Default)]
pub struct Spotter {
    columns: Vec<u8>,
    words: Vec<usize>,
    /// The weights of coming from the same state, the one before, and the one before that.
    weights: [Vec<f32>; BEHIND + 1],
}

impl Spotter {
    /// Chains words, each a list of `units`. The pause is the score column `pause`. Columns are below 256, and
    /// there are at most 65536 states.
    pub fn new<W: IntoIterator<Item = usize>>(
        words: impl IntoIterator<Item = W>,
        units: &[Unit],
        pause: usize,
    ) -> Result<Self, Error> {
        let (mut chain, mut leave, mut jump) = (Self::default(), NO, NO);
        let pause = crate::State { column: pause, stay: 0.0, leave: 0.0, skip: Some(0.0) };
        for (word, spelling) in words.into_iter().enumerate() {
            let spelling: Option<Vec<&Unit>> = spelling.into_iter().map(|unit| units.get(unit)).collect();
            let spelling = spelling.ok_or(Error::Invalid("a word uses an unknown unit"))?;
            for state in spelling.into_iter().flat_map(|unit| &unit.states).chain([&pause]) {
                require(
                    state.column < 256 && chain.words.len() < LIMIT,
                    "there are too many columns or states",
                )?;
                chain.columns.push(state.column as u8);
                chain.words.push(word);
                chain
                    .weights
                    .iter_mut()
                    .zip([state.stay, leave, jump])
                    .for_each(|(all, weight)| all.push(weight));
                (leave, jump) = (state.leave, leave + state.skip.unwrap_or(NO));
            }
        }
        Ok(chain)
    }

    /// The runs of words, in order of time, that gain most over a background that scores 0 in each frame. Each run
    /// costs `entry`. There are at most 65536 frames.
    pub fn find(&self, scores: &dyn FrameScores, entry: f32) -> Result<Vec<Sighting>, Error> {
        require(
            scores.frames() <= LIMIT && entry >= 0.0,
            "there are too many frames, or the cost is negative",
        )?;
        let size = self.columns.len();
        let mut rows = Rows::new(scores, self.columns.iter().max().map_or(0, |&last| usize::from(last) + 1))?;
        let [mut before, mut now] = [(); 2].map(|()| (vec![NO; BEHIND + size], vec![0_u32; BEHIND + size]));
        // After each frame: the best total, and the origin and state of the run that raised it.
        let mut totals = vec![(0.0_f32, None)];
        let mut table = [0.0_f32; 256];
        for frame in 0..scores.frames() {
            table.iter_mut().zip(rows.get(frame)?).for_each(|(out, &score)| *out = score);
            let total = totals[frame].0;
            let (paths, origins) = (&mut now.0[BEHIND..][..size], &mut now.1[BEHIND..][..size]);
            let from = |back: usize| {
                before.0[BEHIND - back..].iter().zip(&self.weights[back]).zip(&before.1[BEHIND - back..])
            };
            // Plain loads beat the vector gather.
            paths
                .iter_mut()
                .zip(&self.columns)
                .for_each(|(path, &column)| *path = table[usize::from(column)]);
            vectorised! {
                let (ways, fresh, start) = (from(0).zip(from(1)).zip(from(2)), total - entry, (frame as u32) << 16);
                for (state, ((path, origin), ((stay, on), over))) in paths.iter_mut().zip(&mut *origins).zip(ways).enumerate() {
                    let (mut best, mut its_origin) = (fresh, start | state as u32);
                    for ((&score, &weight), &source) in [stay, on, over] {
                        its_origin = select_unpredictable(score + weight > best, source, its_origin);
                        best = select_unpredictable(score + weight > best, score + weight, best);
                    }
                    (*path, *origin) = (*path + best, its_origin);
                }
            }
            let best = cantus_math::argmax(paths).filter(|&state| paths[state] > total);
            totals.push(
                best.map_or((total, None), |state| (paths[state], Some((origins[state] as usize, state)))),
            );
            std::mem::swap(&mut before, &mut now);
        }
        let (mut found, mut end) = (Vec::new(), scores.frames());
        while end > 0 {
            let Some((origin, last)) = totals[end].1 else {
                end -= 1;
                continue;
            };
            let (start, words) = (origin / LIMIT, self.words[origin % LIMIT]..self.words[last] + 1);
            found.push(Sighting { words, frames: start..end, gain: totals[end].0 - totals[start].0 });
            end = start;
        }
        found.reverse();
        Ok(found)
    }
}
