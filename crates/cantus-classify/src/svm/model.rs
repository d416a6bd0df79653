//! Fitted machines, and their decisions.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::kernel;
use super::probability::{Sigmoid, coupled};
use crate::classifier::Predict;
use crate::error::{Error, check_model};
use crate::frames::{BLOCK, best_columns, check_frames, finite};

/// This many classes take 124,750 machines.
pub const MAX_CLASSES: usize = 500;
/// The support vectors in one product, whose result stays in the cache.
const VECTOR_BLOCK: usize = 512;
/// No machine is surer than this of either class, as in LIBSVM.
const LEAST_PAIR_PROBABILITY: f64 = 1e-7;
/// Keeps the logarithm of a coupled probability finite.
const LEAST_PROBABILITY: f64 = 1e-12;

/// The machine of one pair of classes. Positive decisions favour the first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Machine<T> {
    /// Rows of the shared support vectors, with their signed weights.
    pub weights: Vec<(usize, T)>,
    pub bias: T,
    pub sigmoid: Sigmoid,
}

/// A fitted support vector machine. [`Predict::predict`] goes by the pairs' votes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Svm<T> {
    /// The Gaussian kernel's gamma, or `None` for the linear kernel.
    pub(super) gamma: Option<f64>,
    /// Subtracted from every row, which keeps the products accurate.
    pub(super) origin: Array1<T>,
    pub(super) vectors: Array2<T>,
    pub(super) classes: usize,
    pub(super) machines: Vec<Machine<T>>,
}

/// The two classes of each machine.
pub fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| (first, second)))
}

/// Support vectors by machines.
fn weight_matrix<T: Real>(vectors: usize, machines: &[Machine<T>]) -> Result<Array2<T>, Error> {
    let mut weights = Array2::zeros((vectors, machines.len()));
    for (column, machine) in machines.iter().enumerate() {
        for &(row, weight) in &machine.weights {
            check_model(row < vectors, "a support vector is missing")?;
            weights[[row, column]] = weight;
        }
    }
    Ok(weights)
}

/// Frames by machines: the bias, plus the kernel with each support vector times its weight.
pub fn decide<T: Real>(
    gamma: Option<f64>,
    vectors: ArrayView2<T>,
    machines: &[Machine<T>],
    frames: ArrayView2<T>,
) -> Result<Array2<T>, Error> {
    let weights = weight_matrix(vectors.nrows(), machines)?;
    let mut decisions =
        Array2::from_shape_fn((frames.nrows(), machines.len()), |(_, machine)| machines[machine].bias);
    let Some(gamma) = gamma else {
        let normals = cantus_math::product(vectors.t(), weights.view())?;
        cantus_math::add_product(frames, normals.view(), decisions.view_mut())?;
        return Ok(decisions);
    };
    let left = kernel::left_factor(frames, gamma);
    let right = kernel::right_factor(vectors, gamma);
    let outputs = decisions.axis_chunks_iter_mut(Axis(0), BLOCK);
    for (left, mut output) in left.axis_chunks_iter(Axis(0), BLOCK).zip(outputs) {
        let weight_blocks = weights.axis_chunks_iter(Axis(0), VECTOR_BLOCK);
        for (right, weights) in right.axis_chunks_iter(Axis(1), VECTOR_BLOCK).zip(weight_blocks) {
            let mut kernel = cantus_math::product(left, right)?;
            kernel::exponentiate(cantus_math::flat_mut(&mut kernel));
            cantus_math::add_product(kernel.view(), weights, output.view_mut())?;
        }
    }
    Ok(decisions)
}

impl<T: Real> Svm<T> {
    /// The number of support vectors.
    pub fn support_vectors(&self) -> usize {
        self.vectors.nrows()
    }

    /// Rows by pairs of classes, in the order (0, 1), (0, 2), … (1, 2), …; positive values favour the first.
    ///
    /// # Errors
    ///
    /// As [`Predict`].
    #[doc(alias = "decision_function")]
    pub fn decisions(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        check_frames(frames, self.origin.len())?;
        let is_complete =
            (2..=MAX_CLASSES).contains(&self.classes) && pairs(self.classes).count() == self.machines.len();
        check_model(is_complete, "it lacks a machine for some pair of classes")?;
        let centred = &frames - &self.origin;
        finite(decide(self.gamma, self.vectors.view(), &self.machines, centred.view())?)
    }
}

impl<T: Real> Predict<T> for Svm<T> {
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        let decisions = self.decisions(frames)?;
        let mut scores = Array2::zeros((frames.nrows(), self.classes));
        let mut wins = Array2::zeros((self.classes, self.classes));
        for (decisions, mut output) in decisions.rows().into_iter().zip(scores.rows_mut()) {
            for (machine, (first, second)) in pairs(self.classes).enumerate() {
                let probability = self.machines[machine].sigmoid.probability(decisions[machine].widen());
                wins[[first, second]] =
                    probability.clamp(LEAST_PAIR_PROBABILITY, 1.0 - LEAST_PAIR_PROBABILITY);
                wins[[second, first]] = 1.0 - wins[[first, second]];
            }
            output.assign(&coupled(&wins).mapv(|probability| T::of(probability.max(LEAST_PROBABILITY).ln())));
        }
        Ok(scores)
    }

    fn predict(&self, frames: ArrayView2<T>) -> Result<Vec<usize>, Error> {
        let decisions = self.decisions(frames)?;
        let mut votes = Array2::<f32>::zeros((frames.nrows(), self.classes));
        for ((first, second), decisions) in pairs(self.classes).zip(decisions.columns()) {
            for (row, &decision) in decisions.iter().enumerate() {
                let winner = if decision > T::zero() { first } else { second };
                votes[[row, winner]] += 1.0;
            }
        }
        Ok(best_columns(votes.view()))
    }
}
