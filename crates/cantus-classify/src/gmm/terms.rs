//! A Gaussian's log density as a polynomial of the frame.

use std::f64::consts::TAU;

use cantus_math::{Real, vectorised};
use ndarray::{Array1, Array2, ArrayView2};

use super::parameters::{Covariance, Parameters};
use crate::error::{Error, check_model};

/// The polynomial terms of a frame: 1, each dimension, then the squares or all products of two.
#[derive(Debug, Clone, PartialEq)]
pub struct Terms<T> {
    pub covariance: Covariance,
    /// Subtracted first, since squares of values far from zero cancel badly.
    pub origin: Array1<T>,
}

/// A Gaussian in natural parameters, where `P` is the inverse of its covariance.
struct NaturalForm {
    /// Of the covariance.
    log_determinant: f64,
    /// `P mean`.
    linear: Array1<f64>,
    /// The coefficients of `-x'Px / 2`, in the order of [`Terms::pairs`].
    quadratic: Vec<f64>,
}

impl<T: Real> Terms<T> {
    /// The two dimensions of each second-order term.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<T> {
        let dimensions = self.origin.len();
        let covariance = self.covariance;
        (0..dimensions).flat_map(move |first| {
            let end = if covariance == Covariance::Full { dimensions } else { first + 1 };
            (first..end).map(move |second| (first, second))
        })
    }

    pub fn count(&self) -> usize {
        let dimensions = self.origin.len();
        let second_order = match self.covariance {
            Covariance::Diagonal => dimensions,
            Covariance::Full => dimensions * (dimensions + 1) / 2,
        };
        1 + dimensions + second_order
    }

    /// Frames by terms.
    pub fn expand(&self, frames: ArrayView2<T>) -> Array2<T> {
        let dimensions = self.origin.len();
        let origin = cantus_math::flat(&self.origin);
        let values = cantus_math::flat(frames);
        let mut terms = Array2::ones((frames.nrows(), self.count()));
        let rows = cantus_math::rows_mut(&mut terms);
        vectorised! {
            for (row, frame) in rows.zip(values.chunks_exact(dimensions)) {
                let (linear, quadratic) = row[1..].split_at_mut(dimensions);
                for ((term, &value), &origin) in linear.iter_mut().zip(frame).zip(&*origin) {
                    *term = value - origin;
                }
                match self.covariance {
                    Covariance::Diagonal => fill_squares(linear, quadratic),
                    Covariance::Full => fill_products(linear, quadratic),
                }
            }
        }
        terms
    }

    /// Terms by components: what turns a frame's terms into each component's weighted log density.
    pub fn coefficients(&self, mixture: &Parameters<T>) -> Result<Array2<T>, Error> {
        let log_normaliser = self.origin.len() as f64 * TAU.ln();
        let mut coefficients = Array2::zeros((self.count(), mixture.weights.len()));
        for (component, mut column) in coefficients.columns_mut().into_iter().enumerate() {
            let mean = (&mixture.means.row(component) - &self.origin).mapv(Real::widen);
            let covariance = mixture.covariances.row(component).mapv(Real::widen);
            let form = match self.covariance {
                Covariance::Diagonal => diagonal_form(&mean, &covariance),
                Covariance::Full => self.full_form(&mean, &covariance)?,
            };
            let log_weight = mixture.weights[component].widen().ln();
            let constant =
                log_weight - 0.5 * (log_normaliser + form.log_determinant + mean.dot(&form.linear));
            let values = [constant].into_iter().chain(form.linear).chain(form.quadratic);
            for (coefficient, value) in column.iter_mut().zip(values) {
                *coefficient = T::of(value);
            }
        }
        let are_finite = coefficients.iter().all(|value: &T| value.is_finite());
        check_model(are_finite, "its variances must be positive and finite")?;
        Ok(coefficients)
    }

    fn full_form(&self, mean: &Array1<f64>, flat_covariance: &Array1<f64>) -> Result<NaturalForm, Error> {
        let size = mean.len();
        let covariance = Array2::from_shape_fn((size, size), |(i, j)| flat_covariance[i * size + j]);
        let lower = cantus_math::cholesky(covariance.view())?;
        let whitening = cantus_math::invert_lower(lower.view())?;
        let precision = cantus_math::product(whitening.t(), whitening.view())?;
        // A term off the diagonal stands for two entries of the matrix.
        let coefficient = |(i, j)| precision[[i, j]] * if i == j { -0.5 } else { -1.0 };
        Ok(NaturalForm {
            log_determinant: 2.0 * lower.diag().iter().map(|value| value.ln()).sum::<f64>(),
            linear: precision.dot(mean),
            quadratic: self.pairs().map(coefficient).collect(),
        })
    }
}

fn diagonal_form(mean: &Array1<f64>, variances: &Array1<f64>) -> NaturalForm {
    NaturalForm {
        log_determinant: variances.iter().map(|variance| variance.ln()).sum(),
        linear: mean / variances,
        quadratic: variances.iter().map(|variance| -0.5 / variance).collect(),
    }
}

#[inline(always)]
fn fill_squares<T: Real>(values: &[T], squares: &mut [T]) {
    for (square, &value) in squares.iter_mut().zip(values) {
        *square = value * value;
    }
}

/// The upper triangle of the outer product, row after row.
#[inline(always)]
fn fill_products<T: Real>(values: &[T], mut products: &mut [T]) {
    for (index, &first) in values.iter().enumerate() {
        let (row, rest) = products.split_at_mut(values.len() - index);
        for (product, &second) in row.iter_mut().zip(&values[index..]) {
            *product = first * second;
        }
        products = rest;
    }
}
