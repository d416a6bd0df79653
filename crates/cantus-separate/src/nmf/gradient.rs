//! The gradient of each cost with respect to the reconstruction.

use cantus_math::{Real, flat_mut, set_product, vectorised};
use ndarray::{Array2, ArrayView2, s};

use super::params::Cost;
use crate::error::Error;

/// Keeps divisions finite and factors off slow subnormal numbers, for data with a mean of 1.
pub const EPSILON: f64 = 1e-9;

/// Consecutive frames of the data and of its weights, row after row.
#[derive(Clone, Copy)]
pub struct Block<'a, T> {
    pub data: &'a [T],
    pub weights: Option<&'a [T]>,
}

/// The gradient for a block, as `denominator - numerator`.
pub struct Parts<'a, T> {
    pub numerator: ArrayView2<'a, T>,
    /// `None` where it is all ones: for the Kullback-Leibler cost without weights.
    pub denominator: Option<ArrayView2<'a, T>>,
}

/// A cost, and room for its gradient.
pub struct Gradient<T> {
    cost: Cost,
    numerator: Array2<T>,
    denominator: Array2<T>,
}

impl<T: Real> Gradient<T> {
    /// For blocks of up to this shape.
    pub fn new(cost: Cost, shape: (usize, usize)) -> Self {
        Self { cost, numerator: Array2::zeros(shape), denominator: Array2::zeros(shape) }
    }

    pub fn at(
        &mut self,
        block: Block<T>,
        activations: ArrayView2<T>,
        bases: &Array2<T>,
    ) -> Result<Parts<'_, T>, Error> {
        let rows = s![..activations.nrows(), ..];
        // The numerator's room holds the reconstruction `m` of each value `v` first.
        set_product(activations, bases.view(), self.numerator.slice_mut(rows))?;
        let numerator = &mut flat_mut(&mut self.numerator)[..block.data.len()];
        let denominator = &mut flat_mut(&mut self.denominator)[..block.data.len()];
        let has_denominator = self.cost != Cost::KullbackLeibler || block.weights.is_some();
        match self.cost {
            Cost::Euclidean => {
                denominator.copy_from_slice(numerator);
                numerator.copy_from_slice(block.data);
            }
            Cost::KullbackLeibler => {
                kullback_leibler(block.data, numerator);
                if has_denominator {
                    denominator.fill(T::one());
                }
            }
            Cost::ItakuraSaito => itakura_saito(block.data, numerator, denominator),
        }
        if let Some(weights) = block.weights {
            vectorised! {
                for ((numerator, denominator), &weight) in numerator.iter_mut().zip(denominator).zip(weights) {
                    *numerator *= weight;
                    *denominator *= weight;
                }
            }
        }
        let denominator = has_denominator.then(|| self.denominator.slice(rows));
        Ok(Parts { numerator: self.numerator.slice(rows), denominator })
    }
}

/// Replaces `m` by `v / m`.
fn kullback_leibler<T: Real>(data: &[T], reconstruction: &mut [T]) {
    vectorised! {
        for (m, &v) in reconstruction.iter_mut().zip(data) {
            *m = v / (*m + T::of(EPSILON));
        }
    }
}

/// Replaces `m` by `v / m²`, and sets the denominator to `1 / m`.
fn itakura_saito<T: Real>(data: &[T], reconstruction: &mut [T], denominator: &mut [T]) {
    vectorised! {
        for ((m, denominator), &v) in reconstruction.iter_mut().zip(denominator).zip(data) {
            let inverse = (*m + T::of(EPSILON)).recip();
            *m = (v + T::of(EPSILON)) * inverse * inverse;
            *denominator = inverse;
        }
    }
}
