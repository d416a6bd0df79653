//! Scores all states of phone models, some of which may see the features through a transform.

use cantus_classify::GmmBank;
use cantus_math::product;
use ndarray::{Array1, Array2, ArrayView2, CowArray, Ix2, s};
use serde::{Deserialize, Serialize};

use crate::{Error, PhoneModels, require};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Transform {
    matrix: Array2<f32>,
    offset: Array1<f32>,
    pub log_determinant: f32,
}

fn transformed<'a>(
    transform: Option<&Transform>,
    frames: ArrayView2<'a, f32>,
) -> Result<CowArray<'a, f32, Ix2>, Error> {
    let Some(Transform { matrix, offset, log_determinant }) = transform else { return Ok(frames.into()) };
    require(offset.len() == matrix.nrows() && log_determinant.is_finite(), "a transform is malformed")?;
    Ok((product(frames, matrix.t())? + offset).into())
}

/// The states of [`PhoneModels`], packed for scoring.
#[derive(Debug, Clone)]
pub struct PhoneScorer {
    /// The columns that share a transform.
    groups: Vec<(Option<Transform>, Vec<usize>, GmmBank<f32>)>,
}

impl PhoneModels {
    pub(crate) fn transform(&self, column: usize) -> Option<&Transform> {
        self.transforms.get(column)?.as_ref()
    }

    /// The frames as a state's mixture sees them.
    pub(crate) fn seen_by<'a>(
        &self,
        column: usize,
        frames: ArrayView2<'a, f32>,
    ) -> Result<CowArray<'a, f32, Ix2>, Error> {
        transformed(self.transform(column), frames)
    }

    /// Passes what a state sees through one more transform, whose offset is its first column.
    pub(crate) fn append_transform(&mut self, column: usize, affine: ArrayView2<f32>) -> Result<(), Error> {
        let (mut matrix, mut offset) = (affine.slice(s![.., 1..]).to_owned(), affine.column(0).to_owned());
        if let Some(earlier) = self.transform(column) {
            offset += &matrix.dot(&earlier.offset);
            matrix = product(matrix.view(), earlier.matrix.view())?;
        }
        let wide = matrix.mapv(f64::from);
        let log_determinant =
            cantus_math::cholesky(product(wide.t(), wide.view())?.view())?.diag().ln().sum() as f32;
        self.transforms.resize(self.mixtures.len(), None);
        self.transforms[column] = Some(Transform { matrix, offset, log_determinant });
        Ok(())
    }

    /// The scorer of all columns.
    pub fn scorer(&self) -> Result<PhoneScorer, Error> {
        self.check()?;
        let (mut left, mut groups) = ((0..self.mixtures.len()).collect::<Vec<_>>(), Vec::new());
        while let Some(first) = left.pop() {
            let transform = self.transform(first);
            let columns: Vec<usize> = left
                .extract_if(.., |&mut column| self.transform(column) == transform)
                .chain([first])
                .collect();
            let bank = GmmBank::new(
                &columns.iter().map(|&column| self.mixtures[column].clone()).collect::<Vec<_>>(),
            )?;
            groups.push((transform.cloned(), columns, bank));
        }
        Ok(PhoneScorer { groups })
    }
}

impl PhoneScorer {
    /// The natural log of each state's density at each row, frames by columns.
    pub fn log_likelihoods(&self, frames: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        if let [(None, _, bank)] = &self.groups[..] {
            return Ok(bank.log_likelihoods(frames)?);
        }
        let mut scores = Array2::zeros((frames.nrows(), self.groups.iter().map(|group| group.1.len()).sum()));
        for (transform, columns, bank) in &self.groups {
            let jacobian = transform.as_ref().map_or(0.0, |transform| transform.log_determinant);
            let own = bank.log_likelihoods(transformed(transform.as_ref(), frames)?.view())?;
            for (mut out, row) in scores.rows_mut().into_iter().zip(own.rows()) {
                columns.iter().zip(row).for_each(|(&column, score)| out[column] = score + jacobian);
            }
        }
        Ok(scores)
    }
}
