use std::path::{Path, PathBuf};

/// Why files could not be found, read or scored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something is wrong with one file or folder.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        #[source]
        cause: Box<Error>,
    },
    /// Something is wrong with one line of a table, or with a file that the line names.
    #[error("line {line}: {cause}")]
    Line {
        /// Counted from 1.
        line: usize,
        /// What is wrong.
        #[source]
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A file or folder cannot be read.
    #[error(transparent)]
    Store(cantus_store::Error),
    /// A file is not text, or not the timed lyrics that it seems to be.
    #[error(transparent)]
    Text(#[from] cantus_lyrics::Error),
    /// Audio cannot be decoded.
    #[error(transparent)]
    Audio(#[from] cantus::audio::Error),
    /// An estimate cannot be compared with its reference.
    #[error(transparent)]
    Evaluation(#[from] cantus_eval::Error),

    /// A list has neither a header nor a row that begins with an audio file.
    #[error("it has no columns path and label; begin it with the row path,label")]
    NoHeader,
    /// A list lacks the further column of this name.
    #[error("it has no column {0}; add it to the header")]
    NoColumn(String),
    /// A list has only its header.
    #[error("it lists no files; add a row for each recording")]
    NoRows,
    /// A row lacks its path or its label.
    #[error("a row needs a path and a label; fill it in or remove it")]
    EmptyField,
    /// A row is wider than the header.
    #[error("it has more fields than the header; put quotes around one that holds the separator")]
    SurplusField,
    /// A quoted field runs on into the rows below.
    #[error("a quote is opened and not closed; close or remove it")]
    OpenQuote,
    /// A list names a file that does not exist.
    #[error("there is no file {}; paths count from the list's folder", .0.display())]
    NoListedFile(PathBuf),
    /// A row lacks the numbers that are described here.
    #[error("expected {0}; check the numbers and the separators")]
    NotNumbers(&'static str),
    /// Every row is one number with a decimal comma, or else two whole numbers.
    #[error("{0} may be one number or two; add a header that names the columns")]
    AmbiguousComma(String),
    /// A labelled stretch ends before it starts.
    #[error("it ends before it starts; swap the times")]
    ReversedTimes,
    /// A stretch has this label, which says nothing about singing.
    #[error("the label {0:?} is neither vocal nor instrumental; use one of those")]
    UnknownLabel(String),
    /// A recording has no label file.
    #[error("it has no labels; add a .txt file of the same name")]
    NoLabels,

    /// A folder has no songs.
    #[error("there are no audio files in it; name a folder of songs and their lyrics")]
    NoSongs,
    /// A song has no lyrics file.
    #[error("there are no lyrics for it; add a .txt file of the same name")]
    NoLyrics,
    /// A song has the same name as this other one.
    #[error("its result would replace that of {}; rename one", .0.display())]
    SameName(PathBuf),
    /// A song's result would be written over its lyrics.
    #[error("its result {} is also an input; choose another folder or format for the results", .0.display())]
    ResultIsLyrics(PathBuf),

    /// No task has this name.
    #[error(
        "the task {0:?} is not known; use align, melody, separate, detect, singer, language, transcribe, phones or search"
    )]
    UnknownTask(String),
    /// A folder has no references or estimates.
    #[error("there are no files for this task in it; check the folder")]
    NothingToScore,
    /// A reference has no estimate in this folder.
    #[error("it has no estimate; add one of its name to {}", .0.display())]
    NoEstimate(PathBuf),
    /// A prediction is not the JSON that was expected.
    #[error("{0}; check that it is the JSON of timed lyrics")]
    Json(#[source] serde_json::Error),
    /// Timed lyrics have times only for their lines.
    #[error("it has no times for its words; use a format that has, such as JSON or enhanced LRC")]
    NoWordTimes,
}

impl Error {
    /// Names the file that the error is about, unless it names one already.
    pub fn in_file(self, path: impl AsRef<Path>) -> Self {
        match self {
            Self::File { .. } => self,
            cause => Self::File { path: path.as_ref().into(), cause: Box::new(cause) },
        }
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self::Line { line, cause: Box::new(self) }
    }
}

impl From<cantus_store::Error> for Error {
    fn from(error: cantus_store::Error) -> Self {
        match error {
            cantus_store::Error::File { path, cause } => Self::from(*cause).in_file(path),
            other => Self::Store(other),
        }
    }
}
