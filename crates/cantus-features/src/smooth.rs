//! Batch and streaming forms of operations on a window of neighbouring frames.

use std::ops::Range;

use cantus_math::Real;
use ndarray::{Array2, ArrayView2};

use crate::{Error, require, require_finite};

pub trait Neighbourhood {
    /// Appends the results for `rows` of the row-major `frames`, which hold all of the signal within reach.
    fn append<T: Real>(&self, frames: &[T], columns: usize, rows: Range<usize>, out: &mut Vec<T>);

    fn output_columns(&self, columns: usize) -> usize;
}

/// An operation that makes each frame from the frames around it.
pub trait Smooth: Neighbourhood + Sized {
    /// How many frames to each side are used, which is also a stream's delay.
    fn reach(&self) -> usize;

    /// The result for a whole signal, frames by dimensions.
    fn apply<T: Real>(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        require(frames.ncols() > 0, "frames need at least one dimension")?;
        let shape = (frames.nrows(), self.output_columns(frames.ncols()));
        let mut out = Vec::with_capacity(shape.0 * shape.1);
        self.append(
            frames.as_standard_layout().as_slice().unwrap_or_default(),
            frames.ncols(),
            0..shape.0,
            &mut out,
        );
        require_finite(&out)?;
        Ok(Array2::from_shape_vec(shape, out).expect("a row was appended for each frame"))
    }

    /// A stream over frames of `dimensions` values, which gives the same result.
    fn stream<T: Real>(self, dimensions: usize) -> Result<SmoothStream<Self, T>, Error> {
        require(dimensions > 0, "frames need at least one dimension")?;
        Ok(SmoothStream { operation: self, columns: dimensions, kept: Vec::new(), done: 0 })
    }
}

/// Applies a [`Smooth`] operation as frames arrive.
pub struct SmoothStream<S, T> {
    operation: S,
    columns: usize,
    kept: Vec<T>,
    /// Kept rows whose results are out.
    done: usize,
}

impl<S: Smooth, T: Real> SmoothStream<S, T> {
    /// Takes frames, row after row, and appends the results that are complete to `out`.
    pub fn push(&mut self, frames: &[T], out: &mut Vec<T>) -> Result<(), Error> {
        require_finite(frames)?;
        self.kept.extend_from_slice(frames);
        self.emit(self.operation.reach(), out)?;
        let stale = self.done.saturating_sub(self.operation.reach());
        self.kept.drain(..stale * self.columns);
        self.done -= stale;
        Ok(())
    }

    /// Appends the results for the last frames.
    pub fn finish(mut self, out: &mut Vec<T>) -> Result<(), Error> {
        match self.kept.len() % self.columns {
            0 => self.emit(0, out),
            found => Err(Error::Columns { expected: self.columns, found }),
        }
    }

    fn emit(&mut self, held_back: usize, out: &mut Vec<T>) -> Result<(), Error> {
        let (rows, start) = (self.kept.len() / self.columns, out.len());
        let ready = self.done..rows.saturating_sub(held_back).max(self.done);
        self.done = ready.end;
        self.operation.append(&self.kept[..rows * self.columns], self.columns, ready, out);
        require_finite(&out[start..])
    }
}
