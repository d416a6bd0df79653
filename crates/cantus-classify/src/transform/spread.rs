//! How data varies in all and between its classes.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::error::Error;
use crate::frames::{Scatter, inverse_deviations, mean};
use crate::label::Classes;

/// A direction with a smaller share of a dimension's variance than this holds only rounding.
pub const LEAST_VARIANCE: f64 = 1e-6;

/// The total and the between-class covariance of standardised data.
pub struct Spread {
    /// The factor that standardises each dimension.
    pub scales: Array1<f64>,
    /// The correlation matrix.
    pub total: Array2<f64>,
    /// Each class's mean times the root of its share of the rows, so that `means' means` is the covariance between
    /// classes.
    pub means: Array2<f64>,
}

impl Spread {
    pub fn new<T: Real>(frames: ArrayView2<T>, classes: &Classes) -> Result<Self, Error> {
        let scatter = Scatter::new(frames)?;
        let covariance = scatter.matrix / frames.nrows() as f64;
        let scales = inverse_deviations::<T>(&covariance.diag().to_owned(), &scatter.mean);
        let mut means = Array2::zeros((classes.count(), frames.ncols()));
        for (class, rows) in classes.rows.iter().enumerate() {
            let offset = mean(frames.select(Axis(0), rows).view()) - &scatter.mean;
            means.row_mut(class).assign(&(offset * &scales * classes.share(class).sqrt()));
        }
        let total = covariance * &scales * scales.view().insert_axis(Axis(1));
        Ok(Self { scales, total, means })
    }
}
