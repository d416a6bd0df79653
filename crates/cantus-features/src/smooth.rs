//! Batch and streaming forms of operations on a window of neighbouring frames.

use std::ops::Range;

use cantus_math::Real;
use ndarray::{Array2, ArrayView2};

use crate::error::{Error, require_dimensions, require_finite};

/// The private half of [`Smooth`].
pub trait Neighbourhood {
    /// Appends the results for `rows` of the row-major `frames`, which hold every frame that those depend on.
    fn append<T: Real>(&self, frames: &[T], columns: usize, rows: Range<usize>, out: &mut Vec<T>);

    /// The values in an output frame, for input frames of `columns` values.
    fn output_columns(&self, columns: usize) -> usize;
}

/// An operation that makes each frame from the frames around it.
pub trait Smooth: Neighbourhood + Sized {
    /// How many frames to each side are used, which is also a stream's delay.
    fn radius(&self) -> usize;

    /// The result for a whole signal, frames by dimensions.
    ///
    /// # Errors
    /// [`Error::NoDimensions`] for frames without columns, and [`Error::NotFinite`] for NaN or infinity.
    fn apply<T: Real>(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        require_dimensions(frames.ncols())?;
        let rows = frames.nrows();
        let columns = self.output_columns(frames.ncols());
        let mut out = Vec::with_capacity(rows * columns);
        self.append(&cantus_math::flat(frames), frames.ncols(), 0..rows, &mut out);
        require_finite(&out)?;
        Ok(Array2::from_shape_vec((rows, columns), out).expect("a row was appended for each frame"))
    }

    /// A stream over frames of `dimensions` values, which gives the same result.
    ///
    /// # Errors
    /// [`Error::NoDimensions`] if `dimensions` is 0.
    fn stream<T: Real>(self, dimensions: usize) -> Result<SmoothStream<Self, T>, Error> {
        require_dimensions(dimensions)?;
        Ok(SmoothStream { operation: self, columns: dimensions, kept: Vec::new(), done: 0 })
    }
}

/// Applies a [`Smooth`] operation as frames arrive.
///
/// ```
/// use cantus_features::{Deltas, Smooth};
///
/// let mut stream = Deltas::new(1, 1)?.stream(1)?;
/// let mut values = Vec::new();
/// // The result for a frame comes when the next one has arrived.
/// stream.push(&[1.0, 3.0], &mut values)?;
/// assert_eq!(values, [1.0, 1.0]);
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct SmoothStream<S, T> {
    operation: S,
    columns: usize,
    /// The frames that later results depend on.
    kept: Vec<T>,
    /// How many of them have had their own results.
    done: usize,
}

impl<S: Smooth, T: Real> SmoothStream<S, T> {
    /// Takes frames, row after row, and appends the results that are complete to `out`.
    ///
    /// # Errors
    /// [`Error::NotFinite`] for NaN or infinity.
    pub fn push(&mut self, frames: &[T], out: &mut Vec<T>) -> Result<(), Error> {
        require_finite(frames)?;
        self.kept.extend_from_slice(frames);
        self.emit(self.operation.radius(), out)?;
        let stale = self.done.saturating_sub(self.operation.radius());
        self.kept.drain(..stale * self.columns);
        self.done -= stale;
        Ok(())
    }

    /// Appends the results for the last frames.
    ///
    /// # Errors
    /// [`Error::Columns`] if the last frame is incomplete.
    pub fn finish(mut self, out: &mut Vec<T>) -> Result<(), Error> {
        match self.kept.len() % self.columns {
            0 => self.emit(0, out),
            found => Err(Error::Columns { expected: self.columns, found }),
        }
    }

    fn emit(&mut self, held_back: usize, out: &mut Vec<T>) -> Result<(), Error> {
        let rows = self.kept.len() / self.columns;
        let start = out.len();
        let ready = self.done..rows.saturating_sub(held_back).max(self.done);
        self.done = ready.end;
        self.operation.append(&self.kept[..rows * self.columns], self.columns, ready, out);
        require_finite(&out[start..])
    }
}
