//! The crate's one error type.

use crate::limits::MAX_HOURS;

const WRITABLE: &str = if cfg!(feature = "flac") { ".wav or .flac" } else { ".wav" };

/// Why audio could not be read, converted or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file holds no samples.
    #[error("there is no audio in it; check that the file was saved completely")]
    Empty,
    /// The content is not audio, or not in a supported format.
    #[error("{0}; use WAV, AIFF, FLAC, MP3, M4A, Vorbis or Opus")]
    Unsupported(String),
    /// Part of the stream cannot be decoded.
    #[error("the audio is damaged near {seconds:.1} s ({cause}); use an intact copy, or re-encode this one")]
    Damaged {
        /// How much was intact.
        seconds: f64,
        /// What is wrong there.
        cause: String,
    },
    /// The stream ends before its end.
    #[error("the audio is cut off after {seconds:.1} s; use a complete copy, or re-encode this one")]
    CutOff {
        /// How much is there.
        seconds: f64,
    },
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

fn describe_extension(extension: &str) -> String {
    if extension.is_empty() { "a file without an extension".to_owned() } else { format!(".{extension}") }
}
