use std::ops::Range;

use cantus_math::{Real, vectorised};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::smooth::Neighbourhood;
use crate::{Error, Smooth};

/// Keeps a constant dimension at zero instead of dividing by zero.
const LEAST_VARIANCE: f64 = 1e-10;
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

/// Normalises each dimension over all the frames.
pub fn normalise<T: Real>(frames: ArrayView2<T>, moments: Moments) -> Result<Array2<T>, Error> {
    SlidingNorm { reach: frames.nrows(), moments }.apply(frames)
}

/// Normalises each dimension over a window centred on each frame, cut short at the signal's ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlidingNorm {
    /// The frames to each side.
    pub reach: usize,
    /// What is removed.
    pub moments: Moments,
}

impl Neighbourhood for SlidingNorm {
    fn append<T: Real>(&self, frames: &[T], columns: usize, rows: Range<usize>, out: &mut Vec<T>) {
        let (total, start) = (frames.len() / columns, out.len());
        out.resize(start + rows.len() * columns, T::zero());
        vectorised! {
            for left in (0..columns).step_by(STRIP) {
                let strip = |row: usize| &frames[row * columns..][left..columns.min(left + STRIP)];
                let (mut sums, mut squares) = ([0.0; STRIP], [0.0; STRIP]);
                let mut window = rows.start.saturating_sub(self.reach)..rows.start.saturating_sub(self.reach);
                for (row, out) in rows.clone().zip(out[start..].chunks_exact_mut(columns)) {
                    let wanted = row.saturating_sub(self.reach)..row.saturating_add(self.reach).min(total - 1) + 1;
                    for (changed, sign) in [(window.end..wanted.end, 1.0), (window.start..wanted.start, -1.0)] {
                        for source in changed {
                            for ((sum, square), value) in sums.iter_mut().zip(&mut squares).zip(strip(source)) {
                                *sum += sign * value.widen();
                                *square += sign * value.widen() * value.widen();
                            }
                        }
                    }
                    window = wanted;
                    let share = 1.0 / window.len() as f64;
                    for (((out, value), sum), square) in out[left..].iter_mut().zip(strip(row)).zip(&sums).zip(&squares) {
                        let mean = sum * share;
                        *out = T::of(match self.moments {
                            Moments::Mean => value.widen() - mean,
                            Moments::MeanAndVariance => {
                                (value.widen() - mean) / (square * share - mean * mean).max(LEAST_VARIANCE).sqrt()
                            }
                        });
                    }
                }
            }
        }
    }

    fn output_columns(&self, columns: usize) -> usize {
        columns
    }
}

impl Smooth for SlidingNorm {
    fn reach(&self) -> usize {
        self.reach
    }
}
