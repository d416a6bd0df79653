use std::ops::Range;

use super::LanguageModel;
use crate::{Error, Unit, require};

pub(super) const STATES: usize = 3;
const NO: f32 = f32::NEG_INFINITY;

/// One way to spell a word.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// Its number in the language model, or `None` for a pause, which the model does not see.
    pub word: Option<u32>,
    /// Its units, in order.
    pub units: Vec<usize>,
    /// A log weight of its own.
    pub weight: f32,
}

/// A unit's weights, padded to three states.
#[derive(Debug, Clone, Copy)]
pub(super) struct Moves {
    pub columns: [usize; STATES],
    pub stay: [f32; STATES],
    pub on: [f32; STATES - 1],
    pub over_middle: f32,
    pub exit: [f32; STATES],
}

impl Moves {
    fn new(unit: &Unit) -> Result<Self, Error> {
        let states = &unit.states;
        require((1..=STATES).contains(&states.len()), "a beam search takes units of one to three states")?;
        let towards = |from: usize, to: usize| match states.get(from) {
            Some(state) if to <= states.len() => {
                state.leave + states[from + 1..to].iter().map(|over| over.skip.unwrap_or(NO)).sum::<f32>()
            }
            _ => NO,
        };
        let inner = |from, to| if to < states.len() { towards(from, to) } else { NO };
        let moves = Self {
            columns: [0, 1, 2].map(|index| states[index.min(states.len() - 1)].column),
            stay: [0, 1, 2].map(|index| states.get(index).map_or(NO, |state| state.stay)),
            on: [inner(0, 1), inner(1, 2)],
            over_middle: inner(0, 2),
            exit: [0, 1, 2].map(|from| towards(from, states.len())),
        };
        require(
            moves.stay.iter().chain(&moves.exit).all(|&weight| weight < 1e6),
            "a weight is NaN or too large",
        )?;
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
    pub ends: Range<u32>,
}

/// Pronunciations that share their beginnings. One tree serves any number of recordings and threads.
#[derive(Debug, Clone)]
pub struct LexiconTree {
    pub(super) moves: Vec<Moves>,
    /// The root comes first, and has no unit.
    pub(super) nodes: Vec<Node>,
    pub(super) ends: Vec<(Option<u32>, f32)>,
}

impl LexiconTree {
    /// Builds the tree for a language model. Units have at most three states, and are passed from left to right.
    pub fn new<'a>(
        entries: impl IntoIterator<Item = &'a Entry>,
        units: &[Unit],
        model: &impl LanguageModel,
    ) -> Result<Self, Error> {
        let mut entries: Vec<&Entry> = entries.into_iter().collect();
        let is_valid = |entry: &&Entry| {
            !entry.units.is_empty()
                && entry.units.iter().all(|&unit| unit < units.len())
                && entry.weight.is_finite()
        };
        require(
            !entries.is_empty() && entries.iter().all(is_valid),
            "each entry needs known units and a finite weight",
        )?;
        entries.sort_by(|a, b| a.units.cmp(&b.units));
        let node = |unit: usize| Node { unit: unit as u32, look_ahead: NO, children: 0..0, ends: 0..0 };
        let (mut nodes, mut below, mut ends) = (vec![node(0)], vec![(&entries[..], 0)], Vec::new());
        let mut index = 0;
        while let Some(&(entries, depth)) = below.get(index) {
            let (ending, longer) =
                entries.split_at(entries.partition_point(|entry| entry.units.len() == depth));
            let (first_child, first_end) = (nodes.len() as u32, ends.len() as u32);
            ends.extend(ending.iter().map(|entry| (entry.word, entry.weight)));
            for branch in longer.chunk_by(|a, b| a.units[depth] == b.units[depth]) {
                nodes.push(node(branch[0].units[depth]));
                below.push((branch, depth + 1));
            }
            nodes[index].children = first_child..nodes.len() as u32;
            nodes[index].ends = first_end..ends.len() as u32;
            index += 1;
        }
        for index in (1..nodes.len()).rev() {
            let own = nodes[index]
                .ends
                .clone()
                .map(|end| ends[end as usize].0.map_or(0.0, |word| model.look_ahead(word)));
            let further = nodes[index].children.clone().map(|child| nodes[child as usize].look_ahead);
            nodes[index].look_ahead = own.chain(further).fold(-1e4, f32::max);
        }
        nodes[0].look_ahead = 0.0;
        Ok(Self { moves: units.iter().map(Moves::new).collect::<Result<_, _>>()?, nodes, ends })
    }
}
