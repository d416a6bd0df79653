//! Sequential minimal optimisation with second-order choice of pairs (Fan, Chen and Lin, 2005).
//!
//! Weights carry their class's sign. A row's slope is its sign less its decision without the bias; weight flows
//! from a row with a low slope to one with a high slope until none can.

use std::collections::VecDeque;

use cantus_math::{Real, argmax, vectorised};
use ndarray::{Array2, ArrayView2, Axis, s};

use super::kernel;
use crate::Error;

const CACHE_BYTES: usize = 200 << 20;
/// Rows of the kernel that are computed in one product. The others are those likeliest to be needed next.
const BATCH: usize = 12;
/// Reaching this many steps for each row is no error.
const STEPS_PER_ROW: usize = 300;
const BLOCKED: f64 = f64::NEG_INFINITY;

/// Rows of the kernel matrix, of which the oldest are forgotten.
struct Cache<T> {
    left: Array2<T>,
    right: Array2<T>,
    is_gaussian: bool,
    batches: Vec<Array2<T>>,
    /// The rows that each batch holds, oldest first.
    ages: VecDeque<(usize, Vec<usize>)>,
    places: Vec<Option<(usize, usize)>>,
}

impl<T: Real> Cache<T> {
    /// Makes a row available, and keeps the row `spared` so.
    fn fetch(&mut self, row: usize, spared: usize, urgency: impl Fn(usize) -> f64) -> Result<(), Error> {
        if self.places[row].is_some() {
            return Ok(());
        }
        let size = self.places.len();
        let most_urgent = |start: usize| {
            let (mut best, mut most) = (None, BLOCKED);
            for other in (start..size.min(start + size.div_ceil(BATCH - 1))).filter(|&other| other != row) {
                if urgency(other) > most && self.places[other].is_none() {
                    (best, most) = (Some(other), urgency(other));
                }
            }
            best
        };
        let rows: Vec<usize> = [row]
            .into_iter()
            .chain((0..size).step_by(size.div_ceil(BATCH - 1)).filter_map(most_urgent))
            .collect();
        let is_full = self.batches.len() >= (CACHE_BYTES / (BATCH * size * size_of::<T>())).max(2);
        let oldest = self.ages.iter().position(|(_, rows)| is_full && !rows.contains(&spared));
        let (batch, forgotten) = oldest.and_then(|oldest| self.ages.remove(oldest)).unwrap_or_else(|| {
            self.batches.push(Array2::zeros((BATCH, size)));
            (self.batches.len() - 1, Vec::new())
        });
        forgotten.into_iter().for_each(|row| self.places[row] = None);
        let mut out = self.batches[batch].slice_mut(s![..rows.len(), ..]);
        cantus_math::set_product(self.left.select(Axis(0), &rows).view(), self.right.view(), out.view_mut())?;
        if self.is_gaussian {
            kernel::exponentiate(out.as_slice_mut().unwrap_or_default());
        }
        rows.iter().enumerate().for_each(|(index, &row)| self.places[row] = Some((batch, index)));
        self.ages.push_back((batch, rows));
        Ok(())
    }

    fn row(&self, row: usize) -> &[T] {
        self.places[row]
            .and_then(|(batch, index)| self.batches[batch].row(index).to_slice())
            .unwrap_or_default()
    }
}

/// The weights, each between 0 and its row's signed bound, and the bias.
pub fn solve<T: Real>(
    frames: ArrayView2<T>,
    bounds: &[f64],
    gamma: Option<f64>,
    tolerance: f64,
) -> Result<(Vec<f64>, f64), Error> {
    let size = bounds.len();
    let (left, right) = match gamma {
        Some(gamma) => (kernel::left(frames, gamma), kernel::right(frames, gamma)),
        None => (frames.to_owned(), frames.t().as_standard_layout().into_owned()),
    };
    let diagonal: Vec<f32> =
        frames.rows().into_iter().map(|row| gamma.map_or(row.dot(&row).widen() as f32, |_| 1.0)).collect();
    let mut cache = Cache {
        left,
        right,
        is_gaussian: gamma.is_some(),
        batches: Vec::new(),
        ages: VecDeque::new(),
        places: vec![None; size],
    };
    let (mut weights, mut slopes) =
        (vec![0.0; size], bounds.iter().map(|bound| bound.signum()).collect::<Vec<_>>());
    // 0 where a weight can rise, or fall, and minus infinity where it cannot.
    let gate = |open: bool| if open { 0.0 } else { f32::NEG_INFINITY };
    let [mut can_rise, mut can_fall] =
        [1.0, -1.0].map(|sign| bounds.iter().map(|bound| gate(bound * sign > 0.0)).collect::<Vec<_>>());
    // The choice of pairs needs less precision than the sums do.
    let mut rising: Vec<f32> =
        slopes.iter().zip(&can_rise).map(|(&slope, gate)| slope as f32 + gate).collect();
    let mut falling: Vec<f32> =
        slopes.iter().zip(&can_fall).map(|(&slope, gate)| gate - slope as f32).collect();
    let mut gains = vec![0.0_f32; size];
    for _ in 0..STEPS_PER_ROW * size.max(1000) {
        let Some(high) =
            argmax(&rising).filter(|&high| f64::from(rising[high] + cantus_math::max(&falling)) >= tolerance)
        else {
            break;
        };
        let top = rising[high];
        cache.fetch(high, high, |row| rising[row].into())?;
        let (own, kernel) = (diagonal[high], cache.row(high));
        vectorised! {
            for ((gain, &falling), (&diagonal, kernel)) in gains.iter_mut().zip(&falling).zip(diagonal.iter().zip(kernel)) {
                let (gap, curvature) = (top + falling, own + diagonal - 2.0 * kernel.widen() as f32);
                *gain = if gap > 0.0 { gap * gap / if curvature > 1e-6 { curvature } else { 1e-6 } } else { 0.0 };
            }
        }
        let Some(low) = argmax(&gains) else { break };
        cache.fetch(low, high, |row| gains[row].into())?;
        let (high_row, low_row) = (cache.row(high), cache.row(low));
        let curvature =
            (high_row[high].widen() + low_row[low].widen() - 2.0 * high_row[low].widen()).max(1e-12);
        let (ceiling, floor) = (bounds[high].max(0.0), bounds[low].min(0.0));
        let (headroom, legroom) = (ceiling - weights[high], weights[low] - floor);
        let step = ((slopes[high] - slopes[low]) / curvature).min(headroom).min(legroom);
        weights[high] = if step == headroom { ceiling } else { weights[high] + step };
        weights[low] = if step == legroom { floor } else { weights[low] - step };
        for row in [high, low] {
            (can_rise[row], can_fall[row]) =
                (gate(weights[row] < bounds[row].max(0.0)), gate(weights[row] > bounds[row].min(0.0)));
        }
        vectorised! {
            let (inputs, outputs) = (high_row.iter().zip(low_row).zip(can_rise.iter().zip(&can_fall)), rising.iter_mut().zip(&mut falling));
            for ((slope, (rising, falling)), ((&high, &low), (can_rise, can_fall))) in slopes.iter_mut().zip(outputs).zip(inputs) {
                *slope -= step * (high.widen() - low.widen());
                (*rising, *falling) = (*slope as f32 + can_rise, can_fall - *slope as f32);
            }
        }
    }
    let free: Vec<f64> =
        (0..size).filter(|&row| can_rise[row] == can_fall[row]).map(|row| slopes[row]).collect();
    let bias = match free.len() {
        0 => f64::from(cantus_math::max(&rising) - cantus_math::max(&falling)) / 2.0,
        count => cantus_math::sum(&free) / count as f64,
    };
    if bias.is_finite() { Ok((weights, bias)) } else { Err(Error::NotFinite) }
}
