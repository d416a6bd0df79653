/// Why a detector, singers or languages cannot be learned or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainingError {
    /// There is nothing to learn from.
    #[error("there are no recordings; give some for at least two labels")]
    NoRecordings,
}
