use std::io;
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
    /// There is nothing at the path.
    #[error("there is no such file or folder; check the path")]
    Missing(#[source] io::Error),
    /// An output's folder does not exist.
    #[error("its folder does not exist; check the path, or make the folder")]
    MissingFolder(#[source] io::Error),
    /// A folder was named where a file was meant.
    #[error("it is a folder; name a file")]
    IsFolder,
    /// A file was named where a folder was meant.
    #[error("it is not a folder; check the path")]
    NotFolder,
    /// Reading or writing failed for another reason.
    #[error("{0}; check the path, its permissions and the free space")]
    Io(#[source] io::Error),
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
    #[error("the {name} is damaged or cut off; use an intact copy")]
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

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing(error),
            io::ErrorKind::IsADirectory => Self::IsFolder,
            _ => Self::Io(error),
        }
    }
}
