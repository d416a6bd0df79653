//! Cepstral mean and variance normalisation (CMVN), over a whole signal or a sliding window.

use std::ops::Range;

use cantus_math::{Real, vectorised};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::smooth::{Neighbourhood, Smooth};

/// Keeps a constant dimension at zero instead of dividing by zero.
const MIN_VARIANCE: f64 = 1e-10;
/// Dimensions whose running sums fit on the stack together.
const STRIP: usize = 32;

/// Which statistics are removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moments {
    /// Subtract the mean.
    Mean,
    /// Subtract the mean and divide by the standard deviation.
    MeanAndVariance,
}

/// Normalises each dimension over all the frames (per-utterance CMVN).
///
/// ```
/// use cantus_features::{Moments, normalise};
///
/// let frames = ndarray::array![[2.0], [6.0]];
/// assert_eq!(normalise(frames.view(), Moments::MeanAndVariance)?, ndarray::array![[-1.0], [1.0]]);
/// # Ok::<(), cantus_features::Error>(())
/// ```
///
/// # Errors
/// As [`Smooth::apply`].
#[doc(alias = "cmvn")]
pub fn normalise<T: Real>(frames: ArrayView2<T>, moments: Moments) -> Result<Array2<T>, Error> {
    SlidingNorm::new(frames.nrows(), moments).apply(frames)
}

/// Normalises each dimension over a window centred on each frame, cut short at the signal's ends
/// (sliding-window CMVN). Its methods are those of [`Smooth`].
///
/// ```
/// use cantus_features::{Moments, SlidingNorm, Smooth};
///
/// let frames = ndarray::array![[1.0], [3.0], [8.0]];
/// let centred = SlidingNorm::new(1, Moments::Mean).apply(frames.view())?;
/// assert_eq!(centred, ndarray::array![[-1.0], [-1.0], [2.5]]);
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[doc(alias = "cmvn")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SlidingNorm {
    /// The frames to each side.
    pub radius: usize,
    /// What is removed.
    pub moments: Moments,
}

impl SlidingNorm {
    /// Removes `moments` over `radius` frames to each side.
    pub const fn new(radius: usize, moments: Moments) -> Self {
        Self { radius, moments }
    }
}

/// The running sums of up to [`STRIP`] dimensions over a window of frames. They are `f64`, so that removing a frame
/// undoes adding it.
#[derive(Default)]
struct RunningSums {
    values: [f64; STRIP],
    squares: [f64; STRIP],
}

impl RunningSums {
    /// Adds a frame with a `sign` of 1, and removes it with -1.
    #[inline(always)]
    fn update<T: Real>(&mut self, frame: &[T], sign: f64) {
        for ((sum, square), value) in self.values.iter_mut().zip(&mut self.squares).zip(frame) {
            *sum += sign * value.widen();
            *square += sign * value.widen() * value.widen();
        }
    }

    /// Normalises one frame by the statistics of a window of `count` frames.
    #[inline(always)]
    fn normalise<T: Real>(&self, frame: &[T], count: usize, moments: Moments, out: &mut [T]) {
        let weight = 1.0 / count as f64;
        let sums = self.values.iter().zip(&self.squares);
        for ((out, value), (sum, square)) in out.iter_mut().zip(frame).zip(sums) {
            let mean = sum * weight;
            let centred = value.widen() - mean;
            *out = T::of(match moments {
                Moments::Mean => centred,
                Moments::MeanAndVariance => {
                    centred / (square * weight - mean * mean).max(MIN_VARIANCE).sqrt()
                }
            });
        }
    }
}

impl Neighbourhood for SlidingNorm {
    fn append<T: Real>(&self, frames: &[T], columns: usize, rows: Range<usize>, out: &mut Vec<T>) {
        let radius = self.radius();
        let total = frames.len() / columns;
        let start = out.len();
        out.resize(start + rows.len() * columns, T::zero());
        vectorised! {
            for left in (0..columns).step_by(STRIP) {
                let strip = |row: usize| &frames[row * columns..][left..columns.min(left + STRIP)];
                let mut sums = RunningSums::default();
                let first = rows.start.saturating_sub(radius);
                let mut window = first..first;
                for (row, out) in rows.clone().zip(out[start..].chunks_exact_mut(columns)) {
                    let wanted = row.saturating_sub(radius)..row.saturating_add(radius).min(total - 1) + 1;
                    for entering in window.end..wanted.end {
                        sums.update(strip(entering), 1.0);
                    }
                    for leaving in window.start..wanted.start {
                        sums.update(strip(leaving), -1.0);
                    }
                    window = wanted;
                    sums.normalise(strip(row), window.len(), self.moments, &mut out[left..]);
                }
            }
        }
    }

    fn output_columns(&self, columns: usize) -> usize {
        columns
    }
}

impl Smooth for SlidingNorm {
    fn radius(&self) -> usize {
        self.radius
    }
}
