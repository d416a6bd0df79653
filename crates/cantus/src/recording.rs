//! Audio that a trainer reads when it comes to it.

use std::path::Path;

use crate::{Audio, Error, Input};

/// Audio in memory, or a file. Errors in a file name it, and the row of the list that it came from.
///
/// ```
/// use cantus::{Audio, Recording};
///
/// let audio = Audio::new(vec![0.0; 8000], 1, 8000)?;
/// assert_eq!(Recording::from(&audio).read(|input| Ok(input.rate()))?, 8000);
/// # Ok::<(), cantus::Error>(())
/// ```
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
        list: std::sync::Arc<Path>,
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
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Audio(_) => None,
            #[cfg(feature = "decode")]
            Self::File(path) | Self::Listed { path, .. } => Some(path),
        }
    }

    /// Hands the audio to `work`.
    ///
    /// # Errors
    ///
    /// Those of opening the file and those of `work`, [blamed](Self::blamed) on this recording.
    pub fn read<T>(&self, work: impl FnOnce(Input) -> Result<T, Error>) -> Result<T, Error> {
        let result = match self {
            Self::Audio(audio) => work((*audio).into()),
            #[cfg(feature = "decode")]
            Self::File(path) | Self::Listed { path, .. } => Input::open(path).and_then(work),
        };
        result.map_err(|error| self.blamed(error))
    }

    /// Names the recording's file in an error, and its row if a list names it.
    pub fn blamed(&self, error: Error) -> Error {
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
