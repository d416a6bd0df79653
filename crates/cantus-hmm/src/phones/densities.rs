//! The output densities of phone models. After constrained MLLR, a state sees the features through a transform.

use cantus_classify::Gmm;
use cantus_math::{cholesky, product};
use ndarray::{Array1, Array2, ArrayView2, CowArray, Ix2, s};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::require;

/// An affine map of the features.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Transform {
    matrix: Array2<f32>,
    offset: Array1<f32>,
    /// The log of the Jacobian, which keeps the densities of states with different transforms comparable.
    log_determinant: f32,
}

/// The frames as a state with this transform sees them, and what must be added to their log densities.
pub(super) fn apply<'a>(
    transform: Option<&Transform>,
    frames: ArrayView2<'a, f32>,
) -> Result<(CowArray<'a, f32, Ix2>, f32), Error> {
    let Some(Transform { matrix, offset, log_determinant }) = transform else {
        return Ok((frames.into(), 0.0));
    };
    require(offset.len() == matrix.nrows() && log_determinant.is_finite(), "a transform is malformed")?;
    let moved = product(frames, matrix.t())? + offset;
    Ok((moved.into(), *log_determinant))
}

/// A mixture for each score column.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Densities {
    pub mixtures: Vec<Gmm<f32>>,
    /// For each column; empty before any constrained adaptation.
    pub transforms: Vec<Option<Transform>>,
}

impl Densities {
    pub fn transform(&self, column: usize) -> Option<&Transform> {
        self.transforms.get(column)?.as_ref()
    }

    /// The frames as a state's mixture sees them.
    pub fn seen_by<'a>(
        &self,
        column: usize,
        frames: ArrayView2<'a, f32>,
    ) -> Result<CowArray<'a, f32, Ix2>, Error> {
        let (seen, _) = apply(self.transform(column), frames)?;
        Ok(seen)
    }

    /// The natural log of one state's density at each frame.
    pub fn log_likelihoods(&self, column: usize, frames: ArrayView2<f32>) -> Result<Array1<f32>, Error> {
        let (seen, log_determinant) = apply(self.transform(column), frames)?;
        Ok(self.mixtures[column].log_likelihoods(seen.view())? + log_determinant)
    }

    /// Passes what a state sees through one more transform, whose offset is its first column.
    pub fn append_transform(&mut self, column: usize, affine: ArrayView2<f32>) -> Result<(), Error> {
        let mut offset = affine.column(0).to_owned();
        let mut matrix = affine.slice(s![.., 1..]).to_owned();
        if let Some(earlier) = self.transform(column) {
            offset += &matrix.dot(&earlier.offset);
            matrix = product(matrix.view(), earlier.matrix.view())?;
        }
        // |det A| is the product of the diagonal of the Cholesky factor of AᵀA.
        let precise = matrix.mapv(f64::from);
        let factor = cholesky(product(precise.t(), precise.view())?.view())?;
        let log_determinant = factor.diag().ln().sum() as f32;
        self.transforms.resize(self.mixtures.len(), None);
        self.transforms[column] = Some(Transform { matrix, offset, log_determinant });
        Ok(())
    }
}
