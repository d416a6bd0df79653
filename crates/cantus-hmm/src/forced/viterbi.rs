//! The best path, without back-pointers. The forward pass keeps scores only at the edges of blocks of frames;
//! going back, each block is computed again over the few states near the path.

use std::ops::Range;

use super::window::{Scores, Window};
use crate::scores::Rows;
use crate::{Error, FrameScores, Graph, best};

const SHORTEST_BLOCK: usize = 32;
/// The states first tried on each side of the path when a block is computed again.
const FIRST_REACH: usize = 64;

/// A state for each frame.
#[derive(Debug, Clone, PartialEq)]
pub struct Path {
    /// The states.
    pub states: Vec<usize>,
    /// The sum of the frame scores and the arcs' weights.
    pub score: f64,
}

/// Options for a search.
#[derive(Clone, Copy, Default)]
pub struct Search<'a> {
    /// Searches only this many states to each side of the leading one, which makes the time linear in the
    /// recording's length. A path is still found whenever one exists, but one that strays further is missed.
    pub reach: Option<usize>,
    /// Hears the share of the work done now and then, and cancels by returning `false`.
    pub progress: Option<&'a (dyn Fn(f32) -> bool + Sync)>,
}

struct Block {
    /// The frames after the one that `before` belongs to.
    frames: Range<usize>,
    before: Scores,
    /// The scores at the last frame have been lowered by this.
    lowered: f32,
}

struct Forward {
    blocks: Vec<Block>,
    last: Scores,
    final_state: usize,
    score: f64,
}

impl Graph {
    /// The best path through all the frames.
    pub fn best_path(&self, scores: &dyn FrameScores) -> Result<Path, Error> {
        self.search(scores, Search::default())
    }

    /// The best path, with options.
    pub fn search(&self, scores: &dyn FrameScores, options: Search) -> Result<Path, Error> {
        let forward = self.forward(scores, options)?;
        let mut rows = Rows::new(scores, 0)?;
        let mut states = vec![forward.final_state; scores.frames()];
        let mut after = &forward.last;
        for block in forward.blocks.iter().rev() {
            self.trace_back(block, after, &mut rows, &mut states)?;
            after = &block.before;
        }
        Ok(Path { states, score: forward.score })
    }

    /// The best path's score alone.
    pub fn best_score(&self, scores: &dyn FrameScores, options: Search) -> Result<f64, Error> {
        Ok(self.forward(scores, options)?.score)
    }

    fn forward(&self, scores: &dyn FrameScores, options: Search) -> Result<Forward, Error> {
        let (frames, mut rows) = (scores.frames(), Rows::new(scores, self.columns_needed())?);
        let reach = options.reach.filter(|&reach| reach < self.states() / 2);
        let mut current = Scores { first: 0, values: self.start.clone() };
        Window::new(self, 0..self.states()).add_frame(&mut current.values, rows.get(0)?);
        let (mut blocks, mut total) = (Vec::new(), 0.0);
        let block_length = frames.isqrt().max(SHORTEST_BLOCK);
        for start in (1..frames).step_by(block_length) {
            if options.progress.is_some_and(|report| !report(start as f32 / frames as f32)) {
                return Err(Error::Cancelled);
            }
            // A leader that lags is pulled along near the end, so that the last states come within reach.
            let latest = (self.states() - 1)
                .saturating_sub((frames - start) / block_length * (reach.unwrap_or(0) / 2));
            let leader = latest.max(current.first + best(current.values.iter().copied()).0);
            let window = Window::new(self, self.around(leader..leader + 1, reach.unwrap_or(usize::MAX)));
            let (mut now, mut next) = (current.over(window.states.clone()), vec![0.0; window.states.len()]);
            let block_frames = start..frames.min(start + block_length);
            for frame in block_frames.clone() {
                window.best_arrivals(&now, &mut next);
                window.add_frame(&mut next, rows.get(frame)?);
                std::mem::swap(&mut now, &mut next);
            }
            let before = std::mem::replace(&mut current, Scores { first: window.states.start, values: now });
            let lowered = current.lower_to_zero();
            total += f64::from(lowered);
            blocks.push(Block { frames: block_frames, before, lowered });
        }
        let (index, score) =
            best(current.values.iter().zip(&self.end[current.first..]).map(|(score, end)| score + end));
        match reach {
            _ if score.is_finite() => Ok(Forward {
                blocks,
                final_state: current.first + index,
                last: current,
                score: total + f64::from(score),
            }),
            Some(reach) => self.forward(scores, Search { reach: Some(4 * reach + 1), ..options }),
            None => Err(Error::NoPath(frames)),
        }
    }

    pub(crate) fn around(&self, states: Range<usize>, reach: usize) -> Range<usize> {
        states.start.saturating_sub(reach)..states.end.saturating_add(reach).min(self.states())
    }

    /// Fills in the states before the block's last frame.
    fn trace_back(
        &self,
        block: &Block,
        after: &Scores,
        rows: &mut Rows,
        states: &mut [usize],
    ) -> Result<(), Error> {
        let (target, searched) = (states[block.frames.end - 1], after.states());
        let mut reach = FIRST_REACH;
        loop {
            let near = self.around(target..target + 1, reach);
            let window = Window::new(self, near.start.max(searched.start)..near.end.min(searched.end));
            let (first, width) = (window.states.start, window.states.len());
            let mut table = block.before.over(window.states.clone());
            table.resize(width * (block.frames.len() + 1), 0.0);
            for (index, frame) in block.frames.clone().enumerate() {
                let (before, next) = table[index * width..][..2 * width].split_at_mut(width);
                window.best_arrivals(before, next);
                window.add_frame(next, rows.get(frame)?);
            }
            // The same sums give the same bits, so equality shows that the best path lies inside the window.
            let found =
                table[block.frames.len() * width + target - first] - block.lowered == after.get(target);
            if found || window.states == searched {
                for (before, frame) in table.chunks_exact(width).zip(block.frames.clone()).rev() {
                    states[frame - 1] = first + window.best_source(before, states[frame] - first);
                }
                return Ok(());
            }
            reach *= 4;
        }
    }
}
