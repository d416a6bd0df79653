//! Onsets from rises in the mel bands (West and Cox, 2005).

use cantus_math::Real;
use ndarray::ArrayView2;

use crate::error::{Error, require_dimensions, require_finite};

/// Each frame's mean rise over the one before, in the units of `log_mel`, frames by bands. It is librosa's
/// `onset_strength` without centring.
///
/// # Errors
/// [`Error::NoDimensions`] for frames without bands, and [`Error::NotFinite`] for NaN or infinity.
pub fn onset_strength<T: Real>(log_mel: ArrayView2<T>) -> Result<Vec<T>, Error> {
    require_dimensions(log_mel.ncols())?;
    let mut strengths = Vec::with_capacity(log_mel.nrows());
    for frame in 0..log_mel.nrows() {
        let mut doubled_rises = T::zero();
        for (&now, &before) in log_mel.row(frame).iter().zip(log_mel.row(frame.saturating_sub(1))) {
            // This is `2 max(change, 0)`, but passes NaN and infinity on to the check.
            let change = now - before;
            doubled_rises += change + change.abs();
        }
        strengths.push(doubled_rises / T::of(2.0 * log_mel.ncols() as f64));
    }
    require_finite(&strengths)?;
    Ok(strengths)
}

/// Picks peaks: the frames that are the strongest within `radius` frames to each side, and more than `margin` above
/// the mean there. Of equal strengths, the first counts.
///
/// ```
/// let bands = ndarray::array![[0.0], [0.1], [9.0], [8.0], [8.2], [7.0]];
/// assert_eq!(cantus_features::onsets(&cantus_features::onset_strength(bands.view())?, 2, 1.0), [2]);
/// # Ok::<(), cantus_features::Error>(())
/// ```
pub fn onsets<T: Real>(strengths: &[T], radius: usize, margin: T) -> Vec<usize> {
    let is_onset = |&frame: &usize| {
        let first = frame.saturating_sub(radius);
        let last = frame.saturating_add(radius).min(strengths.len() - 1);
        let around = &strengths[first..=last];
        let is_peak = cantus_math::argmax(around) == Some(frame - first);
        is_peak && strengths[frame] > cantus_math::sum(around) / T::of(around.len() as f64) + margin
    };
    (0..strengths.len()).filter(is_onset).collect()
}
