//! The iterations. Each passes over the data once, a block at a time: it updates the block's activations, and adds the
//! block's terms to the update of the bases.

use cantus_math::{Real, add_product, flat, flat_mut, rows, rows_mut, set_product, vectorised};
use ndarray::{Array2, ArrayView2, s};

use super::factors::Nmf;
use super::gradient::{Block, EPSILON, Gradient, Parts};
use super::params::{Cost, NmfParams};
use crate::error::Error;

/// Frames updated together, so that their reconstruction never leaves the cache.
const BLOCK_FRAMES: usize = 144;
/// Momentum carries on no larger growth or shrinkage than this share.
const MAX_GROWTH: f64 = 0.5;

/// The numerator and the denominator of a factor's multiplicative update.
struct Ratio<T> {
    numerator: Array2<T>,
    denominator: Array2<T>,
}

impl<T: Real> Ratio<T> {
    fn zeros(shape: (usize, usize)) -> Self {
        Self { numerator: Array2::zeros(shape), denominator: Array2::zeros(shape) }
    }

    /// Sets the first rows to the update of a block's activations. A denominator of ones is left to the caller.
    fn set_for_activations(
        &mut self,
        gradient: &Parts<T>,
        transposed_bases: ArrayView2<T>,
    ) -> Result<(), Error> {
        let rows = s![..gradient.numerator.nrows(), ..];
        set_product(gradient.numerator, transposed_bases, self.numerator.slice_mut(rows))?;
        if let Some(denominator) = gradient.denominator {
            set_product(denominator, transposed_bases, self.denominator.slice_mut(rows))?;
        }
        Ok(())
    }

    /// Adds a block's terms to the update of the bases. A denominator of ones is left to the caller.
    fn add_for_bases(&mut self, gradient: &Parts<T>, activations: ArrayView2<T>) -> Result<(), Error> {
        add_product(activations.t(), gradient.numerator, self.numerator.view_mut())?;
        if let Some(denominator) = gradient.denominator {
            add_product(activations.t(), denominator, self.denominator.view_mut())?;
        }
        Ok(())
    }
}

/// How one iteration applies a [`Ratio`].
#[derive(Clone, Copy)]
struct Step {
    momentum: f64,
    /// Only the square root of the ratio is sure to lower the Itakura-Saito cost.
    takes_root: bool,
}

impl Step {
    /// Sets `factor` to the update of `ahead`, and `ahead` to where its growth leads. The first `skipped` values of
    /// the ratio belong to neither.
    fn apply<T: Real>(self, ratio: &Ratio<T>, skipped: usize, factor: &mut [T], ahead: &mut [T]) {
        let epsilon = T::of(EPSILON);
        let max_growth = T::of(MAX_GROWTH);
        let momentum = T::of(self.momentum);
        // `max` and `min` would hide the NaN of an overflow.
        let at_least = |value: T, bound: T| if value < bound { bound } else { value };
        let at_most = |value: T, bound: T| if value > bound { bound } else { value };
        let numerators = flat(&ratio.numerator);
        let denominators = flat(&ratio.denominator);
        let ratios = numerators[skipped..].iter().zip(&denominators[skipped..]);
        vectorised! {
            for ((value, ahead), (&numerator, &denominator)) in factor.iter_mut().zip(ahead).zip(ratios) {
                let ratio = numerator / (denominator + epsilon);
                let multiplier = if self.takes_root { ratio.sqrt() } else { ratio };
                let next = at_least(*ahead * multiplier, epsilon);
                let growth = at_most(at_least(next / *value - T::one(), -max_growth), max_growth);
                *value = next;
                *ahead = next * (T::one() + momentum * growth);
            }
        }
    }
}

pub struct Solver<T> {
    params: NmfParams,
    current: Nmf<T>,
    /// The factors as momentum carries them on. The gradient is taken here.
    ahead: Nmf<T>,
    gradient: Gradient<T>,
}

impl<T: Real> Solver<T> {
    pub fn new(params: NmfParams, start: Nmf<T>) -> Self {
        let gradient = Gradient::new(params.cost, (BLOCK_FRAMES, start.bases.ncols()));
        Self { params, ahead: start.clone(), current: start, gradient }
    }

    /// Fits the factors to `data`, which lies row after row as its `weights` do.
    pub fn run(mut self, data: &[T], weights: Option<&[T]>) -> Result<Nmf<T>, Error> {
        for iteration in 0..self.params.iterations {
            // Early updates change direction too much to be carried on. This is Nesterov's schedule.
            let momentum = self.params.momentum.min(iteration as f64 / (iteration as f64 + 3.0));
            let step = Step { momentum, takes_root: self.params.cost == Cost::ItakuraSaito };
            let ratio = self.update_activations(Block { data, weights }, step)?;
            self.update_bases(&ratio, step);
        }
        Ok(self.current)
    }

    /// Passes over the data, and returns the update of the bases.
    fn update_activations(&mut self, all: Block<T>, step: Step) -> Result<Ratio<T>, Error> {
        let (count, bins) = self.current.bases.dim();
        let frames = self.current.activations.nrows();
        let learns_bases = self.params.components > 0;
        // For the unweighted Kullback-Leibler cost, one reconstruction serves both updates: that is EM (Hofmann, 1999).
        // Its denominators are products with ones, so sums stand in for them.
        let is_em = self.params.cost == Cost::KullbackLeibler && all.weights.is_none();
        let transposed_bases = transposed(&self.ahead.bases);
        let mut for_bases = Ratio::zeros((count, bins));
        let mut for_activations = Ratio::zeros((BLOCK_FRAMES, count));
        if is_em {
            fill_with_row_sums(&mut for_activations.denominator, &self.ahead.bases);
        }

        for first in (0..frames).step_by(BLOCK_FRAMES) {
            let end = frames.min(first + BLOCK_FRAMES);
            let values = first * bins..end * bins;
            let block =
                Block { data: &all.data[values.clone()], weights: all.weights.map(|all| &all[values]) };

            let ahead = self.ahead.activations.slice(s![first..end, ..]);
            let gradient = self.gradient.at(block, ahead, &self.ahead.bases)?;
            for_activations.set_for_activations(&gradient, transposed_bases.view())?;
            if learns_bases && is_em {
                for_bases.add_for_bases(&gradient, ahead)?;
            }
            let current = &mut flat_mut(&mut self.current.activations)[first * count..end * count];
            let ahead = &mut flat_mut(&mut self.ahead.activations)[first * count..end * count];
            step.apply(&for_activations, 0, current, ahead);

            if learns_bases && !is_em {
                // Momentum in both factors at once would overshoot.
                let updated = self.current.activations.slice(s![first..end, ..]);
                for_bases.add_for_bases(&self.gradient.at(block, updated, &self.ahead.bases)?, updated)?;
            }
        }
        if is_em {
            fill_with_column_sums(&mut for_bases.denominator, &self.current.activations);
        }
        Ok(for_bases)
    }

    fn update_bases(&mut self, ratio: &Ratio<T>, step: Step) {
        let (count, bins) = self.current.bases.dim();
        let fixed_values = (count - self.params.components) * bins;
        let current = &mut flat_mut(&mut self.current.bases)[fixed_values..];
        let ahead = &mut flat_mut(&mut self.ahead.bases)[fixed_values..];
        step.apply(ratio, fixed_values, current, ahead);
    }
}

/// A copy in row order, which multiplies faster than a transposed view.
fn transposed<T: Real>(matrix: &Array2<T>) -> Array2<T> {
    let mut copy = Array2::zeros((matrix.ncols(), matrix.nrows()));
    for (index, row) in rows(matrix).enumerate() {
        for (out, &value) in rows_mut(&mut copy).zip(row.iter()) {
            out[index] = value;
        }
    }
    copy
}

/// Sets `out` to `1 basesᵀ`, where `1` is a matrix of ones.
fn fill_with_row_sums<T: Real>(out: &mut Array2<T>, bases: &Array2<T>) {
    let sums: Vec<T> = rows(bases).map(|basis| cantus_math::sum(&basis)).collect();
    for row in rows_mut(out) {
        row.copy_from_slice(&sums);
    }
}

/// Sets `out` to `activationsᵀ 1`, where `1` is a matrix of ones.
fn fill_with_column_sums<T: Real>(out: &mut Array2<T>, activations: &Array2<T>) {
    let mut sums = vec![T::zero(); activations.ncols()];
    let values = flat(activations);
    vectorised! {
        for frame in values.chunks_exact(activations.ncols()) {
            for (sum, &value) in sums.iter_mut().zip(frame) {
                *sum += value;
            }
        }
    }
    for (row, sum) in rows_mut(out).zip(sums) {
        row.fill(sum);
    }
}
