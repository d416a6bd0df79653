//! Smoothing of scores over time.

use cantus_math::Real;
use ndarray::{Array2, ArrayView2};

use crate::error::Error;
use crate::frames::check_frames;

/// Replaces each score by its class's median over `radius` rows to each side, with the end rows repeated.
///
/// ```
/// let flickering = ndarray::array![[0.0], [9.0], [0.0], [1.0], [1.0]];
/// let smooth = cantus_classify::median_smoothed(flickering.view(), 1)?;
/// assert_eq!(smooth, ndarray::array![[0.0], [0.0], [1.0], [1.0], [1.0]]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::BadRow`] for a score that is not finite.
pub fn median_smoothed<T: Real>(scores: ArrayView2<T>, radius: usize) -> Result<Array2<T>, Error> {
    check_frames(scores, scores.ncols())?;
    let radius = radius.min(scores.nrows());
    let mut window = Vec::with_capacity(2 * radius + 1);
    Ok(Array2::from_shape_fn(scores.dim(), |(centre, class)| {
        window.clear();
        for offset in 0..=2 * radius {
            let row = (centre + offset).saturating_sub(radius).min(scores.nrows() - 1);
            window.push(scores[[row, class]]);
        }
        let (_, median, _) = window.select_nth_unstable_by(radius, |a, b| a.widen().total_cmp(&b.widen()));
        *median
    }))
}
