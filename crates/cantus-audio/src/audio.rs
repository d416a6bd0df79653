//! A recording in memory.

use std::fmt;
use std::io::{Seek, Write};

use crate::checks::{check_format, check_samples, check_seconds};
use crate::damage::Damage;
use crate::error::Error;
use crate::layout::Layout;
use crate::resample::Resampler;
use crate::stream::Decode;
use crate::write::{Encoding, Writer};

/// A whole recording: finite, interleaved samples, nominally between -1 and 1.
///
/// ```
/// use cantus_audio::Audio;
///
/// let stereo = Audio::new([0.5, 0.25].repeat(48_000), 2, 48_000)?;
/// assert_eq!(stereo.seconds(), 1.0);
/// assert_eq!(stereo.to_mono()[0], 0.375);
/// assert_eq!(stereo.resampled(16_000)?.frames(), 16_000);
/// # Ok::<(), cantus_audio::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Audio {
    samples: Vec<f32>,
    layout: Layout,
    rate: u32,
    damage: Vec<Damage>,
}

impl Audio {
    /// Wraps interleaved samples at `rate` hertz, in the [standard layout](Layout::standard) of their channels.
    ///
    /// # Errors
    ///
    /// [`Error::Layout`] if the rate or the channel count is out of range, [`Error::PartialFrame`] if the samples
    /// stop inside a frame, and [`Error::NotFinite`] if one is NaN or infinite.
    pub fn new(samples: Vec<f32>, channels: usize, rate: u32) -> Result<Self, Error> {
        Self::with_layout(samples, Layout::standard(channels), rate)
    }

    /// Wraps interleaved samples for the given speakers.
    ///
    /// # Errors
    ///
    /// As for [`Audio::new`].
    pub fn with_layout(samples: Vec<f32>, layout: Layout, rate: u32) -> Result<Self, Error> {
        check_format(layout.channels(), rate)?;
        check_samples(&samples, layout.channels(), rate, 0)?;
        Ok(Self { samples, layout, rate, damage: Vec::new() })
    }

    /// Reads all that a decoder has left.
    ///
    /// # Errors
    ///
    /// The decoder's own, those of [`Audio::new`], and [`Error::TooLong`] after
    /// [`MAX_HOURS`](crate::MAX_HOURS).
    pub fn from_decoder(mut decoder: impl Decode) -> Result<Self, Error> {
        let layout = decoder.layout();
        let rate = decoder.rate();
        check_format(layout.channels(), rate)?;
        let samples_per_second = layout.channels() as f64 * f64::from(rate);
        let mut samples = Vec::new();
        while let Some(block) = decoder.next_block()? {
            samples.extend_from_slice(block);
            check_seconds(samples.len() as f64 / samples_per_second)?;
        }
        let mut audio = Self::with_layout(samples, layout, rate)?;
        audio.damage = decoder.damage().to_vec();
        Ok(audio)
    }

    /// The interleaved samples.
    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    /// Gives up the interleaved samples.
    pub fn into_samples(self) -> Vec<f32> {
        self.samples
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.layout.channels()
    }

    /// The channels' speakers.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The sample rate in hertz.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// The number of samples in each channel.
    pub fn frames(&self) -> usize {
        self.samples.len() / self.channels()
    }

    /// The duration in seconds.
    pub fn seconds(&self) -> f64 {
        self.frames() as f64 / f64::from(self.rate)
    }

    /// The stretches that could not be decoded, in order of time.
    pub fn damage(&self) -> &[Damage] {
        &self.damage
    }

    /// The channels [mixed down to one](Layout::append_mono).
    pub fn to_mono(&self) -> Vec<f32> {
        let mut mono = Vec::new();
        self.layout.append_mono(&self.samples, &mut mono);
        mono
    }

    /// The channels [mixed down to two](Layout::append_stereo), interleaved.
    pub fn to_stereo(&self) -> Vec<f32> {
        let mut stereo = Vec::new();
        self.layout.append_stereo(&self.samples, &mut stereo);
        stereo
    }

    /// The same recording at another rate, with nothing shifted in time.
    ///
    /// # Errors
    ///
    /// [`Error::Layout`] if the rate is out of range.
    pub fn resampled(&self, rate: u32) -> Result<Self, Error> {
        let mut resampler = Resampler::new(self.channels(), self.rate, rate)?;
        let mut samples = Vec::new();
        resampler.push(&self.samples, &mut samples)?;
        resampler.finish(&mut samples)?;
        let mut audio = Self::with_layout(samples, self.layout, rate)?;
        audio.damage.clone_from(&self.damage);
        Ok(audio)
    }

    /// Writes a WAV or FLAC file.
    ///
    /// # Errors
    ///
    /// Those of [`Writer`].
    pub fn write(&self, output: impl Write + Seek, encoding: Encoding) -> Result<(), Error> {
        let mut writer = Writer::new(output, encoding, self.layout, self.rate)?;
        writer.write(&self.samples)?;
        writer.finish()
    }

    /// Writes a WAV file of 32-bit floats, which keeps every sample exactly.
    ///
    /// # Errors
    ///
    /// Those of [`Writer`].
    pub fn write_wav(&self, writer: impl Write + Seek) -> Result<(), Error> {
        self.write(writer, Encoding::WavFloat)
    }
}

impl fmt::Debug for Audio {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Audio")
            .field("frames", &self.frames())
            .field("layout", &self.layout)
            .field("rate", &self.rate)
            .field("damage", &self.damage)
            .finish_non_exhaustive()
    }
}
