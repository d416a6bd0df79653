#![cfg_attr(feature = "decode", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "decode"), doc = "Resamples and writes audio.")]

mod audio;
#[cfg(feature = "decode")]
mod decode;
mod resample;
mod wav;

pub use audio::Audio;
#[cfg(feature = "decode")]
pub use decode::{Decoder, read};
pub use resample::Resampler;
pub use wav::WavWriter;

/// The sample rates that are accepted, in hertz.
pub const RATES: std::ops::RangeInclusive<u32> = 1_000..=768_000;
/// The most channels that are accepted.
pub const MAX_CHANNELS: usize = 255;
/// The longest audio that is decoded whole or taken by a pipeline, in hours.
pub const MAX_HOURS: u32 = 4;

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
}

/// Fails for a duration of more than [`MAX_HOURS`].
pub fn check_seconds(seconds: f64) -> Result<(), Error> {
    if seconds > 3600.0 * f64::from(MAX_HOURS) { Err(Error::TooLong) } else { Ok(()) }
}

fn check_layout(channels: usize, rate: u32) -> Result<(), Error> {
    let valid = RATES.contains(&rate) && (1..=MAX_CHANNELS).contains(&channels);
    if valid { Ok(()) } else { Err(Error::Layout { channels, rate }) }
}

/// Checks interleaved samples that begin `frames_before` frames into their stream.
fn check_samples(samples: &[f32], channels: usize, rate: u32, frames_before: u64) -> Result<(), Error> {
    if !samples.len().is_multiple_of(channels) {
        return Err(Error::PartialFrame(channels));
    }
    // The fold vectorises; the search that would stop early does not.
    if samples.iter().fold(true, |finite, sample| finite & sample.is_finite()) {
        return Ok(());
    }
    let frame = samples.iter().take_while(|sample| sample.is_finite()).count() / channels;
    Err(Error::NotFinite { seconds: (frames_before + frame as u64) as f64 / f64::from(rate) })
}
