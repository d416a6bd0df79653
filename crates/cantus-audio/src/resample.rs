//! Sample rate conversion that keeps time.
//!
//! The filter is rubato's synchronous FFT resampler: each block is transformed, multiplied by a low-pass filter,
//! cut or padded to the new rate's spectrum, transformed back and overlap-added. This module feeds it blocks of
//! its fixed size, and removes its delay from the start and its padding from the end.

use std::{fmt, io};

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _, WindowFunction};

use crate::checks::{check_format, check_whole_frames};
use crate::error::Error;

/// In frames at the lower rate: long enough for a steep filter, short enough to stay in the cache.
const MIN_BLOCK_FRAMES: usize = 512;

/// Changes the sample rate of a stream, block by block.
///
/// Output sample `n` lies at exactly `n / to` seconds. It appears up to one and a half filter blocks (about
/// 60 ms at common rates) after the input for that time. Equal rates pass through untouched.
///
/// ```
/// let mut resampler = cantus_audio::Resampler::new(1, 48_000, 16_000)?;
/// let mut out = Vec::new();
/// for block in [0.25; 4800].chunks(480) {
///     resampler.push(block, &mut out)?;
/// }
/// resampler.finish(&mut out)?;
/// assert_eq!(out.len(), 1600);
/// # Ok::<(), cantus_audio::Error>(())
/// ```
pub struct Resampler {
    channels: usize,
    /// `None` between equal rates.
    filter: Option<Filter>,
}

impl Resampler {
    /// Plans the conversion of `channels` interleaved channels between two rates in hertz.
    ///
    /// # Errors
    ///
    /// [`Error::Layout`] if a rate or the channel count is out of range.
    pub fn new(channels: usize, from: u32, to: u32) -> Result<Self, Error> {
        check_format(channels, from)?;
        check_format(channels, to)?;
        let filter = if from == to { None } else { Some(Filter::new(channels, from, to)?) };
        Ok(Self { channels, filter })
    }

    /// Takes interleaved samples and appends to `out` what is ready.
    ///
    /// # Errors
    ///
    /// [`Error::PartialFrame`] if the samples stop inside a frame.
    pub fn push(&mut self, samples: &[f32], out: &mut Vec<f32>) -> Result<(), Error> {
        check_whole_frames(samples, self.channels)?;
        match &mut self.filter {
            Some(filter) => filter.push(samples, out)?,
            None => out.extend_from_slice(samples),
        }
        Ok(())
    }

    /// Appends the tail, so that the stream has `ceil(input frames * to / from)` frames in all.
    ///
    /// # Errors
    ///
    /// None that input can cause. A fault inside the filter would come as [`Error::Io`].
    pub fn finish(self, out: &mut Vec<f32>) -> Result<(), Error> {
        if let Some(mut filter) = self.filter {
            while filter.frames_out < filter.frames_due() {
                filter.process_pending(out)?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Resampler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rates = self.filter.as_ref().map(|filter| [filter.from, filter.to]);
        formatter.debug_struct("Resampler").field("channels", &self.channels).field("rates", &rates).finish()
    }
}

struct Filter {
    fft: Fft<f32>,
    channels: usize,
    from: u32,
    to: u32,
    /// Input that does not fill a block yet.
    pending: Vec<f32>,
    block: Vec<f32>,
    frames_in: u64,
    /// Counts the filter's delay too.
    frames_out: u64,
}

impl Filter {
    fn new(channels: usize, from: u32, to: u32) -> Result<Self, Error> {
        let window = WindowFunction::BlackmanHarris2;
        let frames = block_frames(from as usize, to as usize);
        let fft = Fft::new_custom(from as usize, to as usize, frames, 1, channels, window, FixedSync::Both)
            .map_err(io::Error::other)?;
        let block = vec![0.0; fft.output_frames_max() * channels];
        Ok(Self { fft, channels, from, to, pending: Vec::new(), block, frames_in: 0, frames_out: 0 })
    }

    fn push(&mut self, mut samples: &[f32], out: &mut Vec<f32>) -> Result<(), Error> {
        let block_length = self.fft.input_frames_next() * self.channels;
        self.frames_in += (samples.len() / self.channels) as u64;
        while let Some((head, rest)) = samples.split_at_checked(block_length - self.pending.len()) {
            self.pending.extend_from_slice(head);
            self.process_pending(out)?;
            samples = rest;
        }
        self.pending.extend_from_slice(samples);
        Ok(())
    }

    fn delay(&self) -> u64 {
        self.fft.output_delay() as u64
    }

    /// The filter's output up to the end of the input so far, its delay included.
    fn frames_due(&self) -> u64 {
        self.delay() + (self.frames_in * u64::from(self.to)).div_ceil(u64::from(self.from))
    }

    /// Filters the pending input, padded with silence to a whole block.
    fn process_pending(&mut self, out: &mut Vec<f32>) -> Result<(), Error> {
        let frames_in = self.fft.input_frames_next();
        let frames_out = self.fft.output_frames_next();
        self.pending.resize(frames_in * self.channels, 0.0);
        let input =
            InterleavedSlice::new(&self.pending, self.channels, frames_in).map_err(io::Error::other)?;
        let mut output = InterleavedSlice::new_mut(&mut self.block, self.channels, frames_out)
            .map_err(io::Error::other)?;
        self.fft.process_into_buffer(&input, &mut output, None).map_err(io::Error::other)?;

        let in_block = |frame: u64| frame.saturating_sub(self.frames_out).min(frames_out as u64) as usize;
        let first = in_block(self.delay());
        let end = in_block(self.frames_due());
        out.extend_from_slice(&self.block[first * self.channels..end * self.channels]);
        self.frames_out += frames_out as u64;
        self.pending.clear();
        Ok(())
    }
}

/// The input frames of a block: a whole number of the periods after which both rates' samples coincide.
fn block_frames(from: usize, to: usize) -> usize {
    let periods_per_second = greatest_common_divisor(from, to);
    let shorter_period = from.min(to) / periods_per_second;
    // An even number of periods makes the delay, half a block, a whole number of samples at both rates.
    let periods = MIN_BLOCK_FRAMES.div_ceil(shorter_period).next_power_of_two().max(2);
    periods * from / periods_per_second
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
