//! A script as states. They lie in the script's order, so nearly every arc is a loop or leads one or two states on,
//! which vectorises; the few others are listed as jumps.

use std::ops::Range;

/// An arc that is neither a loop nor leads one or two states on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Jump {
    pub from: u32,
    pub to: u32,
    pub weight: f32,
}

/// What a state stands for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Origin {
    /// `None` in a filler.
    pub word: Option<usize>,
    /// Which of the word's pronunciations.
    pub pronunciation: usize,
    pub unit: usize,
    /// The first state of this use of the unit.
    pub first_state: usize,
    pub is_blank: bool,
}

/// Every way to sing a script, ready for search.
///
/// ```
/// use cantus_hmm::{Grammar, Graph, Script, ScriptLine, ScriptWord, Unit};
///
/// // One word, sung as unit 0 alone or as units 0 and 1.
/// let word = ScriptWord::new(vec![vec![0], vec![0, 1]]);
/// let script = Script { lines: vec![ScriptLine { words: vec![word], skip: None }] };
/// let graph = Graph::new(&script, &[Unit::free(0), Unit::free(1)], &Grammar::default())?;
/// assert_eq!(graph.columns(), [0, 0, 1]);
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[doc(alias = "forced alignment")]
pub struct Graph {
    pub(super) columns: Vec<u32>,
    pub(super) stay: Vec<f32>,
    /// The weight of arriving from the state before.
    pub(super) step: Vec<f32>,
    /// The weight of arriving from two states before.
    pub(super) leap: Vec<f32>,
    /// Sorted by target.
    pub(super) jumps: Vec<Jump>,
    /// The weights of beginning and of ending the recording in each state.
    pub(super) start: Vec<f32>,
    pub(super) end: Vec<f32>,
    pub(super) origins: Vec<Origin>,
    pub(super) word_states: Vec<Range<usize>>,
    /// The states of the first filler before each line, and after the last. Empty without such a filler.
    pub(super) gap_states: Vec<Range<usize>>,
}

impl Graph {
    /// The number of states.
    pub fn states(&self) -> usize {
        self.columns.len()
    }

    /// The column of the frame scores that each state uses.
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// The states of each word. Those of earlier words and pauses have lower numbers.
    pub fn word_states(&self) -> &[Range<usize>] {
        &self.word_states
    }

    pub(super) fn columns_needed(&self) -> usize {
        self.columns.iter().max().map_or(0, |&column| column as usize + 1)
    }

    /// `states`, and up to `reach` more on each side.
    pub(super) fn around(&self, states: Range<usize>, reach: usize) -> Range<usize> {
        states.start.saturating_sub(reach)..states.end.saturating_add(reach).min(self.states())
    }

    /// The weights of all arcs.
    pub(super) fn weights_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        let of_states = [&mut self.stay, &mut self.step, &mut self.leap, &mut self.start, &mut self.end];
        of_states.into_iter().flatten().chain(self.jumps.iter_mut().map(|jump| &mut jump.weight))
    }
}
