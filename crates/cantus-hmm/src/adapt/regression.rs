//! The normal equations of an affine transform, one set for each of its rows (Gales, 1998).
//!
//! A transform of the means has a closed form. A constrained one also gains its log determinant in every frame, which
//! ties its rows together, so they are updated in turn.

use cantus_classify::Gmm;
use cantus_math::{Real, add_product, cholesky, invert_lower, product};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::require;

/// Sweeps over the rows of a constrained transform.
const SWEEPS: usize = 10;
/// A pull towards the identity, as a share of each weight's own evidence, so that nothing is singular.
const RIDGE: f64 = 1e-4;
/// The pull on a weight without any evidence.
const MIN_RIDGE: f64 = 1e-6;
/// The frames needed for each weight in a row. It is high because neighbouring frames are much alike.
const FRAMES_PER_WEIGHT: usize = 50;
/// A weight this large means that the frames did not determine it.
const WEIGHT_LIMIT: f64 = 1e6;

/// Which dimensions a transform mixes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// All.
    Full,
    /// Those within each block of this size, such as the 13 cepstra, their deltas and their accelerations.
    Block(usize),
    /// None.
    Diagonal,
}

impl Shape {
    fn block_size(self, dimensions: usize) -> usize {
        match self {
            Self::Full => dimensions,
            Self::Block(size) => size.clamp(1, dimensions),
            Self::Diagonal => 1,
        }
    }

    /// The frames that a transform of this shape needs.
    pub(super) fn min_frames(self, dimensions: usize) -> usize {
        FRAMES_PER_WEIGHT * (self.block_size(dimensions) + 1)
    }

    /// This shape if the frames are enough for it, or else a diagonal if they are enough for that.
    pub(super) fn affordable(self, frames: usize, dimensions: usize) -> Option<Self> {
        [self, Self::Diagonal].into_iter().find(|shape| frames >= shape.min_frames(dimensions))
    }
}

/// Each row after a leading 1, which multiplies a transform's offset.
pub(super) fn extended<T: Real>(rows: ArrayView2<T>) -> Array2<T> {
    let mut all = Array2::ones((rows.nrows(), rows.ncols() + 1));
    all.slice_mut(s![.., 1..]).assign(&rows);
    all
}

pub(super) struct Equations {
    /// Whether the transform is of the frames, and not of the means.
    constrained: bool,
    /// Gales's `G` of each row.
    squares: Vec<Array2<f64>>,
    /// His `k` of each row.
    targets: Array2<f64>,
    /// His `β`: the number of frames.
    frames: f64,
}

/// One row's equations, with zeros outside its block.
struct Row {
    /// The inverse of `G`.
    inverse: Array2<f64>,
    /// `k`.
    target: Array1<f64>,
}

impl Row {
    /// The row that is best when the log determinant counts `frames` times, given its cofactors up to a factor.
    fn constrained(&self, cofactors: ArrayView1<f64>, frames: f64) -> Array1<f64> {
        // The offset has no cofactor.
        let direction = self.inverse.slice(s![.., 1..]).dot(&cofactors);
        let a = direction.slice(s![1..]).dot(&cofactors);
        let b = direction.dot(&self.target);
        // Of the two roots of `a x² + b x = frames`, this one keeps the determinant's sign.
        let root = (-b + (b * b + 4.0 * a * frames).sqrt()) / (2.0 * a);
        self.inverse.dot(&self.target) + direction * root
    }
}

impl Equations {
    pub fn new(dimensions: usize, constrained: bool) -> Self {
        Self {
            constrained,
            squares: vec![Array2::zeros((dimensions + 1, dimensions + 1)); dimensions],
            targets: Array2::zeros((dimensions, dimensions + 1)),
            frames: 0.0,
        }
    }

    /// Adds what one state's frames say about the transform.
    pub fn add_state(&mut self, mixture: &Gmm<f32>, frames: ArrayView2<f32>) -> Result<(), Error> {
        let is_diagonal = mixture.covariances().dim() == mixture.means().dim();
        require(is_diagonal, "only diagonal mixtures can be transformed")?;
        let means = mixture.means().mapv(f64::from);
        let precisions = mixture.covariances().mapv(|variance| f64::from(variance).recip());
        let responsibilities = mixture.responsibilities(frames)?.mapv(f64::from);
        let frames = extended(frames.mapv(f64::from).view());
        self.frames += frames.nrows() as f64;
        if self.constrained {
            // Each frame is moved towards the means.
            let weights = product(responsibilities.view(), precisions.view())?;
            let targets = product(responsibilities.view(), (means * &precisions).view())?;
            self.add(frames.view(), weights.view(), targets.view())
        } else {
            // Each mean is moved towards its frames. Column 0 of their sums is their number.
            let sums = product(responsibilities.t(), frames.view())?;
            let weights = &precisions * &sums.slice(s![.., ..1]);
            let targets = precisions * sums.slice(s![.., 1..]);
            self.add(extended(means.view()).view(), weights.view(), targets.view())
        }
    }

    /// Adds extended inputs, each with a weight and a weighted target for every row.
    fn add(
        &mut self,
        inputs: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        targets: ArrayView2<f64>,
    ) -> Result<(), Error> {
        for (square, weights) in self.squares.iter_mut().zip(weights.columns()) {
            let weighted = &inputs * &weights.insert_axis(Axis(1));
            add_product(weighted.t(), inputs, square.view_mut())?;
        }
        Ok(add_product(targets.t(), inputs, self.targets.view_mut())?)
    }

    fn row(&self, row: usize, shape: Shape) -> Result<Row, Error> {
        let square = &self.squares[row];
        let block = shape.block_size(self.squares.len());
        let is_free = |index: usize| index == 0 || (index - 1) / block == row / block;
        let mask = Array2::from_shape_fn(square.dim(), |(i, j)| f64::from(is_free(i) && is_free(j)));

        let ridge = square.diag().mapv(|evidence| RIDGE * evidence + MIN_RIDGE);
        let regularised = square * &mask + Array2::from_diag(&ridge);
        let mut target = self.targets.row(row).to_owned();
        target[row + 1] += ridge[row + 1];

        let whitening = invert_lower(cholesky(regularised.view())?.view())?;
        Ok(Row { inverse: product(whitening.t(), whitening.view())? * mask, target })
    }

    /// The transform: an offset in column 0, then the matrix.
    pub fn solve(&self, shape: Shape) -> Result<Array2<f64>, Error> {
        let rows: Vec<Row> =
            (0..self.squares.len()).map(|row| self.row(row, shape)).collect::<Result<_, _>>()?;
        let mut transform = Array2::zeros(self.targets.dim());
        if self.constrained {
            self.sweep(&rows, &mut transform);
        } else {
            for (mut out, row) in transform.rows_mut().into_iter().zip(&rows) {
                out.assign(&row.inverse.dot(&row.target));
            }
        }
        if transform.iter().all(|weight| weight.abs() < WEIGHT_LIMIT) {
            Ok(transform)
        } else {
            Err(Error::TooLittleData)
        }
    }

    /// Improves a constrained transform row by row, from the identity.
    fn sweep(&self, rows: &[Row], transform: &mut Array2<f64>) {
        // The matrix's inverse, whose columns are in proportion to the cofactors of its rows.
        let mut inverse = Array2::eye(rows.len());
        transform.slice_mut(s![.., 1..]).assign(&inverse);
        for _ in 0..SWEEPS {
            for (index, row) in rows.iter().enumerate() {
                let new = row.constrained(inverse.column(index), self.frames);
                // One row changes, so the inverse follows by Sherman and Morrison's formula.
                let change = (&new - &transform.row(index)).slice(s![1..]).dot(&inverse);
                let column = &inverse.column(index) / (1.0 + change[index]);
                inverse -= &(&column.insert_axis(Axis(1)) * &change);
                transform.row_mut(index).assign(&new);
            }
        }
    }
}
