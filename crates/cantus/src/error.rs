use std::path::{Path, PathBuf};

/// Why a pipeline has no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something is wrong with one file.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// Reading or writing failed.
    #[error("{0}; check the path, its permissions and the free space")]
    Io(#[from] std::io::Error),
    /// The audio cannot be decoded.
    #[error(transparent)]
    Audio(cantus_audio::Error),
    /// The lyrics cannot be read or pronounced.
    #[error(transparent)]
    Lyrics(#[from] cantus_lyrics::Error),
    /// A model file cannot be used.
    #[error("{0}")]
    Model(String),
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
    /// A file is past its limit, in megabytes.
    #[error("it has more than {0} MB; check that it is the right file, or split it")]
    TooLarge(usize),
    /// Azimuth separation was asked of audio without a stereo image.
    #[error("the azimuth method needs two channels that differ; use the neural or nmf method")]
    NotStereo,
    /// A separation method's name is not known.
    #[error("the method {0:?} is not known; use neural, nmf, sinusoidal or azimuth")]
    Method(String),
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
    /// A score matrix's labels, or predictions to be scored, cannot be used.
    #[error("{0}")]
    Labels(String),
    /// A line of a list or of a label file cannot be used.
    #[error("line {line}: {problem}")]
    Line {
        /// Counted from 1.
        line: usize,
        /// What is wrong, and how to mend it.
        problem: String,
    },
    /// The recordings are not enough to train on.
    #[error("{0}")]
    Training(String),
    /// The caller cancelled.
    #[error("cancelled")]
    Cancelled,
    /// A matrix operation failed.
    #[error(transparent)]
    Math(#[from] cantus_math::Error),
    /// Features could not be computed.
    #[error(transparent)]
    Features(#[from] cantus_features::Error),
    /// A classifier could not be fitted or used.
    #[error(transparent)]
    Classifier(#[from] cantus_classify::Error),
    /// A network could not be run.
    #[error(transparent)]
    Network(#[from] cantus_nn::Error),
    /// The melody could not be tracked or the voice separated.
    #[error(transparent)]
    Separation(#[from] cantus_separate::Error),
    /// A language model could not be estimated or read.
    #[error(transparent)]
    LanguageModel(#[from] cantus_lm::Error),
    /// An estimate could not be compared with its reference.
    #[error(transparent)]
    Evaluation(#[from] cantus_eval::Error),
    /// The search failed.
    #[error(transparent)]
    Search(cantus_hmm::Error),
}

impl Error {
    /// Names the file that the error is about, unless it names one already.
    pub fn in_file(self, path: impl AsRef<Path>) -> Self {
        match self {
            Self::File { .. } | Self::Cancelled => self,
            cause => Self::File { path: path.as_ref().into(), cause: Box::new(cause) },
        }
    }
}

impl From<cantus_audio::Error> for Error {
    fn from(error: cantus_audio::Error) -> Self {
        match error {
            cantus_audio::Error::Io(error) => Self::Io(error),
            other => Self::Audio(other),
        }
    }
}

impl From<cantus_hmm::Error> for Error {
    fn from(error: cantus_hmm::Error) -> Self {
        if error == cantus_hmm::Error::Cancelled { Self::Cancelled } else { Self::Search(error) }
    }
}
