//! The normal equations of an affine transform, one set for each of its rows.

use cantus_math::{Real, add_product, cholesky, invert_lower, product};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::{Error, require};

/// Sweeps over the rows of a constrained transform.
const SWEEPS: usize = 10;
/// A pull towards the identity, as a share of each weight's own evidence, so that nothing is singular.
const RIDGE: f64 = 1e-4;

/// Which dimensions a transform mixes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// All.
    Full,
    /// Those within each block of this size, such as the 13 cepstra, their deltas and their accelerations.
    Block(usize),
    /// None.
    Diagonal,
}

impl Shape {
    fn block(self, dimensions: usize) -> usize {
        match self {
            Self::Full => dimensions,
            Self::Block(size) => size.clamp(1, dimensions),
            Self::Diagonal => 1,
        }
    }

    /// Fifty for each weight in a row, since neighbouring frames are much alike.
    pub(super) fn least_frames(self, dimensions: usize) -> usize {
        50 * (self.block(dimensions) + 1)
    }
}

/// Each row after a leading 1.
pub fn extended<T: Real>(rows: ArrayView2<T>) -> Array2<T> {
    let mut all = Array2::ones((rows.nrows(), rows.ncols() + 1));
    all.slice_mut(s![.., 1..]).assign(&rows);
    all
}

pub struct Equations {
    /// Gales's `G` of each row.
    squares: Vec<Array2<f64>>,
    /// His `k` of each row.
    targets: Array2<f64>,
    count: f64,
}

impl Equations {
    pub fn new(dimensions: usize) -> Self {
        let squares = vec![Array2::zeros((dimensions + 1, dimensions + 1)); dimensions];
        Self { squares, targets: Array2::zeros((dimensions, dimensions + 1)), count: 0.0 }
    }

    /// Adds extended inputs, each with a weight and a weighted target for every row.
    pub fn add(
        &mut self,
        inputs: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        targets: ArrayView2<f64>,
    ) -> Result<(), Error> {
        for (square, weights) in self.squares.iter_mut().zip(weights.columns()) {
            add_product((&inputs * &weights.insert_axis(Axis(1))).t(), inputs, square.view_mut())?;
        }
        self.count += inputs.nrows() as f64;
        Ok(add_product(targets.t(), inputs, self.targets.view_mut())?)
    }

    /// A row's inverted `G` and its `k`, with zeros outside its block.
    fn row(&self, row: usize, shape: Shape) -> Result<(Array2<f64>, Array1<f64>), Error> {
        let (size, block) = (self.squares.len() + 1, shape.block(self.squares.len()));
        let is_free = |index: usize| f64::from(index == 0 || (index - 1) / block == row / block);
        let free = Array2::from_shape_fn((size, size), |(i, j)| is_free(i) * is_free(j));
        let pull = self.squares[row].diag().mapv(|evidence| RIDGE * evidence + 1e-6);
        let whitening =
            invert_lower(cholesky((&self.squares[row] * &free + Array2::from_diag(&pull)).view())?.view())?;
        let mut target = self.targets.row(row).to_owned();
        target[row + 1] += pull[row + 1];
        Ok((product(whitening.t(), whitening.view())? * free, target))
    }

    /// The transform: an offset in column 0, then the matrix.
    pub fn solve(&self, shape: Shape, constrained: bool) -> Result<Array2<f64>, Error> {
        let dimensions = self.squares.len();
        let rows = (0..dimensions).map(|row| self.row(row, shape)).collect::<Result<Vec<_>, _>>()?;
        let mut transform =
            Array2::from_shape_fn(self.targets.dim(), |(row, column)| f64::from(row + 1 == column));
        // The matrix's inverse, whose columns are in proportion to the cofactors of its rows.
        let mut inverse = Array2::<f64>::eye(dimensions);
        for (row, (spread, target)) in
            rows.iter().enumerate().cycle().take(dimensions * if constrained { SWEEPS } else { 1 })
        {
            let mut new = spread.dot(target);
            if constrained {
                let cofactors: Array1<f64> = [0.0].iter().chain(inverse.column(row)).copied().collect();
                let along = spread.dot(&cofactors);
                let (a, b) = (along.dot(&cofactors), along.dot(target));
                // The root that keeps the determinant's sign.
                new.scaled_add((-b + (b * b + 4.0 * a * self.count).sqrt()) / (2.0 * a), &along);
                let change = (&new - &transform.row(row)).slice(s![1..]).dot(&inverse);
                let column = &inverse.column(row) / (1.0 + change[row]);
                inverse -= &(&column.insert_axis(Axis(1)) * &change);
            }
            transform.row_mut(row).assign(&new);
        }
        require(transform.iter().all(|value| value.abs() < 1e6), "the frames do not determine a transform")?;
        Ok(transform)
    }
}
