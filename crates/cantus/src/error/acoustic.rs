/// Why a model or its scores cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AcousticError {
    /// Gaussian mixtures were trained on other phones or features than Cantus's.
    #[error("the mixtures are for other phones or features")]
    ForeignMixtures,
    /// A network has other inputs or outputs than an acoustic model's.
    #[error("the network is for other features or classes")]
    ForeignNetwork,
    /// A network has other inputs or outputs than a detector's.
    #[error("the network is not a detector of singing")]
    NotADetector,
    /// A detector without a network was asked for the odds of a voice.
    #[error("the detector has no network; use the shipped one")]
    NoVadNetwork,
    /// A model's hop or context is out of range.
    #[error("a hop of {hop} samples must divide 384,000 and last 0.001 to 1 s, with at most 12 s of context")]
    Framing {
        /// The model's hop in samples.
        hop: usize,
    },
    /// A model gave too few frames for the sound.
    #[error(
        "the model gave {found} frames where {expected} were needed; give one for each hop that the sound begins"
    )]
    Frames {
        /// One for each hop.
        expected: usize,
        /// What it gave.
        found: usize,
    },
    /// Scores have no frames, or frames of an impossible length.
    #[error("the scores need frames of 0.001 to 1 s")]
    FrameLength,
    /// The scores and their labels differ in number.
    #[error("the scores have {columns} columns but {labels} labels; give a label for each")]
    Columns {
        /// The scores'.
        columns: usize,
        /// The labels.
        labels: usize,
    },
    /// The rest or blank is not among the columns.
    #[error("there is no column {0}; give that of the rest or blank, counted from 0")]
    Rest(usize),
    /// The labels are most of the phones, but not all.
    #[error("the labels lack the phones {}; give all 39 of ARPAbet", .0.join(" "))]
    MissingPhones(Vec<&'static str>),
    /// The labels are word pieces or sounds of several letters.
    #[error("labels such as {0:?} are subwords; use a model of single letters or of ARPAbet phones")]
    Subwords(String),
    /// The labels are of no known kind.
    #[error("the labels are neither the 39 ARPAbet phones nor an alphabet")]
    UnknownLabels,
    /// Units refer to classes that do not exist, or their settings are out of range.
    #[error("the units do not fit the classes: {0}")]
    Units(&'static str),
    /// The odds of a voice do not belong to the scores.
    #[error("the odds of a voice need one finite value for each of the {0} frames")]
    VoiceOdds(usize),
}
