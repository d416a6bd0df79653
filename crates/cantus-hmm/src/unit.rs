//! The models of phones and pauses. All weights are natural logs.

use serde::{Deserialize, Serialize};

/// One state of a unit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// The column of the frame scores that it uses. States that share one are tied.
    pub column: usize,
    /// The weight of staying for another frame.
    pub stay: f32,
    /// The weight of moving on.
    pub leave: f32,
    /// The extra weight of passing over it, if that is allowed. A unit's first state is never passed over.
    pub skip: Option<f32>,
}

impl State {
    /// A state that stays for another frame with the given probability.
    pub fn new(column: usize, stay_probability: f32) -> Self {
        Self { column, stay: stay_probability.ln(), leave: (-stay_probability).ln_1p(), skip: None }
    }
}

/// The model of a phone or a pause: states passed from left to right.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// The states, in order.
    pub states: Vec<State>,
    /// Whether the first and last states are also joined in both directions, as in HTK's silence.
    pub connected: bool,
}

impl Unit {
    /// One state that stays and leaves at no cost.
    pub fn free(column: usize) -> Self {
        Self { states: vec![State { column, stay: 0.0, leave: 0.0, skip: None }], connected: false }
    }

    /// A left-to-right unit whose states all stay with the same probability.
    pub fn chain(columns: impl IntoIterator<Item = usize>, stay_probability: f32) -> Self {
        Self {
            states: columns.into_iter().map(|column| State::new(column, stay_probability)).collect(),
            connected: false,
        }
    }
}
