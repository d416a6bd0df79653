/// Why singing cannot be recognised, or a model adapted to it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RecognitionError {
    /// Audio was given to a transcriber or searcher that was built for scores alone.
    #[error("there is no acoustic model to listen with; build with one, or pass your own scores as a Heard")]
    NoAcousticModel,
    /// No token of a language model of words can be pronounced, or spelled with the acoustic model's letters.
    #[error(
        "the language model has no words that can be sung; estimate it from a text in the song's language"
    )]
    NoWords,
    /// No token of a language model of phones is a phone.
    #[error("the language model has no ARPAbet phones; estimate it from a text of them")]
    NoPhones,
    /// Phones were to be recognised in the scores of a model of letters.
    #[error("the scores are of letters, but this needs phones; use a model of phones, or recognise words")]
    NeedsPhones,
    /// The lyrics of a recording to adapt to are not what is sung.
    #[error("the lyrics do not seem to be what is sung; check them")]
    Mismatch,
    /// The recordings to adapt to have no line that could be aligned.
    #[error("no singing was found to adapt to; give recordings with a voice")]
    NoSinging,
    /// The model to adapt is a network.
    #[error("only Gaussian mixtures can be adapted, not a network; start from the model gmm")]
    NotMixtures,
    /// A pass of adaptation is misspelt.
    #[error("{text:?} is not a pass; write map, or mllr or cmllr[:global|3|8|22|tree][:full|block|diagonal]")]
    UnknownPass {
        /// As it was given.
        text: String,
    },
}
