//! Rows of the kernel matrix, computed when the solver asks for them.
//!
//! One row alone would waste most of a matrix product, so each miss also computes the rows that are likeliest to be
//! needed next. When the cache is full, the oldest such batch is evicted.

use std::collections::VecDeque;
use std::ops::Range;

use cantus_math::Real;
use ndarray::{Array2, ArrayView2, Axis, aview_mut1};

use super::kernel;
use crate::error::Error;

/// The size of the cache, which is scikit-learn's default.
const CACHE_BYTES: usize = 200 << 20;
/// The rows that are computed in one product.
const BATCH_ROWS: usize = 12;

/// Where a row of the kernel matrix is kept.
#[derive(Clone, Copy)]
struct Place {
    buffer: usize,
    offset: usize,
}

/// The rows that a buffer holds.
struct Batch {
    buffer: usize,
    rows: Vec<usize>,
}

pub struct KernelCache<T> {
    left: Array2<T>,
    right: Array2<T>,
    is_gaussian: bool,
    buffers: Vec<Vec<T>>,
    /// Oldest first.
    batches: VecDeque<Batch>,
    places: Vec<Option<Place>>,
}

impl<T: Real> KernelCache<T> {
    /// For the Gaussian kernel with `gamma`, or else the linear one.
    pub fn new(frames: ArrayView2<T>, gamma: Option<f64>) -> Self {
        let (left, right) = match gamma {
            Some(gamma) => (kernel::left_factor(frames, gamma), kernel::right_factor(frames, gamma)),
            None => (frames.to_owned(), frames.t().as_standard_layout().into_owned()),
        };
        Self {
            left,
            right,
            is_gaussian: gamma.is_some(),
            buffers: Vec::new(),
            batches: VecDeque::new(),
            places: vec![None; frames.nrows()],
        }
    }

    /// The kernel of each row with itself.
    pub fn diagonal(&self) -> Vec<f32> {
        if self.is_gaussian {
            return vec![1.0; self.places.len()];
        }
        self.left.rows().into_iter().map(|row| row.dot(&row).widen() as f32).collect()
    }

    /// A row that has been fetched.
    pub fn row(&self, row: usize) -> &[T] {
        let Place { buffer, offset } = self.places[row].expect("the solver fetches a row before it reads it");
        &self.buffers[buffer][offset..offset + self.places.len()]
    }

    /// Makes `row` available without evicting `kept_row`. Rows of high `urgency` are computed with it.
    pub fn fetch(&mut self, row: usize, kept_row: usize, urgency: &[f32]) -> Result<(), Error> {
        if self.places[row].is_some() {
            return Ok(());
        }
        let size = self.places.len();
        let rows = self.batch_around(row, urgency);
        let buffer = self.free_buffer(kept_row);
        let values = &mut self.buffers[buffer][..rows.len() * size];
        let output = aview_mut1(values).into_shape_with_order((rows.len(), size));
        let output = output.expect("the slice was cut to this shape");
        cantus_math::set_product(self.left.select(Axis(0), &rows).view(), self.right.view(), output)?;
        if self.is_gaussian {
            kernel::exponentiate(values);
        }
        for (index, &row) in rows.iter().enumerate() {
            self.places[row] = Some(Place { buffer, offset: index * size });
        }
        self.batches.push_back(Batch { buffer, rows });
        Ok(())
    }

    /// `row`, and the most urgent missing row of each equal part of the matrix, which needs no sorting.
    fn batch_around(&self, row: usize, urgency: &[f32]) -> Vec<usize> {
        let size = self.places.len();
        let part = size.div_ceil(BATCH_ROWS - 1);
        let mut rows = vec![row];
        for start in (0..size).step_by(part) {
            rows.extend(self.most_urgent_missing(start..size.min(start + part), row, urgency));
        }
        rows
    }

    fn most_urgent_missing(&self, rows: Range<usize>, except: usize, urgency: &[f32]) -> Option<usize> {
        let mut best = None;
        let mut best_urgency = f32::NEG_INFINITY;
        for row in rows {
            if urgency[row] > best_urgency && row != except && self.places[row].is_none() {
                best = Some(row);
                best_urgency = urgency[row];
            }
        }
        best
    }

    /// A new buffer, or in a full cache that of the oldest batch without `kept_row`.
    fn free_buffer(&mut self, kept_row: usize) -> usize {
        let length = BATCH_ROWS * self.places.len();
        let most_buffers = (CACHE_BYTES / (length * size_of::<T>())).max(2);
        if self.buffers.len() >= most_buffers
            && let Some(oldest) = self.batches.iter().position(|batch| !batch.rows.contains(&kept_row))
            && let Some(evicted) = self.batches.remove(oldest)
        {
            for row in evicted.rows {
                self.places[row] = None;
            }
            return evicted.buffer;
        }
        self.buffers.push(vec![T::zero(); length]);
        self.buffers.len() - 1
    }
}
