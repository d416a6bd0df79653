/// Why a model could not be estimated, read or used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting breaks this rule.
    #[error("invalid parameter: {0}")]
    Parameter(&'static str),
    /// The text has no tokens.
    #[error("there are no words in it; give text with a sentence on each line")]
    NoWords,
    /// The text is past [`MAX_BYTES`](crate::MAX_BYTES).
    #[error("it is larger than 1 GB; split it, and interpolate the models")]
    TooLarge,
    /// An ARPA file is malformed.
    #[error("line {line}: {problem}")]
    Arpa {
        /// Counted from 1.
        line: usize,
        /// What is wrong.
        problem: ArpaProblem,
    },
}

/// What is wrong with a line of an ARPA file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ArpaProblem {
    /// The text is something else.
    #[error("there is no \\data\\ line; give an ARPA file")]
    NoHeader,
    /// The header lacks the count of this order.
    #[error("expected `ngram {0}=COUNT`")]
    ExpectedCount(usize),
    /// The header lists an order above [`MAX_ORDER`](crate::MAX_ORDER).
    #[error("orders above 5 are not supported")]
    OrderTooHigh,
    /// Another line stands where this title of a section should.
    #[error("expected {0}")]
    ExpectedTitle(String),
    /// The file ends before this title.
    #[error("the file ends before {0}; copy it again")]
    CutOff(String),
    /// A section is longer or shorter than the header says.
    #[error("the header promises {promised} {order}-grams, but there are {found}")]
    WrongCount {
        /// The section's order.
        order: usize,
        /// The count in the header.
        promised: usize,
        /// The lines in the section.
        found: usize,
    },
    /// This field should be a probability or a back-off weight.
    #[error("{0:?} is not a base-10 logarithm")]
    NotALogarithm(String),
    /// A probability is above 1.
    #[error("the log probability is above 0")]
    AboveCertainty,
    /// The line is too short for this order.
    #[error("a {0}-gram needs {0} words")]
    TooFewWords(usize),
    /// The line is too long for this order.
    #[error("there are too many fields for a {0}-gram")]
    TooManyFields(usize),
    /// A longer n-gram holds this word, which has no unigram.
    #[error("{0:?} is not among the 1-grams")]
    UnlistedWord(String),
    /// The n-gram without its last word is missing.
    #[error("its history is not among the shorter n-grams")]
    UnlistedHistory,
    /// An earlier line has the same words.
    #[error("the n-gram is listed twice")]
    Duplicate,
}

pub(crate) fn require(condition: bool, rule: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Parameter(rule)) }
}
