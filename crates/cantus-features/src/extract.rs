//! Batch and streaming extraction over one block routine.
//!
//! Each kind of feature implements [`Blocks`], which fills a few rows from the samples under them.
//! [`Extract::compute`] calls it for all the rows of a signal. A [`Stream`] keeps the samples that later frames
//! still need and calls it as frames become complete, so the two give the same values.

use cantus_math::{Real, flat, flat_mut};
use ndarray::{Array2, AsArray};

use crate::error::{Error, require};
use crate::framing::{Frames, StftConfig};

/// Frames computed together: enough for fast matrix products, few enough for the cache.
pub const BLOCK: usize = 48;

/// The private half of [`Extract`].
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

/// Fills any number of rows, a block at a time.
pub fn in_blocks<T: Real>(
    plan: &mut (impl Extract<T> + ?Sized),
    frames: Frames<T>,
    out: &mut [T],
) -> Result<(), Error> {
    for (index, rows) in out.chunks_mut(BLOCK * plan.dimensions()).enumerate() {
        let first = frames.first + index * BLOCK;
        plan.block(Frames { first, ..frames }, rows)?;
    }
    Ok(())
}

/// A planned computation of feature frames from samples.
pub trait Extract<T: Real>: Blocks<T> {
    /// How the signal is cut into frames.
    fn framing(&self) -> &StftConfig;

    /// The values in a frame.
    fn dimensions(&self) -> usize;

    /// The features of a whole mono signal, frames by dimensions.
    ///
    /// # Errors
    /// [`Error::NotFinite`] if a sample under a window, or a result, is NaN or infinite.
    fn compute<'a>(&mut self, signal: impl AsArray<'a, T>) -> Result<Array2<T>, Error> {
        let signal = flat(signal);
        let mut out = Array2::zeros((self.framing().frames(signal.len()), self.dimensions()));
        let frames = Frames::of_signal(&signal, self.framing());
        self.whole(frames, flat_mut(&mut out))?;
        Ok(out)
    }

    /// Turns the plan into a stream, which gives the same frames.
    ///
    /// # Errors
    /// [`Error::Config`] if the settings need the whole signal, as a decibel range does.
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
            samples_taken: 0,
            frames_given: 0,
        })
    }
}

/// Computes frames as samples arrive. Each frame comes as soon as the last sample under its window has.
///
/// ```
/// use cantus_features::{Extract, Mel, MelConfig};
///
/// let mut stream = Mel::new(&MelConfig::kaldi(16_000))?.stream()?;
/// let mut values = Vec::new();
/// stream.push(&[0.0_f32; 399], &mut values)?;
/// assert!(values.is_empty());
/// // The 400th sample completes the first frame of 23 bands.
/// stream.push(&[0.0], &mut values)?;
/// assert_eq!(values.len(), 23);
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Stream<P, T> {
    plan: P,
    /// The samples that later frames need.
    pending: Vec<T>,
    /// How far the next frame starts before `pending`.
    lead: usize,
    /// Samples still to come that lie before the next frame, when the hop is longer than the window.
    to_skip: usize,
    samples_taken: usize,
    frames_given: usize,
}

impl<T: Real, P: Extract<T>> Stream<P, T> {
    /// Takes samples and appends the frames that are complete to `out`, row after row.
    ///
    /// # Errors
    /// As [`Extract::compute`].
    pub fn push(&mut self, samples: &[T], out: &mut Vec<T>) -> Result<(), Error> {
        let framing = *self.plan.framing();
        let skipped = self.to_skip.min(samples.len());
        self.to_skip -= skipped;
        self.samples_taken += samples.len();
        self.pending.extend_from_slice(&samples[skipped..]);

        let ready = StftConfig { centred: false, ..framing }.frames(self.lead + self.pending.len());
        self.emit(ready, out)?;

        // The next frame starts this much later: first through the lead, then through the samples.
        let advance = ready * framing.hop;
        let used = advance.saturating_sub(self.lead);
        self.lead = self.lead.saturating_sub(advance);
        self.to_skip += used.saturating_sub(self.pending.len());
        self.pending.drain(..used.min(self.pending.len()));
        Ok(())
    }

    /// Appends the frames that reach past the end of the signal.
    ///
    /// # Errors
    /// As [`Extract::compute`].
    pub fn finish(mut self, out: &mut Vec<T>) -> Result<(), Error> {
        let total = self.plan.framing().frames(self.samples_taken);
        self.emit(total.saturating_sub(self.frames_given), out)
    }

    fn emit(&mut self, count: usize, out: &mut Vec<T>) -> Result<(), Error> {
        let start = out.len();
        out.resize(start + count * self.plan.dimensions(), T::zero());
        self.frames_given += count;
        let frames = Frames { signal: &self.pending, lead: self.lead, first: 0 };
        in_blocks(&mut self.plan, frames, &mut out[start..]).inspect_err(|_| out.truncate(start))
    }
}
