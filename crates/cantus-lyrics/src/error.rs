/// Why lyrics could not be read, pronounced or written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are not text in a supported encoding.
    #[error("its encoding is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8")]
    Encoding,
    /// Nothing in the text is sung.
    #[error("there are no words in it; give the lyrics as text, one sung line to a line")]
    NoWords,
    /// The text is past a limit.
    #[error("it has more than {limit} {what}; split it into shorter parts")]
    TooLong {
        /// The limit.
        limit: usize,
        /// What is counted.
        what: &'static str,
    },
    /// The language is not supported.
    #[error("the language {0:?} is not supported; use en, es, fr or de")]
    Language(String),
    /// A word is written in a script that cannot be pronounced.
    #[error(
        "{word:?} is in {script} script, which is not supported; spell it in Latin letters or add it to a dictionary"
    )]
    Script {
        /// The word as typed.
        word: String,
        /// The script's name.
        script: &'static str,
    },
    /// A line of a dictionary or a list of pins cannot be read.
    #[error("line {line}: {problem}")]
    Line {
        /// Counted from 1.
        line: usize,
        /// What is wrong, and how to mend it.
        problem: String,
    },
    /// The output format is not known.
    #[error(
        "the format {0:?} is not known; use lrc, elrc, ass, srt, vtt, ttml, textgrid, json, html or ultrastar"
    )]
    Format(String),
}
