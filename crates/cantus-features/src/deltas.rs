use std::ops::Range;

use cantus_math::{Real, vectorised};

use crate::smooth::Neighbourhood;
use crate::{Error, Smooth, require};

/// Appends time derivatives to each frame: `d[t] = Σ n (c[t + n] - c[t - n]) / (2 Σ n²)`, the regression
/// formula of HTK and Kaldi. Higher orders apply it again; the first and last frames repeat, as in Kaldi.
#[derive(Debug, Clone, PartialEq)]
pub struct Deltas {
    /// One symmetric-length filter for each order, from 0.
    filters: Vec<Vec<f64>>,
}

impl Deltas {
    /// Derivatives up to `order` (2 gives deltas and accelerations), over `width` frames to each side.
    pub fn new(order: usize, width: usize) -> Result<Self, Error> {
        require(
            order <= 8 && (1..=100).contains(&width),
            "order must be at most 8, and width between 1 and 100",
        )?;
        let norm = 2.0 * (1..=width).map(|n| (n * n) as f64).sum::<f64>();
        let next = |filter: &Vec<f64>| {
            let mut wider = vec![0.0; filter.len() + 2 * width];
            for shift in 0..=2 * width {
                cantus_math::add_scaled(&mut wider[shift..], (shift as f64 - width as f64) / norm, filter);
            }
            Some(wider)
        };
        Ok(Self { filters: std::iter::successors(Some(vec![1.0]), next).take(order + 1).collect() })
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
                        let pairs = out[start..].iter_mut().zip(&frames[source * columns..]);
                        pairs.for_each(|(sum, &value)| *sum += T::of(weight) * value);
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
    fn reach(&self) -> usize {
        self.filters.last().map_or(0, |filter| filter.len() / 2)
    }
}
