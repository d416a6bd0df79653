mod acoustic;
mod alignment;
mod recognition;
mod training;

use std::path::{Path, PathBuf};

pub use self::acoustic::AcousticError;
pub use self::alignment::{AlignmentError, PinProblem};
pub use self::recognition::RecognitionError;
pub use self::training::TrainingError;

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
        #[source]
        cause: Box<Error>,
    },
    /// Something is wrong with a file that a list names.
    #[error("{}: line {line}: {cause}", list.display())]
    Listed {
        /// The list.
        list: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with its file.
        #[source]
        cause: Box<Error>,
    },
    /// A file could not be read or written, or is not the stored model that was expected.
    #[error(transparent)]
    Store(cantus_store::Error),
    /// A model or its scores cannot be used.
    #[error(transparent)]
    Acoustic(#[from] AcousticError),
    /// The caller's own model or sink failed.
    #[error(transparent)]
    External(Box<dyn std::error::Error + Send + Sync>),
    /// The lyrics cannot be aligned.
    #[error(transparent)]
    Alignment(#[from] AlignmentError),
    /// A detector, singers or languages cannot be learned or used.
    #[error(transparent)]
    Training(#[from] TrainingError),
    /// The singing cannot be recognised, or a model adapted to it.
    #[error(transparent)]
    Recognition(#[from] RecognitionError),
    /// The index could not be built or searched.
    #[cfg(feature = "search")]
    #[error(transparent)]
    Index(#[from] cantus_index::Error),
    /// Reading or writing failed.
    #[error("{0}; check the path, its permissions and the free space")]
    Io(#[from] std::io::Error),
    /// The audio cannot be decoded.
    #[error(transparent)]
    Audio(cantus_audio::Error),
    /// The lyrics cannot be read or pronounced.
    #[error(transparent)]
    Lyrics(#[from] cantus_lyrics::Error),
    /// Azimuth separation was asked of audio without a stereo image.
    #[error("the azimuth method needs two channels that differ; use the neural or nmf method")]
    NotStereo,
    /// A separation method's name is not known.
    #[error("the method {name:?} is not known; use neural, nmf, sinusoidal or azimuth")]
    UnknownMethod {
        /// As it was given.
        name: String,
    },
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
    #[cfg(feature = "separate")]
    #[error(transparent)]
    Separation(#[from] cantus_separate::Error),
    /// A language model could not be estimated or read.
    #[error(transparent)]
    LanguageModel(#[from] cantus_lm::Error),
    /// An estimate could not be compared with its reference.
    #[cfg(feature = "score")]
    #[error(transparent)]
    Evaluation(#[from] cantus_eval::Error),
    /// The search failed.
    #[error(transparent)]
    Search(cantus_hmm::Error),
}

impl Error {
    /// Wraps an error of your own model or sink.
    pub fn external(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::External(error.into())
    }

    /// Names the file that the error is about, unless it names one already.
    pub fn in_file(self, path: impl AsRef<Path>) -> Self {
        match self {
            Self::File { .. } | Self::Listed { .. } | Self::Cancelled => self,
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

impl From<cantus_store::Error> for Error {
    fn from(error: cantus_store::Error) -> Self {
        match error {
            cantus_store::Error::File { path, cause } => Self::from(*cause).in_file(path),
            other => Self::Store(other),
        }
    }
}
