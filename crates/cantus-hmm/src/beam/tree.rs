//! The prefix tree of pronunciations, with unigram look-ahead.

use std::collections::VecDeque;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::language_model::LanguageModel;
use crate::error::{check_index, check_limit, require};
use crate::unit::{IMPOSSIBLE, columns_needed};
use crate::{Error, Unit};

/// The most states of a unit. A fixed number keeps a unit's paths in registers.
pub(super) const STATES: usize = 3;
/// The least look-ahead, as a natural log. It is taken back at a word's end, so it must be finite.
const MIN_LOOK_AHEAD: f32 = -1e4;

/// One way to spell a word.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Its number in the language model, or `None` for a pause, which the model does not see.
    pub word: Option<u32>,
    /// Its units, in order.
    pub units: Vec<usize>,
    /// A natural-log weight of its own.
    pub weight: f32,
}

/// A unit's weights, padded to three states with moves that are impossible.
#[derive(Debug, Clone, Copy)]
pub(super) struct Moves {
    pub columns: [usize; STATES],
    pub stay: [f32; STATES],
    /// Into each state from the one before.
    pub step: [f32; STATES],
    /// From the first state to the third.
    pub leap: f32,
    /// Out of the unit from each state.
    pub exit: [f32; STATES],
}

impl Moves {
    fn new(unit: &Unit) -> Result<Self, Error> {
        unit.check()?;
        check_limit("states in a unit of a beam search", unit.states.len(), STATES)?;
        let mut moves = Self {
            columns: [unit.states[0].column; STATES],
            stay: [IMPOSSIBLE; STATES],
            step: [IMPOSSIBLE; STATES],
            leap: IMPOSSIBLE,
            exit: [IMPOSSIBLE; STATES],
        };
        for (index, state) in unit.states.iter().enumerate() {
            let arrival = unit.arrival(index);
            moves.columns[index] = state.column;
            moves.stay[index] = state.stay;
            moves.step[index] = arrival.step;
            moves.leap = arrival.leap;
        }
        let last = unit.states.len() - 1;
        moves.exit[last] = unit.exit().step;
        if last > 0 {
            moves.exit[last - 1] = unit.exit().leap;
        }
        Ok(moves)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Node {
    pub unit: u32,
    /// The best score that a word below it gets without a history.
    pub look_ahead: f32,
    pub children: Range<u32>,
    /// The words that end here.
    ends: Range<u32>,
}

impl Node {
    fn new(unit: usize) -> Self {
        Self { unit: unit as u32, look_ahead: 0.0, children: 0..0, ends: 0..0 }
    }
}

/// What remains of an [`Entry`] at its last node.
#[derive(Debug, Clone, Copy)]
pub(super) struct WordEnd {
    pub word: Option<u32>,
    pub weight: f32,
}

/// Pronunciations that share their beginnings. One tree serves any number of recordings and threads.
///
/// ```
/// use cantus_hmm::{Beam, Entry, LanguageModel, LexiconTree, Unit};
/// use ndarray::array;
///
/// /// Two words that are equally likely after anything.
/// struct Even;
///
/// impl LanguageModel for Even {
///     fn start(&self) -> u32 { 0 }
///     fn advance(&self, _state: u32, word: u32) -> (f32, u32) { (self.look_ahead(word), 0) }
///     fn look_ahead(&self, _word: u32) -> f32 { 0.5_f32.ln() }
/// }
///
/// let units = [Unit::free(0), Unit::free(1)];
/// let entries = [
///     Entry { word: Some(0), units: vec![0, 1], weight: 0.0 },
///     Entry { word: Some(1), units: vec![1, 0], weight: 0.0 },
/// ];
/// let tree = LexiconTree::new(&entries, &units, &Even)?;
///
/// let scores = array![[-4.0_f32, 0.0], [0.0, -4.0], [0.0, -4.0]];
/// let lattice = tree.decode(&scores, &Even, Beam::default())?;
/// let best = &lattice.best(1, 1.0, None)[0].words[0];
/// assert_eq!((best.word, &best.frames), (1, &(0..3)));
/// assert!(best.confidence > 0.9);
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
#[doc(alias = "decoder", alias = "prefix tree")]
#[derive(Debug, Clone)]
pub struct LexiconTree {
    pub(super) moves: Vec<Moves>,
    pub(super) columns_needed: usize,
    /// In breadth-first order, so that a node's children lie together. The root comes first, and has no unit.
    pub(super) nodes: Vec<Node>,
    ends: Vec<WordEnd>,
}

impl LexiconTree {
    /// Builds the tree for a language model.
    ///
    /// # Errors
    /// If there are no entries, an entry has no units, an unknown unit or a weight that is not finite, or a unit has
    /// more than three states.
    pub fn new<'a>(
        entries: impl IntoIterator<Item = &'a Entry>,
        units: &[Unit],
        model: &impl LanguageModel,
    ) -> Result<Self, Error> {
        let mut entries: Vec<&Entry> = entries.into_iter().collect();
        require(!entries.is_empty(), "a lexicon needs entries")?;
        for entry in &entries {
            require(!entry.units.is_empty(), "an entry has no units")?;
            require(entry.weight.is_finite(), "an entry's weight is not finite")?;
            for &unit in &entry.units {
                check_index("unit", unit, units.len())?;
            }
        }
        entries.sort_by(|a, b| a.units.cmp(&b.units));
        let mut tree = Self {
            moves: units.iter().map(Moves::new).collect::<Result<_, _>>()?,
            columns_needed: columns_needed(units),
            nodes: vec![Node::new(0)],
            ends: Vec::new(),
        };
        tree.grow(&entries);
        tree.set_look_ahead(model);
        Ok(tree)
    }

    /// Adds the nodes below the root. The entries are sorted, so those that share a prefix lie together.
    fn grow(&mut self, sorted: &[&Entry]) {
        // For each node without its children yet: the entries that pass through it, and its depth.
        let mut waiting = VecDeque::from([(sorted, 0)]);
        let mut index = 0;
        while let Some((entries, depth)) = waiting.pop_front() {
            let (ending, longer) =
                entries.split_at(entries.partition_point(|entry| entry.units.len() == depth));

            let first_end = self.ends.len() as u32;
            self.ends.extend(ending.iter().map(|entry| WordEnd { word: entry.word, weight: entry.weight }));
            self.nodes[index].ends = first_end..self.ends.len() as u32;

            let first_child = self.nodes.len() as u32;
            for branch in longer.chunk_by(|a, b| a.units[depth] == b.units[depth]) {
                self.nodes.push(Node::new(branch[0].units[depth]));
                waiting.push_back((branch, depth + 1));
            }
            self.nodes[index].children = first_child..self.nodes.len() as u32;
            index += 1;
        }
    }

    /// Passes each word's score up from the leaves. The root keeps 0.
    fn set_look_ahead(&mut self, model: &impl LanguageModel) {
        for index in (1..self.nodes.len()).rev() {
            let node = &self.nodes[index];
            let mut best = MIN_LOOK_AHEAD;
            for end in self.ends_at(node) {
                best = best.max(end.word.map_or(0.0, |word| model.look_ahead(word)));
            }
            for child in node.children.clone() {
                best = best.max(self.nodes[child as usize].look_ahead);
            }
            self.nodes[index].look_ahead = best;
        }
    }

    /// The words that end at a node.
    pub(super) fn ends_at(&self, node: &Node) -> &[WordEnd] {
        &self.ends[node.ends.start as usize..node.ends.end as usize]
    }
}
