//! What a caller may add to one alignment.

use std::fmt;

use super::pin::{EndPin, Pin, Pins};
use crate::ProgressCallback;

/// What a caller may add to an alignment. Build it with `..Options::default()`, since it may gain fields.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Words that begin at the given times. The others are aligned around them.
    pub pins: &'a [Pin],
    /// Words or lines that end at the given times.
    pub end_pins: &'a [EndPin],
    /// Hears the share of the work done, from 0 to 1, and cancels by returning `false`.
    pub progress: Option<ProgressCallback<'a>>,
}

impl<'a> From<&'a Pins> for Options<'a> {
    fn from(pins: &'a Pins) -> Self {
        Self { pins: &pins.starts, end_pins: &pins.ends, progress: None }
    }
}

impl fmt::Debug for Options<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Options")
            .field("pins", &self.pins)
            .field("end_pins", &self.end_pins)
            .finish_non_exhaustive()
    }
}
