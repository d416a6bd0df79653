//! A measured figure and what it must reach.

use std::fmt;

pub enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

pub struct Figure {
    pub name: &'static str,
    pub value: f64,
    pub bound: Bound,
}

pub fn at_least(name: &'static str, value: f64, floor: f64) -> Figure {
    Figure { name, value, bound: Bound::AtLeast(floor) }
}

pub fn at_most(name: &'static str, value: f64, ceiling: f64) -> Figure {
    Figure { name, value, bound: Bound::AtMost(ceiling) }
}

impl Figure {
    /// NaN, as from an empty set, never holds.
    pub fn holds(&self) -> bool {
        match self.bound {
            Bound::AtLeast(floor) => self.value >= floor,
            Bound::AtMost(ceiling) => self.value <= ceiling,
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::AtLeast(floor) => write!(formatter, "at least {floor}"),
            Self::AtMost(ceiling) => write!(formatter, "at most {ceiling}"),
        }
    }
}
