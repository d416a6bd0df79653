/// Why a detector, singers or languages cannot be learned or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainingError {
    /// There is nothing to learn from.
    #[error("there are no recordings; give some for at least two labels")]
    NoRecordings,
    /// All recordings have the same label.
    #[error("every recording has the label {label}; add some with another")]
    OneLabel {
        /// That label.
        label: String,
    },
    /// A label is `none` or `unknown`.
    #[error("the label {label} is an answer of its own; choose another")]
    ReservedLabel {
        /// That label.
        label: String,
    },
    /// There are too many languages.
    #[error("there are more than {limit} languages; check the labels")]
    TooManyLanguages {
        /// The most.
        limit: usize,
    },
    /// A singer's or a language's recordings hold too little voice.
    #[error("the recordings of {label} hold {seconds:.1} s of clear voice; give at least {least} s")]
    TooLittleVoice {
        /// The singer or the language.
        label: String,
        /// The seconds that they hold.
        seconds: f64,
        /// The seconds that are needed.
        least: f64,
    },
    /// A detector's recordings hold too little of one class.
    #[error("the class {class} has {seconds:.1} s; give at least {least} s of it")]
    TooLittleOfClass {
        /// `vocal` or `instrumental`.
        class: &'static str,
        /// The seconds that they hold.
        seconds: f64,
        /// The seconds that are needed.
        least: f64,
    },
    /// A labelled segment lies beyond its recording.
    #[error("a label begins after the audio ends at {duration:.1} s; give times in seconds")]
    LabelAfterEnd {
        /// The recording's duration in seconds.
        duration: f64,
    },
    /// The time between the rows of a caller's features is out of range.
    #[error("rows of features cannot be {seconds} s apart; give 0.001 to 60 s")]
    FrameSeconds {
        /// As given.
        seconds: f64,
    },
    /// A model that learned from the caller's features was given audio.
    #[error("the model was trained on your own features; hand over those, not audio")]
    NeedsFeatures,
    /// A model that learned from audio was given the caller's features.
    #[error("the model was trained on audio; hand over that, not features of your own")]
    NeedsAudio,
    /// A timbre was extracted with another preparation than the model's.
    #[error("the timbre was prepared in another way than the model's; use the model's preparation")]
    OtherPreparation,
    /// Singers were to be added to a model with a classifier.
    #[error("only the default model takes further singers; train again on all")]
    CannotAdd,
    /// A singer that was to be added is in the model.
    #[error("the model knows {name} already; leave them out, or train again on all")]
    KnownSinger {
        /// The singer.
        name: String,
    },
    /// Languages were to be learned from the cepstra of a text.
    #[error("cepstra cannot be learned from text; list only recordings")]
    CepstraOfText,
    /// Languages that were learned from cepstra were given an acoustic model's scores.
    #[error("the languages were learned from cepstra; hand over the audio itself")]
    NeedsCepstra,
    /// The acoustic model's scores cannot tell languages apart.
    #[error(
        "{scores} are not suited to telling languages apart; use the multilingual model, or hand over the audio itself"
    )]
    UnsuitableScores {
        /// What kind of scores they are.
        scores: &'static str,
    },
    /// A stored model gives scores that are not finite.
    #[error("the model's scores overflow; train it again")]
    Overflow,
}
