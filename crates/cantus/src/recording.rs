//! Audio that a trainer reads when it comes to it.

use crate::{Audio, Error, Input};

/// Audio in memory, or a file. Errors in a file name it, and the row of the list that it came from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Recording<'a> {
    /// Samples in memory.
    Audio(&'a Audio),
    /// A file.
    #[cfg(feature = "decode")]
    File(std::path::PathBuf),
    /// A file in a list.
    #[cfg(feature = "decode")]
    Listed {
        /// The file.
        path: std::path::PathBuf,
        /// The list that names it.
        list: std::sync::Arc<std::path::Path>,
        /// Its line in the list, counted from 1.
        line: usize,
    },
}

impl<'a> From<&'a Audio> for Recording<'a> {
    fn from(audio: &'a Audio) -> Self {
        Self::Audio(audio)
    }
}

#[cfg(feature = "decode")]
impl From<std::path::PathBuf> for Recording<'_> {
    fn from(path: std::path::PathBuf) -> Self {
        Self::File(path)
    }
}

impl Recording<'_> {
    /// The file, if it is one.
    pub fn path(&self) -> Option<&std::path::Path> {
        match self {
            Self::Audio(_) => None,
            #[cfg(feature = "decode")]
            Self::File(path) | Self::Listed { path, .. } => Some(path),
        }
    }

    /// Hands the audio to `work`, and says where any error comes from.
    pub fn read<T>(&self, work: impl FnOnce(Input) -> Result<T, Error>) -> Result<T, Error> {
        let input = match self {
            Self::Audio(audio) => Ok::<Input, cantus_audio::Error>((*audio).into()),
            #[cfg(feature = "decode")]
            Self::File(path) | Self::Listed { path, .. } => cantus_audio::Decoder::open(path).map(Into::into),
        };
        input.map_err(Error::from).and_then(work).map_err(|error| self.blamed(error))
    }

    pub(crate) fn blamed(&self, error: Error) -> Error {
        match self {
            Self::Audio(_) => error,
            #[cfg(feature = "decode")]
            Self::File(path) => error.in_file(path),
            #[cfg(feature = "decode")]
            Self::Listed { path, list, line } => {
                Error::Listed { list: list.to_path_buf(), line: *line, cause: Box::new(error.in_file(path)) }
            }
        }
    }
}
