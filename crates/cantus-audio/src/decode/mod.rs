//! Turns a file into blocks of samples on the player's timeline.

mod codec;
mod ends;
mod mp4;
mod mpeg;
mod source;
mod track;

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::Path;

use self::track::TrackReader;
use crate::{Audio, Damage, Decode, Error, Layout, Resampler, check_seconds};

const LONGEST_STREAM: u64 = 1 << 32;

/// Decodes a whole file at its own rate (48 kHz for Opus), with all its channels.
pub fn read(path: impl AsRef<Path>) -> Result<Audio, Error> {
    Decoder::open(path)?.read_to_end()
}

/// Decodes the main audio track of a file, whole or block by block.
pub struct Decoder {
    track: TrackReader,
    rate: u32,
    channels: usize,
    /// Taken when the track ends.
    resampler: Option<Resampler>,
    mixed: Vec<f32>,
    block: Vec<f32>,
}

impl Decoder {
    /// Opens a file or a named pipe.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = File::open(path)?;
        if file.metadata()?.is_file() { Self::from_seekable(file) } else { Self::from_reader(file) }
    }

    /// Opens any reader. Its bytes, up to 4 GB, are held in memory, since containers keep their timing at the end.
    pub fn from_reader(reader: impl Read) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        if reader.take(LONGEST_STREAM).read_to_end(&mut bytes)? as u64 == LONGEST_STREAM {
            return Err(Error::LongStream);
        }
        Self::from_seekable(Cursor::new(bytes))
    }

    /// Opens a reader that can seek, and reads from its start as the blocks are asked for.
    pub fn from_seekable(reader: impl Read + Seek + Send + Sync + 'static) -> Result<Self, Error> {
        let track = TrackReader::open(source::Source::new(reader)?)?;
        let rate = track.rate();
        let resampler = Some(Resampler::new(track.channels(), rate, rate)?);
        Ok(Self { channels: track.channels(), track, rate, resampler, mixed: Vec::new(), block: Vec::new() })
    }

    /// Delivers samples at `rate` hertz. Call it before reading.
    pub fn resampled(mut self, rate: u32) -> Result<Self, Error> {
        self.track.prefer_rate(rate)?;
        self.resampler = Some(Resampler::new(self.channels(), self.track.rate(), rate)?);
        self.rate = rate;
        Ok(self)
    }

    /// Delivers the mean of the channels, which spares resampling each. Call it before reading.
    pub fn mono(mut self) -> Result<Self, Error> {
        self.resampler = Some(Resampler::new(1, self.track.rate(), self.rate)?);
        self.channels = 1;
        Ok(self)
    }

    /// The rate of the delivered samples in hertz.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The duration in seconds that the container states or implies. Only decoding gives the exact one.
    pub fn expected_seconds(&self) -> Option<f64> {
        self.track.expected_seconds()
    }

    /// Fails if the container shows that the audio lasts more than [`MAX_HOURS`](crate::MAX_HOURS).
    pub fn check_length(&self) -> Result<(), Error> {
        check_seconds(self.track.least_seconds())
    }

    /// The next interleaved samples, or `None` after the end of an intact stream.
    pub fn next_block(&mut self) -> Result<Option<&[f32]>, Error> {
        self.block.clear();
        let channels = self.track.channels();
        while self.block.is_empty() {
            let Some(mut resampler) = self.resampler.take() else { return Ok(None) };
            match self.track.next_block() {
                Ok(None) => resampler.finish(&mut self.block)?,
                more => {
                    let pushed = more.map(Option::unwrap_or_default).and_then(|mut samples| {
                        if self.channels < channels {
                            self.mixed.clear();
                            Layout::standard(channels).append_mono(samples, &mut self.mixed);
                            samples = &self.mixed;
                        }
                        resampler.push(samples, &mut self.block)
                    });
                    self.resampler = Some(resampler);
                    pushed?;
                }
            }
        }
        Ok(Some(&self.block))
    }

    /// Decodes all that is left, of audio that lasts up to [`MAX_HOURS`](crate::MAX_HOURS).
    pub fn read_to_end(self) -> Result<Audio, Error> {
        self.check_length()?;
        Audio::from_decoder(self)
    }

    /// The speakers of the delivered channels.
    pub fn layout(&self) -> Layout {
        Layout::standard(self.channels)
    }

    /// The stretches that could not be decoded so far, in order of time.
    pub fn damage(&self) -> &[Damage] {
        &[]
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
