//! Writes WAV and FLAC block by block.

mod encoding;
#[cfg(feature = "flac")]
mod flac;
mod output;
mod wav;

use std::fmt;
use std::io::{Seek, Write};

pub use self::encoding::Encoding;
use self::output::Output;
use crate::checks::{check_format, check_samples};
use crate::error::Error;
use crate::layout::Layout;

/// Frames converted at a time, so that one large `write` needs no second copy of the audio.
const BLOCK_FRAMES: usize = 4096;

/// Writes a WAV or FLAC file block by block, in bounded memory.
///
/// The header states the length if the output can seek. Otherwise it says that the length is unknown, which
/// players, ffmpeg and this crate accept.
///
/// ```
/// use cantus_audio::{Encoding, Layout, Writer};
///
/// let mut pipe = Vec::new();
/// let mut writer = Writer::streaming(&mut pipe, Encoding::Wav16, Layout::STEREO, 44_100)?;
/// writer.write(&[0.5, -0.5])?;
/// writer.finish()?;
/// assert_eq!(pipe[44..], [0x00, 0x40, 0x00, 0xc0]);
/// # Ok::<(), cantus_audio::Error>(())
/// ```
pub struct Writer<W: Write> {
    encoder: Encoder<W>,
    channels: usize,
    rate: u32,
    frames: u64,
}

enum Encoder<W: Write> {
    Wav(wav::WavEncoder<W>),
    #[cfg(feature = "flac")]
    Flac(Box<flac::FlacEncoder<W>>),
}

impl<W: Write> Writer<W> {
    /// Starts a file at `rate` hertz. If seeking fails, as on a named pipe, it is written as a stream.
    ///
    /// # Errors
    ///
    /// [`Error::Layout`] if the rate or the channel count is out of range, [`Error::FlacChannels`] for FLAC with
    /// more than eight channels, and [`Error::Io`].
    pub fn new(output: W, encoding: Encoding, layout: Layout, rate: u32) -> Result<Self, Error>
    where
        W: Seek,
    {
        Self::start(Output::seekable(output), encoding, layout, rate)
    }

    /// Starts a file that is written strictly forwards: for standard output, a socket, or a file opened to append.
    ///
    /// # Errors
    ///
    /// As for [`Writer::new`].
    pub fn streaming(output: W, encoding: Encoding, layout: Layout, rate: u32) -> Result<Self, Error> {
        Self::start(Output::stream(output), encoding, layout, rate)
    }

    fn start(output: Output<W>, encoding: Encoding, layout: Layout, rate: u32) -> Result<Self, Error> {
        check_format(layout.channels(), rate)?;
        let encoder = match encoding {
            Encoding::Wav16 | Encoding::Wav24 | Encoding::WavFloat => {
                Encoder::Wav(wav::WavEncoder::new(output, encoding, layout, rate)?)
            }
            #[cfg(feature = "flac")]
            Encoding::Flac16 | Encoding::Flac24 => {
                Encoder::Flac(Box::new(flac::FlacEncoder::new(output, encoding.bits(), layout, rate)?))
            }
        };
        Ok(Self { encoder, channels: layout.channels(), rate, frames: 0 })
    }

    /// Appends interleaved samples.
    ///
    /// # Errors
    ///
    /// [`Error::PartialFrame`], [`Error::NotFinite`], [`Error::WavTooLarge`] and [`Error::Io`].
    pub fn write(&mut self, samples: &[f32]) -> Result<(), Error> {
        check_samples(samples, self.channels, self.rate, self.frames)?;
        for block in samples.chunks(BLOCK_FRAMES * self.channels) {
            match &mut self.encoder {
                Encoder::Wav(wav) => wav.write(block)?,
                #[cfg(feature = "flac")]
                Encoder::Flac(flac) => flac.write(block)?,
            }
        }
        self.frames += (samples.len() / self.channels) as u64;
        Ok(())
    }

    /// Writes what is buffered, and completes the header.
    ///
    /// # Errors
    ///
    /// [`Error::Io`], and [`Error::Encoder`] for a FLAC file without samples.
    pub fn finish(self) -> Result<(), Error> {
        match self.encoder {
            Encoder::Wav(wav) => wav.finish(),
            #[cfg(feature = "flac")]
            Encoder::Flac(flac) => flac.finish(),
        }
    }
}

impl<W: Write> fmt::Debug for Writer<W> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Writer")
            .field("channels", &self.channels)
            .field("rate", &self.rate)
            .field("frames", &self.frames)
            .finish_non_exhaustive()
    }
}
