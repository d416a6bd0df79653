use cantus_math::{Real, product, symmetric_eigen};
use ndarray::{Array2, ArrayView2, Axis, s};

use super::inverse_deviations;
use crate::Error;
use crate::supervised::{rows_of_classes, scatter};

/// The first columns, each with its largest value positive, so that every backend gives the same.
fn leading(axes: &Array2<f64>, count: usize) -> Array2<f64> {
    let mut axes = axes.slice(s![.., ..count.min(axes.ncols())]).to_owned();
    for mut axis in axes.columns_mut() {
        axis *=
            axis.fold(0.0_f64, |peak, &value| if value.abs() > peak.abs() { value } else { peak }).signum();
    }
    axes
}

pub fn principal<T: Real>(frames: ArrayView2<T>, count: usize) -> Result<Array2<f64>, Error> {
    Ok(leading(&symmetric_eigen(scatter(frames)?.1.view())?.1, count))
}

/// Correlations, and each class's mean in units of deviations times the root of its share of the rows.
pub struct Spread {
    pub scales: ndarray::Array1<f64>,
    pub total: Array2<f64>,
    pub means: Array2<f64>,
}

impl Spread {
    pub fn new<T: Real>(frames: ArrayView2<T>, labels: &[usize]) -> Result<Self, Error> {
        let (classes, count) = (rows_of_classes(frames, labels)?, labels.len() as f64);
        let (mean, total) = scatter(frames)?;
        let scales = inverse_deviations(&(&total.diag() / count), &mean, T::epsilon().widen());
        let mut means = Array2::zeros((classes.len(), mean.len()));
        for (mut out, rows) in means.rows_mut().into_iter().zip(&classes) {
            let own = crate::training_mean(frames.select(Axis(0), rows).view())?;
            out.assign(&((own - &mean) * &scales * (rows.len() as f64 / count).sqrt()));
        }
        Ok(Self { total: total / count * &scales * scales.view().insert_axis(Axis(1)), means, scales })
    }
}

pub fn discriminant<T: Real>(
    frames: ArrayView2<T>,
    labels: &[usize],
    count: usize,
) -> Result<Array2<f64>, Error> {
    let Spread { scales, total, means } = Spread::new(frames, labels)?;
    let (variances, directions) = symmetric_eigen((total - product(means.t(), means.view())?).view())?;
    let whitening = directions / variances.mapv(|variance| variance.max(1e-6).sqrt());
    let whitened = product(means.view(), whitening.view())?;
    let (_, axes) = symmetric_eigen(product(whitened.t(), whitened.view())?.view())?;
    let axes = product(whitening.view(), axes.view())? * scales.insert_axis(Axis(1));
    Ok(leading(&axes, count.min(means.nrows() - 1)))
}
