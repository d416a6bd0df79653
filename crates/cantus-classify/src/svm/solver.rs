//! Sequential minimal optimisation (SMO) with second-order choice of pairs (Fan, Chen and Lin, 2005).
//!
//! Each row has a weight (its dual variable times its class's sign) between 0 and a signed bound. The gradient of
//! the dual objective at a row is its sign less its decision without the bias. Each step moves weight from a row
//! with a low gradient to one with a high gradient, until no pair differs by more than the tolerance.

use cantus_math::{Real, argmax, vectorised};
use ndarray::ArrayView2;

use super::cache::KernelCache;
use crate::error::Error;

/// The most steps for each row; reaching the limit is no error.
const STEPS_PER_ROW: usize = 300;
/// Smaller problems get as many steps as one of this many rows.
const LEAST_ROWS: usize = 1000;
/// Stands in for the curvature between two equal rows when a pair is chosen.
const LEAST_CHOICE_CURVATURE: f32 = 1e-6;
/// The same when the step is taken; LIBSVM's tau.
const LEAST_STEP_CURVATURE: f64 = 1e-12;

/// A weight for each row, and the bias.
pub struct Solution {
    pub weights: Vec<f64>,
    pub bias: f64,
}

struct Solver<'a, T> {
    kernel: KernelCache<T>,
    diagonal: Vec<f32>,
    bounds: &'a [f64],
    weights: Vec<f64>,
    gradients: Vec<f64>,
    /// 0 where a weight can rise, and minus infinity where it cannot. Adding a mask vectorises; a test does not.
    rise_masks: Vec<f32>,
    /// The same where a weight can fall.
    fall_masks: Vec<f32>,
    /// The gradient plus the rise mask. The choice of pairs needs less precision than the sums do.
    rise_gains: Vec<f32>,
    /// The negated gradient plus the fall mask.
    fall_gains: Vec<f32>,
    /// What the objective would gain if each row fell while the chosen one rose.
    pair_gains: Vec<f32>,
}

/// Solves for the Gaussian kernel with `gamma`, or else the linear one.
pub fn solve<T: Real>(
    frames: ArrayView2<T>,
    bounds: &[f64],
    gamma: Option<f64>,
    tolerance: f64,
) -> Result<Solution, Error> {
    let mut solver = Solver::new(KernelCache::new(frames, gamma), bounds);
    for _ in 0..STEPS_PER_ROW * bounds.len().max(LEAST_ROWS) {
        let Some(rising) = solver.most_violating_row(tolerance) else { break };
        solver.kernel.fetch(rising, rising, &solver.rise_gains)?;
        let Some(falling) = solver.best_partner(rising) else { break };
        solver.kernel.fetch(falling, rising, &solver.pair_gains)?;
        let step = solver.move_weight(rising, falling);
        solver.update_gradients(rising, falling, step);
    }
    let bias = solver.bias();
    if bias.is_finite() { Ok(Solution { weights: solver.weights, bias }) } else { Err(Error::NotFinite) }
}

fn mask(is_allowed: bool) -> f32 {
    if is_allowed { 0.0 } else { f32::NEG_INFINITY }
}

impl<'a, T: Real> Solver<'a, T> {
    /// Starts with all weights at 0.
    fn new(kernel: KernelCache<T>, bounds: &'a [f64]) -> Self {
        let rise_masks: Vec<f32> = bounds.iter().map(|&bound| mask(bound > 0.0)).collect();
        let fall_masks: Vec<f32> = bounds.iter().map(|&bound| mask(bound < 0.0)).collect();
        Self {
            diagonal: kernel.diagonal(),
            kernel,
            bounds,
            weights: vec![0.0; bounds.len()],
            gradients: bounds.iter().map(|bound| bound.signum()).collect(),
            // A row that can rise has the gradient 1, and one that can fall -1.
            rise_gains: rise_masks.iter().map(|mask| 1.0 + mask).collect(),
            fall_gains: fall_masks.iter().map(|mask| 1.0 + mask).collect(),
            rise_masks,
            fall_masks,
            pair_gains: vec![0.0; bounds.len()],
        }
    }

    fn ceiling(&self, row: usize) -> f64 {
        self.bounds[row].max(0.0)
    }

    fn floor(&self, row: usize) -> f64 {
        self.bounds[row].min(0.0)
    }

    /// The row that gains most by rising, unless the optimality conditions hold.
    fn most_violating_row(&self, tolerance: f64) -> Option<usize> {
        let row = argmax(&self.rise_gains)?;
        let violation = self.rise_gains[row] + cantus_math::max(&self.fall_gains);
        (f64::from(violation) >= tolerance).then_some(row)
    }

    /// The row whose fall, together with the rise of `rising`, gains most: the slope squared over the curvature.
    fn best_partner(&mut self, rising: usize) -> Option<usize> {
        let rise_gain = self.rise_gains[rising];
        let own_kernel = self.diagonal[rising];
        let inputs = self.fall_gains.iter().zip(&self.diagonal).zip(self.kernel.row(rising));
        let rows = self.pair_gains.iter_mut().zip(inputs);
        vectorised! {
            for (gain, ((&fall_gain, &diagonal), kernel)) in rows {
                let slope = rise_gain + fall_gain;
                let curvature = own_kernel + diagonal - 2.0 * kernel.widen() as f32;
                let curvature = if curvature > LEAST_CHOICE_CURVATURE { curvature } else { LEAST_CHOICE_CURVATURE };
                *gain = if slope > 0.0 { slope * slope / curvature } else { 0.0 };
            }
        }
        argmax(&self.pair_gains)
    }

    /// Takes Newton's step for the pair, as far as its bounds allow, and returns the weight that moved.
    fn move_weight(&mut self, rising: usize, falling: usize) -> f64 {
        let rising_kernel = self.kernel.row(rising);
        let falling_kernel = self.kernel.row(falling);
        let curvature = rising_kernel[rising].widen() + falling_kernel[falling].widen()
            - 2.0 * rising_kernel[falling].widen();
        let slope = self.gradients[rising] - self.gradients[falling];
        let room_to_rise = self.ceiling(rising) - self.weights[rising];
        let room_to_fall = self.weights[falling] - self.floor(falling);
        let step = (slope / curvature.max(LEAST_STEP_CURVATURE)).min(room_to_rise).min(room_to_fall);

        // A weight that reaches its bound is set to it exactly, or rounding would leave it free.
        self.weights[rising] =
            if step == room_to_rise { self.ceiling(rising) } else { self.weights[rising] + step };
        self.weights[falling] =
            if step == room_to_fall { self.floor(falling) } else { self.weights[falling] - step };
        for row in [rising, falling] {
            self.rise_masks[row] = mask(self.weights[row] < self.ceiling(row));
            self.fall_masks[row] = mask(self.weights[row] > self.floor(row));
        }
        step
    }

    fn update_gradients(&mut self, rising: usize, falling: usize, step: f64) {
        let kernels = self.kernel.row(rising).iter().zip(self.kernel.row(falling));
        let masks = self.rise_masks.iter().zip(&self.fall_masks);
        let gains = self.rise_gains.iter_mut().zip(&mut self.fall_gains);
        let rows = self.gradients.iter_mut().zip(gains).zip(kernels.zip(masks));
        vectorised! {
            for ((gradient, gains), (kernels, masks)) in rows {
                let (rising_kernel, falling_kernel) = kernels;
                let (rise_mask, fall_mask) = masks;
                let (rise_gain, fall_gain) = gains;
                *gradient -= step * (rising_kernel.widen() - falling_kernel.widen());
                *rise_gain = *gradient as f32 + rise_mask;
                *fall_gain = fall_mask - *gradient as f32;
            }
        }
    }

    /// The mean gradient of the rows between their bounds. Without any, the middle of the range that is optimal.
    fn bias(&self) -> f64 {
        let is_free = |&row: &usize| self.rise_masks[row] == 0.0 && self.fall_masks[row] == 0.0;
        let free: Vec<f64> = (0..self.bounds.len()).filter(is_free).map(|row| self.gradients[row]).collect();
        if free.is_empty() {
            f64::from(cantus_math::max(&self.rise_gains) - cantus_math::max(&self.fall_gains)) / 2.0
        } else {
            cantus_math::sum(&free) / free.len() as f64
        }
    }
}
