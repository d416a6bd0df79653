//! Statistics of features over runs of frames.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::error::{Error, require, require_finite};

/// Texture windows (Tzanetakis and Cook, 2002): each dimension's mean, and then each one's variance, over runs of
/// frames. Row `i` stands for the `hop` frames from `i * hop`, and its window is centred on them and cut at the ends.
///
/// ```
/// let frames = ndarray::array![[1.0], [3.0], [5.0], [5.0]];
/// let textures = cantus_features::Texture { length: 2, hop: 2 }.apply(frames.view())?;
/// assert_eq!(textures, ndarray::array![[2.0, 1.0], [5.0, 0.0]]);
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Texture {
    /// The frames in a window, at least `hop`.
    pub length: usize,
    /// The frames from one window to the next.
    pub hop: usize,
}

impl Texture {
    /// Windows by twice the dimensions.
    ///
    /// # Errors
    /// [`Error::Config`] unless `hop` is between 1 and `length`, and [`Error::NotFinite`] for NaN or infinity.
    pub fn apply<T: Real>(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        require((1..=self.length).contains(&self.hop), "the hop must be between 1 and the length")?;
        let width = frames.ncols();
        let before = (self.length - self.hop) / 2;
        let mut out = Array2::zeros((frames.nrows().div_ceil(self.hop), 2 * width));
        for (mut row, start) in out.rows_mut().into_iter().zip((0..frames.nrows()).step_by(self.hop)) {
            let end = start.saturating_add(self.length - before).min(frames.nrows());
            let window = frames.slice(s![start.saturating_sub(before)..end, ..]);
            let count = T::of(window.nrows() as f64);
            let mean = window.sum_axis(Axis(0)) / count;
            let mut squares = Array1::zeros(width);
            for frame in window.rows() {
                ndarray::azip!((sum in &mut squares, &x in frame, &mean in &mean) *sum += (x - mean) * (x - mean));
            }
            row.slice_mut(s![..width]).assign(&mean);
            row.slice_mut(s![width..]).assign(&(squares / count));
        }
        require_finite(&cantus_math::flat(&out))?;
        Ok(out)
    }
}
