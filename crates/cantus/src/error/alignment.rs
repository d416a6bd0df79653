/// Why lyrics cannot be aligned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AlignmentError {
    /// The words cannot be sung in the time that there is.
    #[error(
        "{words} words cannot fit into {seconds:.1} s of audio; check that the lyrics and the audio belong together"
    )]
    TooManyWords {
        /// The words.
        words: usize,
        /// The audio's duration.
        seconds: f64,
    },
    /// The aligner was asked to listen, but was built without an acoustic model.
    #[error("this aligner has no acoustic model; give it scores through `place`, or build it with a model")]
    NoModel,
    /// A pinned time cannot be kept.
    #[error("the pin on line {}, word {} {problem}; move or remove it", line + 1, word + 1)]
    Pin {
        /// The pin's line, counted from 0.
        line: usize,
        /// Its word, counted from 0.
        word: usize,
        /// What is wrong.
        problem: PinProblem,
    },
    /// A pin's text cannot be read.
    #[error(
        "{0:?} is not a pin; write LINE=START or LINE.WORD=START, such as 12.3=1:04.2, and ..END after it to fix an end"
    )]
    PinSyntax(String),
    /// A row in a list of pins cannot be read.
    #[error("line {row}: {cause}")]
    PinRow {
        /// The row, counted from 1.
        row: usize,
        /// What is wrong with it.
        #[source]
        cause: Box<AlignmentError>,
    },
}

/// Why a pinned time cannot be kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PinProblem {
    /// The result has no such line, or the line no such word.
    #[error("names no word of the lyrics")]
    NoSuchWord,
    /// The line is in a script that the aligner cannot pronounce.
    #[error("names a line that cannot be pronounced")]
    Unpronounceable,
    /// The time is before the start of the audio or after its end.
    #[error("lies outside the audio")]
    OutsideAudio,
    /// An earlier word is pinned to a later time, or the same word to another.
    #[error("contradicts the pin before it")]
    Contradiction,
    /// The words between it and the next pin, or an end of the audio, cannot be sung so fast.
    #[error("leaves too little time for the words beside it")]
    TooLittleTime,
}
