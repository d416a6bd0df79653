//! Batch and streaming extraction over one block routine.

use cantus_math::Real;
use ndarray::{Array2, AsArray};

use crate::{Error, StftConfig, require};

/// Frames computed together: enough for fast matrix products, few enough for the cache.
pub const BLOCK: usize = 48;

/// Consecutive frames of a signal.
#[derive(Clone, Copy)]
pub struct Frames<'a, T> {
    pub signal: &'a [T],
    /// How far frame 0 starts before `signal`.
    pub lead: usize,
    pub first: usize,
}

pub trait Blocks<T> {
    /// Fills the rows of `out`, at most [`BLOCK`] of them.
    fn block(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error>;

    /// Whether a frame depends on the whole signal.
    fn needs_whole_signal(&self) -> bool {
        false
    }

    /// Fills all the rows of a signal.
    fn whole(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error>
    where
        Self: Extract<T>,
        T: Real,
    {
        in_blocks(self, frames, out)
    }
}

pub fn in_blocks<T: Real>(
    plan: &mut (impl Extract<T> + ?Sized),
    frames: Frames<T>,
    out: &mut [T],
) -> Result<(), Error> {
    let mut blocks = out.chunks_mut(BLOCK * plan.dimensions()).enumerate();
    blocks.try_for_each(|(index, out)| {
        plan.block(Frames { first: frames.first + index * BLOCK, ..frames }, out)
    })
}

/// A planned computation of feature frames from samples.
pub trait Extract<T: Real>: Blocks<T> {
    /// How the signal is cut into frames.
    fn framing(&self) -> &StftConfig;

    /// The values in a frame.
    fn dimensions(&self) -> usize;

    /// The features of a whole mono signal, frames by dimensions.
    fn compute<'a>(&mut self, signal: impl AsArray<'a, T>) -> Result<Array2<T>, Error> {
        let signal = signal.into();
        let signal = signal.as_standard_layout();
        let mut out = Array2::zeros((self.framing().frames(signal.len()), self.dimensions()));
        let frames =
            Frames { signal: signal.as_slice().unwrap_or_default(), lead: self.framing().lead(), first: 0 };
        self.whole(frames, out.as_slice_mut().unwrap_or_default())?;
        Ok(out)
    }

    /// Turns the plan into a stream, which gives the same frames.
    fn stream(self) -> Result<Stream<Self, T>, Error>
    where
        Self: Sized,
    {
        require(
            !self.needs_whole_signal(),
            "a decibel range needs the whole signal's peak; set it to None to stream",
        )?;
        Ok(Stream {
            lead: self.framing().lead(),
            plan: self,
            pending: Vec::new(),
            to_skip: 0,
            samples: 0,
            frames: 0,
        })
    }
}

/// Computes frames as samples arrive. Each frame comes as soon as the last sample under its window has.
pub struct Stream<P, T> {
    plan: P,
    pending: Vec<T>,
    /// How far the next frame starts before `pending`.
    lead: usize,
    /// Samples still to come that lie before the next frame, when the hop is longer than the window.
    to_skip: usize,
    samples: usize,
    frames: usize,
}

impl<T: Real, P: Extract<T>> Stream<P, T> {
    /// Takes samples and appends the frames that are complete to `out`, row after row.
    pub fn push(&mut self, samples: &[T], out: &mut Vec<T>) -> Result<(), Error> {
        let framing = *self.plan.framing();
        let skipped = self.to_skip.min(samples.len());
        self.to_skip -= skipped;
        self.samples += samples.len();
        self.pending.extend_from_slice(&samples[skipped..]);
        let ready = StftConfig { centred: false, ..framing }.frames(self.lead + self.pending.len());
        self.emit(ready, out)?;
        let used = (ready * framing.hop).saturating_sub(self.lead);
        self.lead = self.lead.saturating_sub(ready * framing.hop);
        self.to_skip += used.saturating_sub(self.pending.len());
        self.pending.drain(..used.min(self.pending.len()));
        Ok(())
    }

    /// Appends the frames that reach past the end of the signal.
    pub fn finish(mut self, out: &mut Vec<T>) -> Result<(), Error> {
        self.emit(self.plan.framing().frames(self.samples).saturating_sub(self.frames), out)
    }

    fn emit(&mut self, count: usize, out: &mut Vec<T>) -> Result<(), Error> {
        let start = out.len();
        out.resize(start + count * self.plan.dimensions(), T::zero());
        self.frames += count;
        let frames = Frames { signal: &self.pending, lead: self.lead, first: 0 };
        in_blocks(&mut self.plan, frames, &mut out[start..]).inspect_err(|_| out.truncate(start))
    }
}
