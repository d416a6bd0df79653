#![doc = include_str!("../README.md")]

mod arpa;
mod counts;
mod estimate;
mod index;
mod mix;
mod model;
mod prune;
mod query;
mod stored;
mod vocabulary;

pub use cantus_store::Stored;
pub use estimate::{ModelParams, Smoothing};
pub use model::Model;
pub use query::{Perplexity, State};
pub use vocabulary::Vocabulary;

/// The longest n-grams that are estimated or read.
pub const MAX_ORDER: usize = 5;
/// The largest text or ARPA file, in bytes: about 180 million words.
pub const MAX_BYTES: usize = 1 << 30;

/// Why a model could not be estimated, read or used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a stored model is out of range.
    #[error("invalid parameter: {0}")]
    Parameter(&'static str),
    /// The text has no tokens.
    #[error("there are no words in it; give text with a sentence on each line")]
    NoWords,
    /// The text is past [`MAX_BYTES`].
    #[error("it is larger than 1 GB; split it, and interpolate the models")]
    TooLarge,
    /// An ARPA file is malformed.
    #[error("line {line}: {problem}")]
    Arpa {
        /// Counted from 1.
        line: usize,
        /// What is wrong.
        problem: String,
    },
}

fn require(condition: bool, rule: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Parameter(rule)) }
}

/// The lines of a text with any line ends.
fn lines(text: &str) -> Result<impl Iterator<Item = &str>, Error> {
    if text.len() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    let lines = text.trim_start_matches('\u{feff}').split_terminator('\n');
    Ok(lines.flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

fn tokens(line: &str) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace().filter(|token| !matches!(*token, "<s>" | "</s>"))
}
