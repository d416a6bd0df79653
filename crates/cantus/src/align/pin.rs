//! Times that the user has fixed, and their text.

use std::path::Path;
use std::str::FromStr;

use cantus_hmm::Edge;
use cantus_lyrics::{MAX_TEXT_BYTES, decode_text, parse_time};
use serde::{Deserialize, Serialize};

use crate::error::PinProblem;
use crate::files::read_with;
use crate::{AlignmentError, Error};

/// The time at which a word must begin.
#[doc(alias = "anchor")]
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    /// The line, counted from 0 as in the result: unsung lines and inferred repeats count too.
    pub line: usize,
    /// The word in that line, counted from 0.
    pub word: usize,
    /// When the word begins, in seconds.
    pub start: f64,
}

/// The time at which a word or a line must end.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct EndPin {
    /// The line, counted as for a [`Pin`].
    pub line: usize,
    /// The word in that line, counted from 0; `None` for its last.
    pub word: Option<usize>,
    /// When the word ends, in seconds.
    pub end: f64,
}

/// Pins of both kinds, as a user writes them.
///
/// Each row is `LINE=TIMES` or `LINE.WORD=TIMES`, counted from 1. The times are `START`, `START..END` or `..END`, in
/// seconds or as `1:03.5`. Empty rows, and what follows a `#`, are passed over.
///
/// ```
/// use cantus::{EndPin, Options, Pin, Pins};
///
/// let pins: Pins = "12=1:03.5..1:07  # the last chorus\n14.3=71.25".parse()?;
/// assert_eq!(pins.starts, [Pin { line: 11, word: 0, start: 63.5 }, Pin { line: 13, word: 2, start: 71.25 }]);
/// assert_eq!(pins.ends, [EndPin { line: 11, word: None, end: 67.0 }]);
/// let options = Options::from(&pins);
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pins {
    /// The starts.
    pub starts: Vec<Pin>,
    /// The ends.
    pub ends: Vec<EndPin>,
}

/// A number counted from 1, as an index.
fn index(number: &str) -> Option<usize> {
    number.trim().parse::<usize>().ok()?.checked_sub(1)
}

impl Pins {
    /// Reads a text file with a pin on each row.
    ///
    /// # Errors
    ///
    /// [`Error::File`], around the reason why the file or one of its rows cannot be read.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        read_with(path.as_ref(), MAX_TEXT_BYTES, |bytes| decode_text(bytes, MAX_TEXT_BYTES)?.parse())
    }

    /// Adds the pins of `other`.
    pub fn append(&mut self, other: Self) {
        self.starts.extend(other.starts);
        self.ends.extend(other.ends);
    }

    fn of_row(row: &str) -> Option<Self> {
        let (place, times) = row.split_once('=')?;
        let (line, word) = match place.split_once(['.', ':']) {
            Some((line, word)) => (index(line)?, Some(index(word)?)),
            None => (index(place)?, None),
        };
        let mut pins = Self::default();
        let mut start = times.trim();
        if let Some((before, end)) = start.split_once("..") {
            pins.ends.push(EndPin { line, word, end: parse_time(end.trim())? });
            start = before.trim();
        }
        if !start.is_empty() || pins.ends.is_empty() {
            pins.starts.push(Pin { line, word: word.unwrap_or(0), start: parse_time(start)? });
        }
        Some(pins)
    }
}

impl FromStr for Pins {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.replace("\r\n", "\n");
        let has_rows = text.contains(['\n', '\r']);
        let mut pins = Self::default();
        for (number, row) in (1..).zip(text.split(['\n', '\r'])) {
            let row = row.split_once('#').map_or(row, |(before, _)| before).trim();
            if row.is_empty() {
                continue;
            }
            let Some(of_row) = Self::of_row(row) else {
                let cause = AlignmentError::PinSyntax(row.into());
                return Err(if has_rows {
                    AlignmentError::PinRow { row: number, cause: cause.into() }
                } else {
                    cause
                }
                .into());
            };
            pins.append(of_row);
        }
        Ok(pins)
    }
}

/// Reads `LINE=TIME` or `LINE.WORD=TIME`, counted from 1, with the time in seconds or as `1:03.5`.
impl FromStr for Pin {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match Pins::of_row(text) {
            Some(Pins { starts, ends }) if ends.is_empty() => Ok(starts[0]),
            _ => Err(AlignmentError::PinSyntax(text.into()).into()),
        }
    }
}

/// A pin of either kind, on a word that exists.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct PinnedEdge {
    pub line: usize,
    pub word: usize,
    pub edge: Edge,
    pub seconds: f64,
}

impl PinnedEdge {
    pub fn error(&self, problem: PinProblem) -> Error {
        AlignmentError::Pin { line: self.line, word: self.word, problem }.into()
    }
}
