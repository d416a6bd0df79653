//! Onsets from rises in the mel bands (West and Cox, 2005).

use cantus_math::Real;
use ndarray::{ArrayView2, s};

use crate::{Error, require, require_finite};

/// Each frame's mean rise over the one before, in the units of `log_mel`, frames by bands. It is librosa's
/// `onset_strength` without centring.
pub fn onset_strength<T: Real>(log_mel: ArrayView2<T>) -> Result<Vec<T>, Error> {
    require(log_mel.ncols() > 0, "frames need at least one dimension")?;
    let rise = |frame: usize| {
        let pairs =
            log_mel.slice(s![frame, ..]).into_iter().zip(log_mel.slice(s![frame.saturating_sub(1), ..]));
        // Unlike `max`, this passes NaN and infinity on to the check.
        pairs.map(|(&now, &before)| (now - before) + (now - before).abs()).sum::<T>()
            / T::of(2.0 * log_mel.ncols() as f64)
    };
    let strengths: Vec<T> = (0..log_mel.nrows()).map(rise).collect();
    require_finite(&strengths).map(|()| strengths)
}

/// The frames whose strength is the first highest within `reach` frames, and over `margin` above the mean there.
///
/// ```
/// let bands = ndarray::array![[0.0], [0.1], [9.0], [8.0], [8.2], [7.0]];
/// assert_eq!(cantus_features::onsets(&cantus_features::onset_strength(bands.view())?, 2, 1.0), [2]);
/// # Ok::<(), cantus_features::Error>(())
/// ```
pub fn onsets<T: Real>(strengths: &[T], reach: usize, margin: T) -> Vec<usize> {
    let is_onset = |&frame: &usize| {
        let first = frame.saturating_sub(reach);
        let around = &strengths[first..=frame.saturating_add(reach).min(strengths.len() - 1)];
        cantus_math::argmax(around) == Some(frame - first)
            && strengths[frame] > cantus_math::sum(around) / T::of(around.len() as f64) + margin
    };
    (0..strengths.len()).filter(is_onset).collect()
}
