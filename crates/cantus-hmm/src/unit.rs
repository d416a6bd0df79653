//! The models of phones and pauses that every search strings together. All weights are natural logs.

use serde::{Deserialize, Serialize};

use crate::Error;

/// The weight of a move that is not allowed.
pub(crate) const IMPOSSIBLE: f32 = f32::NEG_INFINITY;
/// No weight may reach this, so that sums over many frames stay finite.
const WEIGHT_LIMIT: f32 = 1e6;

/// One state of a unit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// The column of the frame scores that it uses. States that share one are tied.
    pub column: usize,
    /// The weight of staying for another frame.
    pub stay: f32,
    /// The weight of moving on.
    pub leave: f32,
    /// The extra weight of passing over it, if that is allowed. A path never passes over a unit's first state,
    /// nor over two states in a row.
    pub skip: Option<f32>,
}

impl State {
    /// A state that stays for another frame with the given probability.
    pub fn new(column: usize, stay_probability: f32) -> Self {
        Self { column, stay: stay_probability.ln(), leave: (-stay_probability).ln_1p(), skip: None }
    }

    /// A state that stays and leaves at no cost.
    pub fn free(column: usize) -> Self {
        Self { column, stay: 0.0, leave: 0.0, skip: None }
    }
}

/// The weights of reaching a state from the two before it. A move that is not allowed has minus infinity.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Arrival {
    /// From the state just before.
    pub step: f32,
    /// From the state before that, passing over the one between.
    pub leap: f32,
}

impl Arrival {
    /// The ways into whatever follows a chain of states. This is the one place that interprets [`State::skip`].
    pub(crate) fn after(chain: &[State]) -> Self {
        match chain {
            [] => Self { step: IMPOSSIBLE, leap: IMPOSSIBLE },
            [only] => Self { step: only.leave, leap: IMPOSSIBLE },
            [.., earlier, last] => {
                Self { step: last.leave, leap: earlier.leave + last.skip.unwrap_or(IMPOSSIBLE) }
            }
        }
    }
}

/// The model of a phone, a letter or a pause: states passed from left to right.
///
/// ```
/// use cantus_hmm::Unit;
///
/// // A phone of three states, whose last may be left out at a cost of 2.
/// let mut phone = Unit::chain([0, 1, 2], 0.5);
/// phone.states[2].skip = Some(-2.0);
/// assert_eq!(phone.exit().step, 0.5_f32.ln());
/// assert_eq!(phone.exit().leap, 0.5_f32.ln() - 2.0);
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// The states, in order.
    pub states: Vec<State>,
    /// Whether the first and last states are also joined in both directions, as in HTK's silence. Only forced
    /// alignment needs these arcs: the other searches can enter the unit again.
    pub connected: bool,
}

impl Unit {
    /// One state that stays and leaves at no cost.
    pub fn free(column: usize) -> Self {
        Self { states: vec![State::free(column)], connected: false }
    }

    /// A left-to-right unit whose states all stay with the same probability.
    pub fn chain(columns: impl IntoIterator<Item = usize>, stay_probability: f32) -> Self {
        let states = columns.into_iter().map(|column| State::new(column, stay_probability)).collect();
        Self { states, connected: false }
    }

    /// A label of a CTC model (connectionist temporal classification), followed by any number of blanks, or none.
    pub fn ctc(label: usize, blank: usize) -> Self {
        let optional_blank = State { skip: Some(0.0), ..State::free(blank) };
        Self { states: vec![State::free(label), optional_blank], connected: false }
    }

    /// The ways into the state `to` from the unit's earlier states. An index past the last state is the way out.
    pub fn arrival(&self, to: usize) -> Arrival {
        Arrival::after(&self.states[..to.min(self.states.len())])
    }

    /// The ways out of the unit: a step from its last state, or a leap from the one before.
    pub fn exit(&self) -> Arrival {
        Arrival::after(&self.states)
    }

    /// Checks that the unit has states, and that their weights can be added up.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.states.is_empty() {
            return Err(Error::Invalid("a unit has no states"));
        }
        let mut weights =
            self.states.iter().flat_map(|state| [state.stay, state.leave, state.skip.unwrap_or(0.0)]);
        if weights.all(|weight| weight < WEIGHT_LIMIT) {
            Ok(())
        } else {
            Err(Error::Invalid("a weight is NaN or too large"))
        }
    }
}

/// The number of score columns that `units` need.
pub(crate) fn columns_needed(units: &[Unit]) -> usize {
    let states = units.iter().flat_map(|unit| &unit.states);
    states.map(|state| state.column.saturating_add(1)).max().unwrap_or(0)
}
