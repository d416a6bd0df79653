use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _, WindowFunction};

use crate::{Error, check_layout};

/// Long enough for a steep filter, short enough to stay in the cache.
const SHORTEST_BLOCK: usize = 512;

/// Changes the sample rate of a stream, block by block.
///
/// Output sample `n` lies at exactly `n / to` seconds. It appears up to one and a half filter blocks (about
/// 60 ms at common rates) after the input for that time. Equal rates pass through untouched.
pub struct Resampler {
    filter: Option<Fft<f32>>,
    channels: usize,
    from: u32,
    to: u32,
    pending: Vec<f32>,
    block: Vec<f32>,
    frames_in: u64,
    /// Counts the filter's delay too.
    frames_filtered: u64,
}

impl Resampler {
    /// Plans the conversion of `channels` interleaved channels between two rates in hertz.
    pub fn new(channels: usize, from: u32, to: u32) -> Result<Self, Error> {
        check_layout(channels, from)?;
        check_layout(channels, to)?;
        let filter = (from != to).then(|| plan(channels, from as usize, to as usize)).transpose()?;
        let block = vec![0.0; filter.as_ref().map_or(0, |filter| filter.output_frames_max() * channels)];
        Ok(Self { filter, channels, from, to, pending: Vec::new(), block, frames_in: 0, frames_filtered: 0 })
    }

    /// Takes interleaved samples and appends to `out` what is ready.
    pub fn push(&mut self, mut samples: &[f32], out: &mut Vec<f32>) -> Result<(), Error> {
        if !samples.len().is_multiple_of(self.channels) {
            return Err(Error::PartialFrame(self.channels));
        }
        let Some(filter) = &self.filter else {
            out.extend_from_slice(samples);
            return Ok(());
        };
        let block_length = filter.input_frames_next() * self.channels;
        self.frames_in += (samples.len() / self.channels) as u64;
        while let Some((head, rest)) = samples.split_at_checked(block_length - self.pending.len()) {
            self.pending.extend_from_slice(head);
            self.filter_pending(out)?;
            samples = rest;
        }
        self.pending.extend_from_slice(samples);
        Ok(())
    }

    /// Appends the tail, so that the stream has `ceil(input frames * to / from)` frames in all.
    pub fn finish(mut self, out: &mut Vec<f32>) -> Result<(), Error> {
        while self.filter.is_some() && self.frames_filtered < self.frames_due() {
            self.filter_pending(out)?;
        }
        Ok(())
    }

    fn delay(&self) -> u64 {
        self.filter.as_ref().map_or(0, |filter| filter.output_delay() as u64)
    }

    fn frames_due(&self) -> u64 {
        self.delay() + (self.frames_in * u64::from(self.to)).div_ceil(u64::from(self.from))
    }

    fn filter_pending(&mut self, out: &mut Vec<f32>) -> Result<(), Error> {
        let wanted = [self.delay(), self.frames_due()];
        let Some(filter) = &mut self.filter else { return Ok(()) };
        let (frames_in, frames_out) = (filter.input_frames_next(), filter.output_frames_next());
        self.pending.resize(frames_in * self.channels, 0.0);
        let input = InterleavedSlice::new(&self.pending, self.channels, frames_in).map_err(internal)?;
        let mut output =
            InterleavedSlice::new_mut(&mut self.block, self.channels, frames_out).map_err(internal)?;
        filter.process_into_buffer(&input, &mut output, None).map_err(internal)?;
        let [first, end] =
            wanted.map(|frame| frame.saturating_sub(self.frames_filtered).min(frames_out as u64) as usize);
        out.extend_from_slice(&self.block[first * self.channels..end * self.channels]);
        self.frames_filtered += frames_out as u64;
        self.pending.clear();
        Ok(())
    }
}

fn plan(channels: usize, from: usize, to: usize) -> Result<Fft<f32>, Error> {
    let (mut divisor, mut rest) = (from, to);
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    // An even number of periods makes the delay, half a block, a whole number of samples at both rates.
    let periods = SHORTEST_BLOCK.div_ceil(from.min(to) / divisor).next_power_of_two().max(2);
    let block = periods * from / divisor;
    Fft::new_custom(from, to, block, 1, channels, WindowFunction::BlackmanHarris2, FixedSync::Both)
        .map_err(internal)
}

fn internal(cause: impl ToString) -> Error {
    std::io::Error::other(cause.to_string()).into()
}
