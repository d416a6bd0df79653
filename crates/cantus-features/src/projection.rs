use cantus_math::Real;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};

use crate::Error;
use crate::extract::BLOCK;

/// A matrix product allocates unless its result is whole vectors wide.
pub const LANES: usize = 16;

/// A fixed matrix to multiply rows by, without allocating.
#[derive(Clone)]
pub struct Projection<T> {
    padded: Array2<T>,
    block: Array2<T>,
}

impl<T: Real> Projection<T> {
    pub fn new(matrix: ArrayView2<T>) -> Self {
        let mut padded = Array2::zeros((matrix.nrows(), matrix.ncols().next_multiple_of(LANES)));
        padded.slice_mut(s![.., ..matrix.ncols()]).assign(&matrix);
        Self { block: Array2::zeros((BLOCK, padded.ncols())), padded }
    }

    pub fn apply(&mut self, rows: ArrayView2<T>, mut out: ArrayViewMut2<T>) -> Result<(), Error> {
        if out.ncols() == self.padded.ncols() {
            return Ok(cantus_math::set_product(rows, self.padded.view(), out)?);
        }
        for (rows, mut out) in
            rows.axis_chunks_iter(Axis(0), BLOCK).zip(out.axis_chunks_iter_mut(Axis(0), BLOCK))
        {
            cantus_math::set_product(rows, self.padded.view(), self.block.slice_mut(s![..rows.nrows(), ..]))?;
            let own = self.block.slice(s![..rows.nrows(), ..out.ncols()]);
            out.assign(&own);
        }
        Ok(())
    }
}
