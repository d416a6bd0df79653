/// Why a network could not be built or run.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The layers' sizes or weights break this rule.
    #[error("invalid network: {0}")]
    Invalid(&'static str),
    /// The input is not whole frames of the network's width.
    #[error("the network takes frames of {0} values")]
    Width(usize),
    /// The input or the output holds NaN or infinity.
    #[error("the input holds NaN, infinite or overflowing values")]
    NotFinite,
    /// A matrix operation failed.
    #[error(transparent)]
    Math(#[from] cantus_math::Error),
}

pub(crate) fn require(condition: bool, rule: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Invalid(rule)) }
}
