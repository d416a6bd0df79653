use std::path::{Path, PathBuf};

/// Why a file could not be read or written.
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
    /// Reading or writing failed.
    #[error("{0}; check the path, its permissions and the free space")]
    Io(#[from] std::io::Error),
    /// A file is past its limit, in megabytes.
    #[error("it has more than {0} MB; check that it is the right file, or split it")]
    TooLarge(usize),
    /// The file holds something else.
    #[error("it is not a Cantus {name}; check the path and the kind of file")]
    WrongKind {
        /// What was expected.
        name: &'static str,
    },
    /// The checksum or the content is wrong.
    #[error("the {name} is damaged or cut off; copy or train it again")]
    Damaged {
        /// The kind of file.
        name: &'static str,
    },
    /// A later release wrote the file.
    #[error("the {name} has format version {version}; upgrade Cantus to read it")]
    NewerVersion {
        /// The kind of file.
        name: &'static str,
        /// Its version.
        version: u32,
    },
    /// The model could not be turned into bytes.
    #[error("the model cannot be encoded: {0}")]
    Encoding(#[source] postcard::Error),
}

impl Error {
    /// Names the file that the error is about, unless it names one already.
    pub fn in_file(self, path: impl AsRef<Path>) -> Self {
        match self {
            Self::File { .. } => self,
            cause => Self::File { path: path.as_ref().into(), cause: Box::new(cause) },
        }
    }
}
