//! The crate's one error type.

/// Why lyrics could not be read, pronounced or written. The messages follow the name of a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are text in an encoding that is not supported.
    #[error("its encoding is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8")]
    Encoding,
    /// The bytes are a recording.
    #[error("it is an audio or video file ({extension}), not text; check whether the arguments are swapped")]
    Recording {
        /// The usual extension of its format.
        extension: &'static str,
    },
    /// The bytes are not text, nor a recording that is recognised.
    #[error(
        "it holds binary data, not text; save it as plain text, or check whether the arguments are swapped"
    )]
    Binary,
    /// Nothing in the text could be sung.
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
    /// A line of a dictionary has a word and nothing else.
    #[error("line {line}: {word:?} has no phones; write, say, `hello HH AH L OW`")]
    NoPhones {
        /// Counted from 1.
        line: usize,
        /// The word.
        word: String,
    },
    /// A line of a dictionary has a name that is not a phone's.
    #[error("line {line}: {source}")]
    Phone {
        /// Counted from 1.
        line: usize,
        /// The name.
        source: crate::UnknownPhone,
    },
    /// The name is not that of a format.
    #[error(
        "the format {0:?} is not known; use lrc, elrc, ass, srt, vtt, ttml, textgrid, json, html or ultrastar"
    )]
    Format(String),
    /// The text is in none of the timed formats that are read.
    #[error(
        "it holds no timed lyrics in LRC, ASS, SRT, WebVTT, TTML, TextGrid, JSON or UltraStar format; plain lyrics \
         get their times from cantus-align"
    )]
    NotTimed,
    /// A line of a timed file breaks the rules of its format.
    #[error("line {line}: expected {expected}")]
    Syntax {
        /// Counted from 1.
        line: usize,
        /// What the format has at this place.
        expected: &'static str,
    },
    /// A TTML file is not well-formed.
    #[error("it is not well-formed XML: {0}; mend it or export it again")]
    Xml(#[source] roxmltree::Error),
    /// A JSON file is malformed, or holds something other than timed lyrics.
    #[error("it is not the JSON of timed lyrics: {0}; mend it or export it again")]
    Json(#[source] serde_json::Error),
}
