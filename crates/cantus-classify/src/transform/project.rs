//! Linear projections: principal component analysis (PCA) and linear discriminant analysis (LDA).

use cantus_math::{Real, product, symmetric_eigen};
use ndarray::{Array2, ArrayView2, Axis, s};

use super::spread::{LEAST_VARIANCE, Spread};
use crate::error::Error;
use crate::frames::Scatter;

/// The first columns, each with its largest value positive, so that every backend gives the same.
fn leading_axes(axes: &Array2<f64>, count: usize) -> Array2<f64> {
    let mut axes = axes.slice(s![.., ..count.min(axes.ncols())]).to_owned();
    for mut axis in axes.columns_mut() {
        let largest = axis.fold(0.0_f64, |peak, &value| if value.abs() > peak.abs() { value } else { peak });
        axis *= largest.signum();
    }
    axes
}

/// A column for each of the directions in which the rows vary most.
pub fn principal_axes<T: Real>(frames: ArrayView2<T>, count: usize) -> Result<Array2<f64>, Error> {
    let (_, axes) = symmetric_eigen(Scatter::new(frames)?.matrix.view())?;
    Ok(leading_axes(&axes, count))
}

/// A column for each of the directions that part the classes best: the principal axes of the classes' means, once
/// the covariance within classes has been whitened (Hastie, Tibshirani and Friedman, chapter 4.3).
pub fn discriminant_axes(spread: Spread, count: usize) -> Result<Array2<f64>, Error> {
    let Spread { scales, total, means } = spread;
    let within = total - product(means.t(), means.view())?;
    let (variances, directions) = symmetric_eigen(within.view())?;
    let whitening = directions / variances.mapv(|variance| variance.max(LEAST_VARIANCE).sqrt());

    let whitened_means = product(means.view(), whitening.view())?;
    let between = product(whitened_means.t(), whitened_means.view())?;
    let (_, whitened_axes) = symmetric_eigen(between.view())?;
    let axes = product(whitening.view(), whitened_axes.view())? * scales.insert_axis(Axis(1));
    Ok(leading_axes(&axes, count.min(means.nrows() - 1)))
}
