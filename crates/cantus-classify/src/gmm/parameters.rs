//! What defines a mixture, and what is stored of it.

use cantus_math::Real;
use ndarray::{Array1, Array2, Axis, concatenate};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_model};
use crate::frames::check_frames;

/// The standard deviations by which the halves of a split component move to each side, as in HTK.
const SPLIT_OFFSET: f64 = 0.2;

/// The shape of each component's covariance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Covariance {
    /// A variance for each dimension.
    Diagonal,
    /// A whole matrix.
    Full,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parameters<T> {
    pub covariance: Covariance,
    pub weights: Array1<T>,
    /// Components by dimensions.
    pub means: Array2<T>,
    /// A row for each component: its variances, or its flattened matrix.
    pub covariances: Array2<T>,
}

impl<T: Real> Parameters<T> {
    pub fn check(&self) -> Result<(), Error> {
        let (components, dimensions) = self.means.dim();
        check_model(!self.means.is_empty(), "a mixture needs components and dimensions")?;
        let width = match self.covariance {
            Covariance::Diagonal => dimensions,
            Covariance::Full => dimensions * dimensions,
        };
        let shapes_agree = self.weights.len() == components && self.covariances.dim() == (components, width);
        check_model(shapes_agree, "the shapes of its weights, means and covariances differ")?;
        let total: f64 = self.weights.iter().map(|weight| weight.widen()).sum();
        let are_positive = self.weights.iter().all(|&weight| weight > T::zero());
        check_model(are_positive && (total - 1.0).abs() < 1e-3, "its weights must be positive and sum to 1")?;
        check_frames(self.means.view(), dimensions)
    }

    /// A component's standard deviation in each dimension.
    pub fn deviations(&self, component: usize) -> Array1<T> {
        let diagonal_step = match self.covariance {
            Covariance::Diagonal => 1,
            Covariance::Full => self.means.ncols() + 1,
        };
        self.covariances
            .row(component)
            .iter()
            .step_by(diagonal_step)
            .map(|variance| variance.sqrt())
            .collect()
    }

    /// Halves the heaviest component. The new half comes last.
    pub fn split_heaviest(&mut self) {
        let heaviest = cantus_math::argmax(&cantus_math::flat(&self.weights)).unwrap_or(0);
        let newest = self.weights.len();
        self.weights[heaviest] *= T::of(0.5);
        self.weights = concatenate![Axis(0), self.weights, self.weights.select(Axis(0), &[heaviest])];
        self.means = concatenate![Axis(0), self.means, self.means.select(Axis(0), &[heaviest])];
        self.covariances =
            concatenate![Axis(0), self.covariances, self.covariances.select(Axis(0), &[heaviest])];
        let deviations = self.deviations(heaviest);
        self.means.row_mut(heaviest).scaled_add(T::of(SPLIT_OFFSET), &deviations);
        self.means.row_mut(newest).scaled_add(T::of(-SPLIT_OFFSET), &deviations);
    }
}
