use std::io::{Seek, Write};

use crate::{Error, Resampler, WavWriter, check_layout, check_samples};

/// A whole recording: finite, interleaved samples, nominally between -1 and 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Audio {
    samples: Vec<f32>,
    channels: usize,
    rate: u32,
}

impl Audio {
    /// Wraps interleaved samples at `rate` hertz.
    pub fn new(samples: Vec<f32>, channels: usize, rate: u32) -> Result<Self, Error> {
        check_layout(channels, rate)?;
        check_samples(&samples, channels, rate, 0)?;
        Ok(Self { samples, channels, rate })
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
        self.channels
    }

    /// The sample rate in hertz.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// The number of samples in each channel.
    pub fn frames(&self) -> usize {
        self.samples.len() / self.channels
    }

    /// The duration in seconds.
    pub fn seconds(&self) -> f64 {
        self.frames() as f64 / f64::from(self.rate)
    }

    /// The mean of the channels.
    pub fn to_mono(&self) -> Vec<f32> {
        let mut mono = Vec::new();
        append_mean(&self.samples, self.channels, &mut mono);
        mono
    }

    /// The same recording at another rate, with nothing shifted in time.
    pub fn resampled(&self, rate: u32) -> Result<Self, Error> {
        let mut resampler = Resampler::new(self.channels, self.rate, rate)?;
        let mut samples = Vec::new();
        resampler.push(&self.samples, &mut samples)?;
        resampler.finish(&mut samples)?;
        Self::new(samples, self.channels, rate)
    }

    /// Writes a WAV file of 32-bit floats, which keeps every sample exactly.
    pub fn write_wav(&self, writer: impl Write + Seek) -> Result<(), Error> {
        let mut wav = WavWriter::new(writer, self.channels, self.rate)?;
        wav.write(&self.samples)?;
        wav.finish()
    }
}

/// Appends the mean of each frame.
pub(crate) fn append_mean(samples: &[f32], channels: usize, out: &mut Vec<f32>) {
    match channels {
        // A fixed size lets the usual case vectorise.
        2 => out.extend(samples.as_chunks().0.iter().map(|[left, right]| 0.5 * left + 0.5 * right)),
        _ => out.extend(
            samples
                .chunks_exact(channels)
                .map(|frame| frame.iter().map(|x| x / channels as f32).sum::<f32>()),
        ),
    }
}
