//! The best path (Viterbi, 1967), without back-pointers. The forward pass keeps scores only at the edges of blocks
//! of frames; going back, each block is computed again over the few states near the path. Memory therefore grows
//! with the square root of the frames.

use std::fmt;
use std::ops::Range;

use super::anchor::{Anchor, Gate};
use super::detour::{Detours, Junctions};
use super::graph::Graph;
use super::spans::Path;
use super::window::{Scores, Window, lower_to_zero};
use crate::scores::Rows;
use crate::{Error, FrameScores};

/// The fewest frames in a block, so that setting one up costs little beside searching it.
const SHORTEST_BLOCK: usize = 32;
/// The states first tried on each side of the path when a block is computed again.
const FIRST_REACH: usize = 64;
/// The factor by which a window that proved too narrow is widened.
const WIDENING: usize = 4;

/// Options for a search.
///
/// ```
/// use cantus_hmm::{Anchor, Edge, Grammar, Graph, Script, ScriptLine, ScriptWord, Search, Unit};
///
/// let words = vec![ScriptWord::new(vec![vec![0]]); 2];
/// let script = Script { lines: vec![ScriptLine { words, skip: None }] };
/// let graph = Graph::new(&script, &[Unit::free(0)], &Grammar::default())?;
///
/// // The scores cannot tell the two words apart, so the anchor decides.
/// let anchors = [Anchor::fixed(1, Edge::Start, 3)];
/// let mut options = Search::default();
/// options.anchors = &anchors;
/// let path = graph.search(&ndarray::Array2::<f32>::zeros((5, 1)), options)?;
/// assert_eq!(path.states, [0, 0, 0, 1, 1]);
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Search<'a> {
    /// Searches only this many states to each side of the leading one, which makes the time linear in the
    /// recording's length. A path is still found whenever one exists, but one that strays further is missed.
    pub reach: Option<usize>,
    /// Times that are known or expected.
    pub anchors: &'a [Anchor],
    /// Lets the path leave the script's order.
    pub detours: Option<&'a Detours>,
    /// Hears the share of the work done now and then, and cancels by returning `false`.
    pub progress: Option<&'a (dyn Fn(f32) -> bool + Sync)>,
}

impl fmt::Debug for Search<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Search")
            .field("reach", &self.reach)
            .field("anchors", &self.anchors)
            .field("detours", &self.detours)
            .finish_non_exhaustive()
    }
}

/// What the way back needs to compute some frames again.
struct Block {
    /// The frames after the one that `before` belongs to.
    frames: Range<usize>,
    before: Scores,
    /// The scores at the last frame have been lowered by this.
    lowered: f32,
}

/// The result of the forward pass.
struct Forward {
    blocks: Vec<Block>,
    last: Scores,
    final_state: usize,
    score: f64,
}

/// Everything that leads from one frame to the next within a window and a block.
struct Transition<'a> {
    window: Window<'a>,
    junctions: Junctions,
    gates: Vec<Gate>,
}

impl Transition<'_> {
    fn add_frame(&self, scores: &mut [f32], frame: usize, row: &[f32]) {
        self.window.add_frame(scores, row);
        for gate in &self.gates {
            gate.lower(frame, scores);
        }
    }

    fn advance(&self, before: &[f32], after: &mut [f32], frame: usize, row: &[f32]) {
        self.window.best_arrivals(before, after);
        self.junctions.add_arrivals(before, after);
        self.add_frame(after, frame, row);
    }

    fn best_source(&self, before: &[f32], state: usize) -> usize {
        let (source, score) = self.window.best_arrival(before, state);
        match self.junctions.best_arrival(before, state) {
            Some((detour_source, detour_score)) if detour_score > score => detour_source,
            _ => source,
        }
    }
}

/// One search of one graph.
struct Viterbi<'a> {
    graph: &'a Graph,
    options: Search<'a>,
    gates: Vec<Gate>,
    rows: Rows<'a>,
    frames: usize,
}

impl<'a> Viterbi<'a> {
    fn new(graph: &'a Graph, scores: &'a dyn FrameScores, options: Search<'a>) -> Result<Self, Error> {
        if let Some(detours) = options.detours {
            detours.check(graph)?;
        }
        let gates = Gate::of(options.anchors, graph, 0)?;
        let rows = Rows::new(scores, graph.columns_needed())?;
        Ok(Self { graph, options, gates, rows, frames: scores.frames() })
    }

    fn transition(&self, frames: &Range<usize>, states: Range<usize>) -> Transition<'a> {
        let junctions = self.options.detours.map(|detours| Junctions::within(detours, self.graph, &states));
        Transition {
            junctions: junctions.unwrap_or_default(),
            gates: Gate::within(&self.gates, frames, &states),
            window: Window::new(self.graph, states),
        }
    }

    /// Widens the window until a path is found or the whole graph has been searched.
    fn forward(&mut self) -> Result<Forward, Error> {
        let mut reach = self.options.reach.unwrap_or(usize::MAX);
        while reach < self.graph.states() / 2 {
            if let Some(forward) = self.forward_within(Some(reach))? {
                return Ok(forward);
            }
            reach = WIDENING * reach + 1;
        }
        self.forward_within(None)?.ok_or(Error::NoPath(self.frames))
    }

    /// The states to search in the next block, when `blocks_left` more follow it.
    fn window(&self, current: &Scores, reach: Option<usize>, blocks_left: usize) -> Range<usize> {
        let Some(reach) = reach else { return 0..self.graph.states() };
        let best = current.first + cantus_math::argmax(&current.values).unwrap_or(0);
        // A leader that lags is pulled along near the end, so that the last states come within reach.
        let latest = (self.graph.states() - 1).saturating_sub(blocks_left * (reach / 2));
        let leader = best.max(latest);
        self.graph.around(leader..leader + 1, reach)
    }

    /// `None` if no path stays within `reach` of the leader.
    fn forward_within(&mut self, reach: Option<usize>) -> Result<Option<Forward>, Error> {
        let mut current = Scores { first: 0, values: self.graph.start.clone() };
        self.transition(&(0..1), current.states()).add_frame(&mut current.values, 0, self.rows.get(0)?);
        let block_length = self.frames.isqrt().max(SHORTEST_BLOCK);
        let mut blocks = Vec::new();
        for start in (1..self.frames).step_by(block_length) {
            if self.options.progress.is_some_and(|report| !report(start as f32 / self.frames as f32)) {
                return Err(Error::Cancelled);
            }
            let frames = start..self.frames.min(start + block_length);
            let states = self.window(&current, reach, (self.frames - start) / block_length);
            let transition = self.transition(&frames, states.clone());
            let mut values = current.over(states.clone());
            let mut next = vec![0.0; states.len()];
            for frame in frames.clone() {
                transition.advance(&values, &mut next, frame, self.rows.get(frame)?);
                std::mem::swap(&mut values, &mut next);
            }
            let lowered = lower_to_zero(&mut values);
            blocks.push(Block { frames, before: current, lowered });
            current = Scores { first: states.start, values };
        }

        let mut finals = current.values.clone();
        cantus_math::add_scaled(&mut finals, 1.0, &self.graph.end[current.first..]);
        let best = cantus_math::argmax(&finals).unwrap_or(0);
        let lowered: f64 = blocks.iter().map(|block| f64::from(block.lowered)).sum();
        let score = lowered + f64::from(finals[best]);
        let final_state = current.first + best;
        Ok(score.is_finite().then_some(Forward { blocks, last: current, final_state, score }))
    }

    /// The scores before a block and in each of its frames, a row of the window's states for each.
    fn recompute(&mut self, block: &Block, transition: &Transition) -> Result<Vec<f32>, Error> {
        let width = transition.window.states.len();
        let mut table = block.before.over(transition.window.states.clone());
        table.resize(width * (block.frames.len() + 1), 0.0);
        for (index, frame) in block.frames.clone().enumerate() {
            let (before, after) = table[index * width..][..2 * width].split_at_mut(width);
            transition.advance(before, after, frame, self.rows.get(frame)?);
        }
        Ok(table)
    }

    /// Fills in the states before the block's last frame, whose scores are `after`.
    fn trace_back(&mut self, block: &Block, after: &Scores, path: &mut [usize]) -> Result<(), Error> {
        let target = path[block.frames.end - 1];
        let searched = after.states();
        let mut reach = FIRST_REACH;
        loop {
            let near = self.graph.around(target..target + 1, reach);
            let states = near.start.max(searched.start)..near.end.min(searched.end);
            let transition = self.transition(&block.frames, states.clone());
            let table = self.recompute(block, &transition)?;
            let last_row = &table[block.frames.len() * states.len()..];
            // The same sums give the same bits, so equality shows that the best path lies inside the window.
            let is_inside = last_row[target - states.start] - block.lowered == after.get(target);
            if is_inside || states == searched {
                for (before, frame) in table.chunks_exact(states.len()).zip(block.frames.clone()).rev() {
                    path[frame - 1] =
                        states.start + transition.best_source(before, path[frame] - states.start);
                }
                return Ok(());
            }
            reach *= WIDENING;
        }
    }
}

impl Graph {
    /// The best path through all the frames.
    ///
    /// # Errors
    /// If the frames are too few for the script, a score is NaN, or the scores lack a column that a state uses.
    #[doc(alias = "viterbi")]
    pub fn best_path(&self, scores: &dyn FrameScores) -> Result<Path, Error> {
        self.search(scores, Search::default())
    }

    /// The best path, with options.
    ///
    /// # Errors
    /// As for [`Self::best_path`], and if the options do not suit the graph, fixed anchors leave no path, or the
    /// caller cancels.
    pub fn search(&self, scores: &dyn FrameScores, options: Search) -> Result<Path, Error> {
        let mut viterbi = Viterbi::new(self, scores, options)?;
        let forward = viterbi.forward()?;
        let mut states = vec![forward.final_state; scores.frames()];
        let mut after = &forward.last;
        for block in forward.blocks.iter().rev() {
            viterbi.trace_back(block, after, &mut states)?;
            after = &block.before;
        }
        Ok(Path { states, score: forward.score })
    }

    /// The best path's score alone.
    ///
    /// # Errors
    /// As for [`Self::search`].
    pub fn best_score(&self, scores: &dyn FrameScores, options: Search) -> Result<f64, Error> {
        Ok(Viterbi::new(self, scores, options)?.forward()?.score)
    }
}
