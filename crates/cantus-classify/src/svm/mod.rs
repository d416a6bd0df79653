//! Support vector machines: one for each pair of classes, as in LIBSVM (Chang and Lin, 2011).

mod kernel;
mod probability;
mod solver;

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

pub use self::kernel::Kernel;
use self::probability::Sigmoid;
use crate::supervised::rows_of_classes;
use crate::{BLOCK, Error, Fit, Predict, best_columns, check_frames, require, training_mean};

/// The folds whose held-out decisions the probabilities are fitted to.
const FOLDS: usize = 3;
const MAX_CLASSES: usize = 500;

/// How much an error in each class costs.
#[derive(Debug, Clone, PartialEq, Default)]
pub enum ClassWeights {
    /// The same.
    #[default]
    Equal,
    /// In inverse proportion to the class's size.
    Balanced,
    /// A factor for each class.
    Given(Vec<f64>),
}

/// The settings of a support vector machine. Standardise the data first.
#[derive(Debug, Clone, PartialEq)]
pub struct SvmParams {
    /// The kernel.
    pub kernel: Kernel,
    /// The cost of an error.
    pub c: f64,
    /// Factors on that cost.
    pub class_weights: ClassWeights,
    /// Whether probabilities are calibrated by cross-validation (Platt, 1999), which takes twice as long. Otherwise
    /// they are the logistic function of twice the decision.
    pub calibrated: bool,
    /// The fit ends when no pair of rows breaks the optimality conditions by more than this.
    pub tolerance: f64,
}

impl SvmParams {
    /// A cost of 1, equal weights, no calibration and a tolerance of 0.001.
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, c: 1.0, class_weights: ClassWeights::Equal, calibrated: false, tolerance: 1e-3 }
    }
}

/// The machine of one pair of classes. Positive decisions favour the first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Machine<T> {
    /// Rows of the shared support vectors, with their signed weights.
    weights: Vec<(usize, T)>,
    bias: T,
    sigmoid: Sigmoid,
}

/// A fitted support vector machine. [`Predict::predict`] goes by the pairs' votes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Svm<T> {
    /// The width of the Gaussian kernel, or `None` for the linear one.
    gamma: Option<f64>,
    origin: Array1<T>,
    vectors: Array2<T>,
    classes: usize,
    machines: Vec<Machine<T>>,
}

fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| (first, second)))
}

/// Rows by machines.
fn decide<T: Real>(
    gamma: Option<f64>,
    vectors: ArrayView2<T>,
    machines: &[Machine<T>],
    frames: ArrayView2<T>,
) -> Result<Array2<T>, Error> {
    let mut weights = Array2::zeros((vectors.nrows(), machines.len()));
    for (column, machine) in machines.iter().enumerate() {
        for &(row, weight) in &machine.weights {
            *weights.get_mut((row, column)).ok_or(Error::Parameter("a support vector is missing"))? = weight;
        }
    }
    let mut decisions =
        Array2::from_shape_fn((frames.nrows(), machines.len()), |(_, column)| machines[column].bias);
    let Some(gamma) = gamma else {
        cantus_math::add_product(
            frames,
            cantus_math::product(vectors.t(), weights.view())?.view(),
            decisions.view_mut(),
        )?;
        return Ok(decisions);
    };
    let (queries, columns) = (kernel::left(frames, gamma), kernel::right(vectors, gamma));
    for (queries, mut out) in
        queries.axis_chunks_iter(Axis(0), BLOCK).zip(decisions.axis_chunks_iter_mut(Axis(0), BLOCK))
    {
        for (columns, weights) in
            columns.axis_chunks_iter(Axis(1), 512).zip(weights.axis_chunks_iter(Axis(0), 512))
        {
            let mut kernel = cantus_math::product(queries, columns)?;
            kernel::exponentiate(kernel.as_slice_mut().unwrap_or_default());
            cantus_math::add_product(kernel.view(), weights, out.view_mut())?;
        }
    }
    Ok(decisions)
}

impl SvmParams {
    /// Fits to some rows, each with a bound on its weight whose sign is its class's.
    fn machine<T: Real>(
        &self,
        frames: ArrayView2<T>,
        gamma: Option<f64>,
        rows: &[(usize, f64)],
    ) -> Result<Machine<T>, Error> {
        let (numbers, bounds): (Vec<usize>, Vec<f64>) = rows.iter().copied().unzip();
        let (weights, bias) =
            solver::solve(frames.select(Axis(0), &numbers).view(), &bounds, gamma, self.tolerance)?;
        let used = numbers.into_iter().zip(weights).filter(|(_, weight)| *weight != 0.0);
        Ok(Machine {
            weights: used.map(|(row, weight)| (row, T::of(weight))).collect(),
            bias: T::of(bias),
            sigmoid: Sigmoid::PLAIN,
        })
    }

    fn calibrate<T: Real>(
        &self,
        frames: ArrayView2<T>,
        gamma: Option<f64>,
        rows: &[(usize, f64)],
    ) -> Result<Sigmoid, Error> {
        let mut outcomes = Vec::new();
        for fold in 0..FOLDS {
            let part = |held: bool| {
                (0..rows.len()).filter(move |index| (index % FOLDS == fold) == held).map(|index| rows[index])
            };
            let mut machine = self.machine(frames, gamma, &part(false).collect::<Vec<_>>())?;
            let used: Vec<usize> = machine
                .weights
                .iter_mut()
                .enumerate()
                .map(|(new, (row, _))| std::mem::replace(row, new))
                .collect();
            let held = frames.select(Axis(0), &part(true).map(|(row, _)| row).collect::<Vec<_>>());
            let decisions = decide(gamma, frames.select(Axis(0), &used).view(), &[machine], held.view())?;
            outcomes.extend(
                decisions
                    .iter()
                    .zip(part(true))
                    .map(|(decision, (_, bound))| (decision.widen(), bound > 0.0)),
            );
        }
        Ok(Sigmoid::fit(&outcomes))
    }
}

impl<T: Real> Fit<T> for SvmParams {
    type Model = Svm<T>;

    fn fit(&self, frames: ArrayView2<T>, labels: &[usize]) -> Result<Svm<T>, Error> {
        let classes = rows_of_classes(frames, labels)?;
        require(classes.len() <= MAX_CLASSES, "a support vector machine takes at most 500 classes")?;
        let factors: Vec<f64> = match &self.class_weights {
            ClassWeights::Equal => vec![1.0; classes.len()],
            ClassWeights::Balanced => {
                classes.iter().map(|rows| labels.len() as f64 / (classes.len() * rows.len()) as f64).collect()
            }
            ClassWeights::Given(factors) => factors.clone(),
        };
        let costs_fit = factors.len() == classes.len()
            && factors.iter().all(|factor| (1e-12..1e12).contains(&(factor * self.c)));
        require(
            costs_fit && self.tolerance > 0.0,
            "the cost, the tolerance and each class's weight must be positive",
        )?;
        let (gamma, origin) = (self.kernel.gamma(frames)?, training_mean(frames)?.mapv(T::of));
        let frames = &frames - &origin;
        let (mut machines, mut used, mut places) = (Vec::new(), Vec::new(), vec![None; labels.len()]);
        for (first, second) in pairs(classes.len()) {
            let side = |class: usize, sign: f64| {
                classes[class].iter().zip(std::iter::repeat(sign * self.c * factors[class]))
            };
            let rows: Vec<(usize, f64)> =
                side(first, 1.0).chain(side(second, -1.0)).map(|(&row, bound)| (row, bound)).collect();
            let mut machine = self.machine(frames.view(), gamma, &rows)?;
            if self.calibrated && classes[first].len().min(classes[second].len()) >= FOLDS {
                machine.sigmoid = self.calibrate(frames.view(), gamma, &rows)?;
            }
            for (row, _) in &mut machine.weights {
                *row = *places[*row].get_or_insert_with(|| {
                    used.push(*row);
                    used.len() - 1
                });
            }
            machines.push(machine);
        }
        Ok(Svm { gamma, origin, vectors: frames.select(Axis(0), &used), classes: classes.len(), machines })
    }
}

impl<T: Real> Svm<T> {
    /// The number of support vectors.
    pub fn support_vectors(&self) -> usize {
        self.vectors.nrows()
    }

    /// Rows by pairs of classes, in the order (0, 1), (0, 2), … (1, 2), …; positive values favour the first.
    pub fn decisions(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        check_frames(frames, self.origin.len())?;
        let is_whole =
            (2..=MAX_CLASSES).contains(&self.classes) && pairs(self.classes).count() == self.machines.len();
        require(is_whole, "the machines are incomplete")?;
        let decisions =
            decide(self.gamma, self.vectors.view(), &self.machines, (&frames - &self.origin).view())?;
        if decisions.iter().all(|value| value.is_finite()) { Ok(decisions) } else { Err(Error::NotFinite) }
    }
}

impl<T: Real> Predict<T> for Svm<T> {
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        let decisions = self.decisions(frames)?;
        let (mut scores, mut wins) =
            (Array2::zeros((frames.nrows(), self.classes)), Array2::zeros((self.classes, self.classes)));
        for (row, decisions) in decisions.rows().into_iter().enumerate() {
            for (((first, second), machine), decision) in
                pairs(self.classes).zip(&self.machines).zip(decisions)
            {
                let chance = machine.sigmoid.chance(decision.widen()).clamp(1e-7, 1.0 - 1e-7);
                (wins[[first, second]], wins[[second, first]]) = (chance, 1.0 - chance);
            }
            scores
                .slice_mut(s![row, ..])
                .assign(&probability::coupled(&wins).mapv(|chance| T::of(chance.max(1e-12).ln())));
        }
        Ok(scores)
    }

    fn predict(&self, frames: ArrayView2<T>) -> Result<Vec<usize>, Error> {
        let decisions = self.decisions(frames)?;
        let mut votes = Array2::<f32>::zeros((frames.nrows(), self.classes));
        for ((first, second), decisions) in pairs(self.classes).zip(decisions.columns()) {
            decisions.indexed_iter().for_each(|(row, &decision)| {
                votes[[row, if decision > T::zero() { first } else { second }]] += 1.0
            });
        }
        Ok(best_columns(votes.view()).collect())
    }
}
