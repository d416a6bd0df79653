//! The crate's one error type.

use std::path::{Path, PathBuf};

use crate::limits::MAX_HOURS;

const READABLE: &str = "WAV, AIFF, FLAC, MP3, M4A, Vorbis or Opus";
const WRITABLE: &str = if cfg!(feature = "flac") { ".wav or .flac" } else { ".wav" };

/// Why audio could not be read, converted or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The path is that of a folder.
    #[error("it is a folder, not an audio file; name a file in it")]
    Folder,
    /// The file or stream has no bytes.
    #[error("it is empty (0 bytes); check that it was saved completely")]
    EmptyFile,
    /// There are no samples, though there may be a header.
    #[error("there is no audio in it; check that the file was saved completely")]
    Empty,
    /// The content is text, such as lyrics given in the place of audio.
    #[error("it is text, not audio; check the order of the arguments")]
    Text,
    /// The content is of a known kind that holds no recording, such as "an image".
    #[error("it is {0}, not a recording; use {READABLE}")]
    NotAudio(&'static str),
    /// The content is of no known kind.
    #[error("it is not audio in a known format, or its beginning is destroyed; use {READABLE}")]
    UnknownFormat,
    /// The container holds only video or other tracks.
    #[error("it has no audio track; use a copy with sound")]
    NoAudioTrack,
    /// No audio track is in a codec that this crate has.
    #[error("its codec, {codec}, is not supported; {}", conversion(path.as_deref()))]
    #[non_exhaustive]
    UnsupportedCodec {
        /// The codec's common name.
        codec: String,
        /// The file, if it was opened by its path.
        path: Option<PathBuf>,
    },
    /// The file is in a format that this crate does not read.
    #[error("its format, {container}, is not supported; {}", conversion(path.as_deref()))]
    #[non_exhaustive]
    UnsupportedContainer {
        /// The format's common name.
        container: &'static str,
        /// The file, if it was opened by its path.
        path: Option<PathBuf>,
    },
    /// The audio is encrypted.
    #[error("the audio is copy-protected (DRM); use an unprotected copy")]
    Encrypted,
    /// The header of the named container or codec, without which nothing can be decoded, is unreadable.
    #[error("its {0} header is damaged or cut off; use an intact copy")]
    Header(&'static str),
    /// An MP4 or CAF file lacks its index, which is usually written last.
    #[error("its index is missing, so it is cut off or was never finished; use a complete copy")]
    NoIndex,
    /// The header is readable, but next to none of the audio is.
    #[error("the audio is damaged throughout, or cut off at its start; use an intact copy")]
    Undecodable,
    /// The audio lasts more than [`MAX_HOURS`].
    #[error("the audio is longer than {MAX_HOURS} hours; split it into shorter parts")]
    TooLong,
    /// A stream that cannot seek is too large to be held in memory.
    #[error("the stream has more than 4 GB; save it to a file")]
    LongStream,
    /// A sample is NaN or infinite.
    #[error("the audio holds NaN or infinite samples near {seconds:.1} s; export it again")]
    NotFinite {
        /// Where the first one is.
        seconds: f64,
    },
    /// The rate or the channel count is out of range.
    #[error("{channels} channels at {rate} Hz are not supported; use 1 to 255 channels at 1 to 768 kHz")]
    Layout {
        /// The channel count given.
        channels: usize,
        /// The rate given.
        rate: u32,
    },
    /// Interleaved samples stop in the middle of a frame.
    #[error("the number of samples is not a multiple of the {0} channels")]
    PartialFrame(usize),
    /// A caller's own [`Decode`](crate::Decode) failed. [`Error::decoder`] makes one.
    #[error("the decoder failed: {0}")]
    Decoder(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// A file name's extension is not that of a format which can be written.
    #[error("audio cannot be written as {}; end the name in {WRITABLE}", describe_extension(.0))]
    Extension(String),
    /// More samples were written than a WAV header can count.
    #[error("a WAV file holds at most 4 GB; write FLAC, or write it in parts")]
    WavTooLarge,
    /// FLAC was asked for with more channels than it holds.
    #[error("FLAC holds at most 8 channels, not {0}; write WAV")]
    FlacChannels(usize),
    /// The FLAC encoder failed.
    #[error("the FLAC encoder failed: {0}")]
    Encoder(#[source] Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Wraps the error of a caller's own [`Decode`](crate::Decode), which stays available as the source.
    pub fn decoder(source: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Decoder(source.into())
    }
}

#[cfg(feature = "decode")]
impl Error {
    pub(crate) fn unsupported_codec(codec: impl Into<String>) -> Self {
        Self::UnsupportedCodec { codec: codec.into(), path: None }
    }

    /// Puts the file's name into the command that an error suggests.
    pub(crate) fn with_path(mut self, file: &Path) -> Self {
        if let Self::UnsupportedCodec { path, .. } | Self::UnsupportedContainer { path, .. } = &mut self {
            *path = Some(file.to_owned());
        }
        self
    }
}

fn conversion(path: Option<&Path>) -> String {
    let name = path.and_then(Path::to_str).filter(|name| !name.contains(char::is_control));
    let file = name.map_or_else(|| "FILE".to_owned(), shell_word);
    format!("convert it on the way in: ffmpeg -i {file} -f wav - | cantus-align - LYRICS")
}

/// Quotes a word for a POSIX shell, where it needs that.
fn shell_word(word: &str) -> String {
    let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn describe_extension(extension: &str) -> String {
    if extension.is_empty() { "a file without an extension".to_owned() } else { format!(".{extension}") }
}
