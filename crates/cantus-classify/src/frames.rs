//! Checks and moments of data that has a row for each frame.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis, azip};

use crate::error::{Error, check_dimension_count};

/// Rows handled together, so that intermediate results stay in the cache.
pub const BLOCK: usize = 192;
/// A scatter matrix of this many dimensions takes 128 MB.
const MAX_SCATTER_DIMENSIONS: usize = 4096;

/// Refuses frames of another width, and values that no model can score.
pub fn check_frames<T: Real>(frames: ArrayView2<T>, dimensions: usize) -> Result<(), Error> {
    if frames.ncols() != dimensions {
        return Err(Error::Dimensions { expected: dimensions, found: frames.ncols() });
    }
    // Leaves room for a square times a precision.
    let largest = T::max_value().powf(T::of(0.25));
    // Without an early exit the loop vectorises.
    let all_fit = |so_far: bool, value: &T| so_far & (value.abs() < largest);
    if frames.fold(true, all_fit) {
        return Ok(());
    }
    let good_rows = frames.rows().into_iter().take_while(|row| row.fold(true, all_fit)).count();
    Err(Error::BadRow(good_rows))
}

/// Refuses data that nothing can be fitted to.
pub fn check_training_frames<T: Real>(frames: ArrayView2<T>) -> Result<(), Error> {
    check_frames(frames, frames.ncols())?;
    if frames.is_empty() { Err(Error::NoData) } else { Ok(()) }
}

/// Passes on a result in which nothing has overflowed.
pub fn finite<T: Real>(values: Array2<T>) -> Result<Array2<T>, Error> {
    if cantus_math::all_finite(&cantus_math::flat(&values)) { Ok(values) } else { Err(Error::NotFinite) }
}

/// The mean of at least one row.
pub fn mean<T: Real>(frames: ArrayView2<T>) -> Array1<f64> {
    let sums = frames.fold_axis(Axis(0), 0.0, |sum, value| sum + value.widen());
    sums / frames.nrows() as f64
}

/// The variance of each dimension around its mean.
pub fn variances<T: Real>(frames: ArrayView2<T>, mean: &Array1<f64>) -> Array1<f64> {
    let mut sums = Array1::<f64>::zeros(mean.len());
    for frame in frames.rows() {
        azip!((sum in &mut sums, value in frame, mean in mean) *sum += (value.widen() - mean).powi(2));
    }
    sums / frames.nrows() as f64
}

/// One over each standard deviation, or 0 for a dimension that varies only by the rounding of `T`.
pub fn inverse_deviations<T: Real>(variances: &Array1<f64>, mean: &Array1<f64>) -> Array1<f64> {
    let inverse = |(variance, mean): (&f64, &f64)| {
        let deviation = variance.sqrt();
        let rounding = (4.0 * T::epsilon().widen() * mean.abs()).max(1e-20);
        if deviation > rounding { deviation.recip() } else { 0.0 }
    };
    variances.iter().zip(mean).map(inverse).collect()
}

/// The mean of some rows, and their scatter around it.
pub struct Scatter {
    pub mean: Array1<f64>,
    /// The sum of the centred rows' outer products: their covariance times their number.
    pub matrix: Array2<f64>,
}

impl Scatter {
    pub fn new<T: Real>(frames: ArrayView2<T>) -> Result<Self, Error> {
        check_dimension_count(frames.ncols(), MAX_SCATTER_DIMENSIONS)?;
        let mean = mean(frames);
        let mut matrix = Array2::zeros((frames.ncols(), frames.ncols()));
        for block in frames.axis_chunks_iter(Axis(0), 4 * BLOCK) {
            let centred = block.mapv(Real::widen) - &mean;
            cantus_math::add_product(centred.t(), centred.view(), matrix.view_mut())?;
        }
        Ok(Self { mean, matrix })
    }
}

/// The first best column of each row, or 0 where a row holds no number.
pub fn best_columns<T: Real>(scores: ArrayView2<T>) -> Vec<usize> {
    cantus_math::rows(scores).map(|row| cantus_math::argmax(&row).unwrap_or(0)).collect()
}
