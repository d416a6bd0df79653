/// Why singing cannot be recognised, or a model adapted to it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecognitionError {
    /// The lyrics of a recording to adapt to are not what is sung.
    #[error("the lyrics do not seem to be what is sung; check them")]
    Mismatch,
}
