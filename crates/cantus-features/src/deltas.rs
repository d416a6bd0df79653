//! Delta and acceleration coefficients.

use std::ops::Range;

use cantus_math::{Real, vectorised};

use crate::error::{Error, require};
use crate::smooth::{Neighbourhood, Smooth};

/// Appends time derivatives to each frame: `d[t] = Σ n (c[t + n] - c[t - n]) / (2 Σ n²)`, the regression
/// formula of HTK and Kaldi. Higher orders apply it again; the first and last frames repeat, as in Kaldi.
///
/// ```
/// use cantus_features::{Deltas, Smooth};
///
/// let frames = ndarray::array![[1.0], [3.0], [5.0]];
/// let with_slopes = Deltas::new(1, 1)?.apply(frames.view())?;
/// assert_eq!(with_slopes.row(1), ndarray::array![3.0, 2.0]);
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Deltas {
    /// A centred filter of odd length for each order, from 0.
    filters: Vec<Vec<f64>>,
}

impl Deltas {
    /// Derivatives up to `order` (2 gives deltas and accelerations), over `width` frames to each side.
    ///
    /// # Errors
    /// [`Error::Config`] if the order is above 8, or the width is not between 1 and 100.
    pub fn new(order: usize, width: usize) -> Result<Self, Error> {
        require(
            order <= 8 && (1..=100).contains(&width),
            "order must be at most 8, and width between 1 and 100",
        )?;
        let norm = 2.0 * (1..=width).map(|n| (n * n) as f64).sum::<f64>();
        let mut filters = vec![vec![1.0]];
        for lower_order in 0..order {
            // Each order's filter is the one before, convolved with the regression weights.
            let previous = &filters[lower_order];
            let mut filter = vec![0.0; previous.len() + 2 * width];
            for shift in 0..=2 * width {
                let weight = (shift as f64 - width as f64) / norm;
                cantus_math::add_scaled(&mut filter[shift..], weight, previous);
            }
            filters.push(filter);
        }
        Ok(Self { filters })
    }
}

impl Neighbourhood for Deltas {
    fn append<T: Real>(&self, frames: &[T], columns: usize, rows: Range<usize>, out: &mut Vec<T>) {
        let last = (frames.len() / columns).saturating_sub(1);
        vectorised! {
            for row in rows {
                for filter in &self.filters {
                    let start = out.len();
                    out.resize(start + columns, T::zero());
                    for (tap, &weight) in filter.iter().enumerate() {
                        let source = (row + tap).saturating_sub(filter.len() / 2).min(last);
                        for (sum, &value) in out[start..].iter_mut().zip(&frames[source * columns..]) {
                            *sum += T::of(weight) * value;
                        }
                    }
                }
            }
        }
    }

    fn output_columns(&self, columns: usize) -> usize {
        columns * self.filters.len()
    }
}

impl Smooth for Deltas {
    fn radius(&self) -> usize {
        self.filters.last().map_or(0, |filter| filter.len() / 2)
    }
}
