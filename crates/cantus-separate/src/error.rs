/// Why a melody could not be tracked, a matrix factorised or a voice separated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting breaks this rule.
    #[error("invalid setting: {0}")]
    Config(&'static str),
    /// The input's values break this rule.
    #[error("invalid input: {0}")]
    Values(&'static str),
    /// A matrix has the wrong rows or columns.
    #[error("expected a matrix of shape {expected:?}, found {found:?}")]
    Shape {
        /// What is needed.
        expected: (usize, usize),
        /// What was given.
        found: (usize, usize),
    },
    /// Two inputs that should describe the same audio differ in length.
    #[error("one input has {expected} frames and another {found}; compute both from the same audio")]
    Frames {
        /// The frames of the first.
        expected: usize,
        /// The frames of the second.
        found: usize,
    },
    /// The networks do not have the inputs and outputs of a voice model.
    #[error("the networks' inputs and outputs are not those of a voice model")]
    NetworkSizes,
    /// A factorisation left the range of its number type.
    #[error("the factors overflow; scale the data and the weights down")]
    Overflow,
    /// Features could not be computed.
    #[error(transparent)]
    Features(#[from] cantus_features::Error),
    /// A network could not be run.
    #[error(transparent)]
    Network(#[from] cantus_nn::Error),
    /// A matrix operation failed.
    #[error(transparent)]
    Math(#[from] cantus_math::Error),
    /// A picture could not be encoded.
    #[cfg(feature = "plot")]
    #[error("the picture cannot be encoded: {0}")]
    Png(#[from] png::EncodingError),
}

pub(crate) fn require(condition: bool, otherwise: Error) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(otherwise) }
}

pub(crate) fn require_shape(expected: (usize, usize), found: (usize, usize)) -> Result<(), Error> {
    require(expected == found, Error::Shape { expected, found })
}

pub(crate) fn require_frames(expected: usize, found: usize) -> Result<(), Error> {
    require(expected == found, Error::Frames { expected, found })
}
