/// Why features could not be planned or computed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting breaks this rule.
    #[error("invalid setting: {0}")]
    Config(&'static str),
    /// The input holds NaN or infinity, or values so large that the result would.
    #[error("the input holds NaN, infinite or overflowing values")]
    NotFinite,
    /// The input has the wrong number of columns.
    #[error("expected {expected} columns, found {found}")]
    Columns {
        /// What the plan needs.
        expected: usize,
        /// What was given.
        found: usize,
    },
    /// The frames have no columns.
    #[error("frames need at least one dimension")]
    NoDimensions,
    /// Two channels of one sound differ in length.
    #[error("the channels have {0} and {1} samples; make them equally long")]
    ChannelLengths(usize, usize),
    /// A matrix operation failed.
    #[error(transparent)]
    Math(#[from] cantus_math::Error),
}

pub(crate) fn require(condition: bool, rule: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Config(rule)) }
}

pub(crate) fn require_finite<T: cantus_math::Real>(values: &[T]) -> Result<(), Error> {
    if cantus_math::all_finite(values) { Ok(()) } else { Err(Error::NotFinite) }
}

pub(crate) fn require_dimensions(dimensions: usize) -> Result<(), Error> {
    if dimensions > 0 { Ok(()) } else { Err(Error::NoDimensions) }
}
