//! Turns a file into blocks of samples on the player's timeline.
//!
//! ```text
//! input -> container -> codec -> chunks -> timeline -> convert
//! bytes    packets      samples  + faults  + silence   one rate and layout
//! ```

mod chunks;
mod clock;
mod codec;
mod container;
mod convert;
mod demuxer;
mod duration;
mod fields;
mod input;
mod selection;
mod timeline;

use std::fmt;
use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::Path;

use self::codec::Format;
use self::convert::Converter;
use self::input::Input;
use self::timeline::Timeline;
use crate::audio::Audio;
use crate::checks::{check_format, check_seconds};
use crate::damage::Damage;
use crate::error::Error;
use crate::layout::Layout;
use crate::stream::Decode;

const MAX_STREAM_BYTES: u64 = 1 << 32;

/// Decodes a whole file at its own rate (48 kHz for Opus), with all its channels.
///
/// ```
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/sweep.mp3");
/// let audio = cantus_audio::read(path)?;
/// assert_eq!(audio.seconds(), 1.2);
/// if let Some(warning) = cantus_audio::Damage::summary(audio.damage()) {
///     eprintln!("{warning}");
/// }
/// # Ok::<(), cantus_audio::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`Decoder::open`] and [`Decoder::read_to_end`]. Damage is not an error: see [`Audio::damage`].
#[doc(alias = "load")]
pub fn read(path: impl AsRef<Path>) -> Result<Audio, Error> {
    Decoder::open(path)?.read_to_end()
}

/// Decodes a file's default audio track, or else the first that decodes, whole or block by block.
///
/// The rate and the channels that it delivers never change, even where the file's do.
///
/// ```
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/sweep.opus");
/// let mut decoder = cantus_audio::Decoder::open(path)?.mono()?.resampled(16_000)?;
/// let mut frames = 0;
/// while let Some(block) = decoder.next_block()? {
///     frames += block.len();
/// }
/// assert_eq!(frames, 19_200);
/// assert!(decoder.damage().is_empty());
/// # Ok::<(), cantus_audio::Error>(())
/// ```
pub struct Decoder {
    timeline: Timeline,
    converter: Converter,
    expected_seconds: Option<f64>,
    block: Vec<f32>,
}

impl Decoder {
    /// Opens a file or a named pipe.
    ///
    /// # Errors
    ///
    /// [`Error::Folder`], and those of [`Decoder::from_reader`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if path.is_dir() {
            return Err(Error::Folder);
        }
        let file = File::open(path)?;
        if file.metadata()?.is_file() {
            Self::from_seekable(file).map_err(|error| error.with_path(path))
        } else {
            Self::from_reader(file)
        }
    }

    /// Opens any reader. Its bytes, up to 4 GB, are held in memory, since containers keep their timing at the end.
    ///
    /// # Errors
    ///
    /// [`Error::LongStream`], and those of [`Decoder::from_seekable`].
    pub fn from_reader(reader: impl Read) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        if reader.take(MAX_STREAM_BYTES).read_to_end(&mut bytes)? as u64 == MAX_STREAM_BYTES {
            return Err(Error::LongStream);
        }
        Self::from_seekable(Cursor::new(bytes))
    }

    /// Opens a reader that can seek, and reads from its start as the blocks are asked for.
    ///
    /// # Errors
    ///
    /// - [`Error::EmptyFile`], [`Error::Text`], [`Error::NotAudio`], [`Error::UnknownFormat`] or
    ///   [`Error::NoAudioTrack`] if it holds no audio;
    /// - [`Error::UnsupportedCodec`], [`Error::UnsupportedContainer`], [`Error::Encrypted`] or [`Error::Layout`] if
    ///   this crate cannot decode its audio;
    /// - [`Error::Header`], [`Error::NoIndex`], [`Error::Empty`] or [`Error::Undecodable`] if too little is left;
    /// - [`Error::Io`].
    pub fn from_seekable(reader: impl Read + Seek + Send + Sync + 'static) -> Result<Self, Error> {
        let mut input = Input::new(reader)?;
        let chunks = selection::choose_track(&mut input)?;
        let expected_seconds = duration::expected_seconds(&chunks, &mut input)?;
        let converter = Converter::new(chunks.format());
        Ok(Self { timeline: Timeline::new(input, chunks), converter, expected_seconds, block: Vec::new() })
    }

    /// Delivers samples at `rate` hertz. Call it before reading.
    ///
    /// # Errors
    ///
    /// [`Error::Layout`] if the rate is out of range.
    pub fn resampled(mut self, rate: u32) -> Result<Self, Error> {
        self.timeline.prefer_rate(rate)?;
        let layout = self.layout();
        self.delivering(Format { rate, layout })
    }

    /// Delivers the channels [mixed down to one](Layout::append_mono), which spares resampling each. Call it before
    /// reading.
    ///
    /// # Errors
    ///
    /// None. It returns a `Result` so that it chains like [`Decoder::resampled`].
    pub fn mono(self) -> Result<Self, Error> {
        let rate = self.rate();
        self.delivering(Format { rate, layout: Layout::MONO })
    }

    /// Delivers surround [mixed down to stereo](Layout::append_stereo), and mono and stereo as they are. Call it
    /// before reading.
    ///
    /// # Errors
    ///
    /// None. It returns a `Result` so that it chains like [`Decoder::resampled`].
    pub fn downmixed(self) -> Result<Self, Error> {
        let rate = self.rate();
        let layout = Layout::standard(self.channels().min(2));
        self.delivering(Format { rate, layout })
    }

    fn delivering(mut self, format: Format) -> Result<Self, Error> {
        check_format(format.layout.channels(), format.rate)?;
        self.converter = Converter::new(format);
        Ok(self)
    }

    /// The rate of the delivered samples in hertz.
    pub fn rate(&self) -> u32 {
        self.converter.target.rate
    }

    /// The number of delivered channels.
    pub fn channels(&self) -> usize {
        self.layout().channels()
    }

    /// The speakers of the delivered channels.
    pub fn layout(&self) -> Layout {
        self.converter.target.layout
    }

    /// The duration in seconds that the container states or implies. Only decoding gives the exact one.
    pub fn expected_seconds(&self) -> Option<f64> {
        self.expected_seconds
    }

    /// The stretches that could not be decoded so far, in order of time.
    pub fn damage(&self) -> &[Damage] {
        self.timeline.damage()
    }

    /// Checks the duration before anything is decoded.
    ///
    /// # Errors
    ///
    /// [`Error::TooLong`] if the container shows that it is more than [`MAX_HOURS`](crate::MAX_HOURS).
    pub fn check_length(&self) -> Result<(), Error> {
        check_seconds(self.expected_seconds.unwrap_or(0.0))
    }

    /// The next interleaved samples, or `None` after the end. What cannot be decoded comes as silence, and is
    /// listed by [`Decoder::damage`].
    ///
    /// # Errors
    ///
    /// At the end, [`Error::Empty`] if there were no samples and [`Error::Undecodable`] if next to none were
    /// intact. [`Error::UnsupportedCodec`] or [`Error::Header`] for a later one of joined files, and [`Error::Io`].
    pub fn next_block(&mut self) -> Result<Option<&[f32]>, Error> {
        self.block.clear();
        while self.block.is_empty() {
            let Some(block) = self.timeline.next_block()? else {
                self.converter.flush(&mut self.block)?;
                break;
            };
            self.converter.push(&block, &mut self.block)?;
        }
        Ok((!self.block.is_empty()).then_some(&self.block))
    }

    /// Decodes all that is left.
    ///
    /// # Errors
    ///
    /// Those of [`Decoder::next_block`], and [`Error::TooLong`] after [`MAX_HOURS`](crate::MAX_HOURS).
    pub fn read_to_end(self) -> Result<Audio, Error> {
        self.check_length()?;
        Audio::from_decoder(self)
    }
}

impl Decode for Decoder {
    fn rate(&self) -> u32 {
        self.rate()
    }

    fn channels(&self) -> usize {
        self.channels()
    }

    fn next_block(&mut self) -> Result<Option<&[f32]>, Error> {
        self.next_block()
    }

    fn layout(&self) -> Layout {
        self.layout()
    }

    fn expected_seconds(&self) -> Option<f64> {
        self.expected_seconds()
    }

    fn damage(&self) -> &[Damage] {
        self.damage()
    }
}

impl fmt::Debug for Decoder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Decoder")
            .field("rate", &self.rate())
            .field("layout", &self.layout())
            .field("expected_seconds", &self.expected_seconds)
            .field("damage", &self.damage())
            .finish_non_exhaustive()
    }
}
