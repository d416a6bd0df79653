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
    /// A pinned time cannot be kept.
    #[error("the pin on line {}, word {} {problem}; move or remove it", line + 1, word + 1)]
    Pin {
        /// The pin's line, counted from 0.
        line: usize,
        /// Its word, counted from 0.
        word: usize,
        /// What is wrong.
        problem: &'static str,
    },
    /// A pin's text cannot be read.
    #[error("{0:?} is not a pin; write LINE=TIME or LINE.WORD=TIME, such as 12.3=1:04.2")]
    PinSyntax(String),
}
