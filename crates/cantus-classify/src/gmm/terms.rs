use std::f64::consts::TAU;

use cantus_math::{Real, vectorised};
use ndarray::{Array1, Array2, ArrayView2};

use super::{Covariance, Parameters};
use crate::{Error, require};

/// The polynomial terms of a frame: 1, each dimension, then the squares or all products of two.
#[derive(Debug, Clone, PartialEq)]
pub struct Terms<T> {
    pub covariance: Covariance,
    /// Subtracted first, since squares of values far from zero cancel badly.
    pub origin: Array1<T>,
}

impl<T: Real> Terms<T> {
    /// The two dimensions of each second-order term.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<T> {
        let (dimensions, full) = (self.origin.len(), self.covariance == Covariance::Full);
        (0..dimensions).flat_map(move |i| (i..if full { dimensions } else { i + 1 }).map(move |j| (i, j)))
    }

    pub fn count(&self) -> usize {
        let dimensions = self.origin.len();
        1 + dimensions
            + if self.covariance == Covariance::Full { dimensions * (dimensions + 1) / 2 } else { dimensions }
    }

    /// Frames by terms.
    pub fn expand(&self, frames: ArrayView2<T>) -> Array2<T> {
        let (dimensions, frames) = (self.origin.len(), frames.as_standard_layout());
        let origin = self.origin.as_slice().unwrap_or_default();
        let mut terms = Array2::ones((frames.nrows(), self.count()));
        let rows = terms.as_slice_mut().unwrap_or_default().chunks_exact_mut(self.count());
        vectorised! {
            for (row, frame) in rows.zip(frames.as_slice().unwrap_or_default().chunks_exact(dimensions)) {
                let (linear, mut second) = row[1..].split_at_mut(dimensions);
                linear.iter_mut().zip(frame).zip(origin).for_each(|((term, &x), &origin)| *term = x - origin);
                if self.covariance == Covariance::Diagonal {
                    second.iter_mut().zip(&*linear).for_each(|(term, &x)| *term = x * x);
                    continue;
                }
                for (i, &x) in linear.iter().enumerate() {
                    second.iter_mut().zip(&linear[i..]).for_each(|(term, &y)| *term = x * y);
                    second = &mut second[dimensions - i..];
                }
            }
        }
        terms
    }

    /// Terms by components: what turns a frame's terms into each component's weighted log density.
    pub fn coefficients(&self, mixture: &Parameters<T>) -> Result<Array2<T>, Error> {
        let dimensions = self.origin.len();
        let mut coefficients = Array2::zeros((self.count(), mixture.weights.len()));
        for (component, mut column) in coefficients.columns_mut().into_iter().enumerate() {
            let mean = (&mixture.means.row(component) - &self.origin).mapv(Real::widen);
            let spread = mixture.covariances.row(component).mapv(Real::widen);
            let (log_determinant, linear, second): (f64, Array1<f64>, Vec<f64>) = match self.covariance {
                Covariance::Diagonal => (
                    spread.iter().map(|v| v.ln()).sum(),
                    &mean / &spread,
                    spread.iter().map(|v| -0.5 / v).collect(),
                ),
                Covariance::Full => {
                    let matrix =
                        Array2::from_shape_fn((dimensions, dimensions), |(i, j)| spread[i * dimensions + j]);
                    let lower = cantus_math::cholesky(matrix.view())?;
                    let whitening = cantus_math::invert_lower(lower.view())?;
                    let precision = cantus_math::product(whitening.t(), whitening.view())?;
                    let second =
                        self.pairs().map(|(i, j)| precision[[i, j]] * if i == j { -0.5 } else { -1.0 });
                    (
                        2.0 * lower.diag().iter().map(|v| v.ln()).sum::<f64>(),
                        precision.dot(&mean),
                        second.collect(),
                    )
                }
            };
            let log_weight = mixture.weights[component].widen().ln();
            let constant =
                log_weight - 0.5 * (dimensions as f64 * TAU.ln() + log_determinant + mean.dot(&linear));
            let values = [constant].into_iter().chain(linear).chain(second);
            column.iter_mut().zip(values).for_each(|(coefficient, value)| *coefficient = T::of(value));
        }
        require(
            coefficients.iter().all(|value: &T| value.is_finite()),
            "variances must be positive and finite",
        )?;
        Ok(coefficients)
    }
}
