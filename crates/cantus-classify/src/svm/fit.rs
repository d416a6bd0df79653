//! Fits a machine to each pair of classes.

use cantus_math::Real;
use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::kernel::Kernel;
use super::model::{MAX_CLASSES, Machine, Svm, decide, pairs};
use super::probability::{Outcome, Sigmoid};
use super::solver::solve;
use crate::classifier::{Classifier, Fit};
use crate::error::{Error, check_class_count, check_setting};
use crate::frames::mean;
use crate::label::{Classes, Label};

/// The folds whose held-out decisions the probabilities are fitted to.
const FOLDS: usize = 3;

/// How much an error in each class costs.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ClassWeights {
    /// The same.
    #[default]
    Equal,
    /// In inverse proportion to the class's size.
    Balanced,
    /// A factor for each class, in the sorted order of the labels.
    Given(Vec<f64>),
}

/// The settings of a support vector machine. Standardise the data first.
///
/// ```
/// use cantus_classify::{Fit, Kernel, Predict, SvmParams};
/// use ndarray::array;
///
/// let corners = array![[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]];
/// let mut params = SvmParams::new(Kernel::Rbf { gamma: None });
/// params.c = 10.0;
/// let classifier = params.fit(corners.view(), &["same", "same", "different", "different"])?;
/// assert_eq!(classifier.predict(array![[0.9, 0.1]].view())?, ["different"]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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

/// A row in the training data of one machine.
#[derive(Clone, Copy)]
struct Example {
    row: usize,
    /// The cost of an error on it: positive in the pair's first class, and negative in its second.
    bound: f64,
}

/// What all machines of one fit share.
struct Trainer<'a, T> {
    frames: ArrayView2<'a, T>,
    gamma: Option<f64>,
    tolerance: f64,
}

impl SvmParams {
    /// A cost of 1, equal weights, no calibration and a tolerance of 0.001.
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, c: 1.0, class_weights: ClassWeights::Equal, calibrated: false, tolerance: 1e-3 }
    }

    /// The cost of an error in each class.
    fn costs(&self, classes: &Classes) -> Result<Vec<f64>, Error> {
        let balancing =
            |rows: &Vec<usize>| classes.of_row.len() as f64 / (classes.count() * rows.len()) as f64;
        let factors = match &self.class_weights {
            ClassWeights::Equal => vec![1.0; classes.count()],
            ClassWeights::Balanced => classes.rows.iter().map(balancing).collect(),
            ClassWeights::Given(factors) => factors.clone(),
        };
        check_setting(factors.len() == classes.count(), "class_weights", "one for each class")?;
        let costs: Vec<f64> = factors.iter().map(|factor| self.c * factor).collect();
        let are_valid = costs.iter().all(|cost| (1e-12..1e12).contains(cost));
        check_setting(are_valid, "c", "from 1e-12 to 1e12, also when multiplied by a class's weight")?;
        Ok(costs)
    }

    fn fit_classes<T: Real>(&self, frames: ArrayView2<T>, classes: &Classes) -> Result<Svm<T>, Error> {
        check_class_count(classes.count(), MAX_CLASSES)?;
        check_setting(self.tolerance > 0.0, "tolerance", "positive")?;
        let costs = self.costs(classes)?;
        let gamma = self.kernel.gamma(frames)?;
        let origin = mean(frames).mapv(T::of);
        let centred = &frames - &origin;
        let trainer = Trainer { frames: centred.view(), gamma, tolerance: self.tolerance };

        let mut machines = Vec::new();
        for (first, second) in pairs(classes.count()) {
            let positives = classes.rows[first].iter().map(|&row| Example { row, bound: costs[first] });
            let negatives = classes.rows[second].iter().map(|&row| Example { row, bound: -costs[second] });
            let fills_folds = positives.len() >= FOLDS && negatives.len() >= FOLDS;
            let examples: Vec<Example> = positives.chain(negatives).collect();
            let mut machine = trainer.machine(&examples)?;
            if self.calibrated && fills_folds {
                machine.sigmoid = trainer.calibration(&examples)?;
            }
            machines.push(machine);
        }
        let vectors = trainer.gather_support_vectors(&mut machines);
        Ok(Svm { gamma, origin, vectors, classes: classes.count(), machines })
    }
}

impl<T: Real, L: Label> Fit<T, L> for SvmParams {
    type Model = Classifier<Svm<T>, L>;

    fn fit(&self, frames: ArrayView2<T>, labels: &[L]) -> Result<Self::Model, Error> {
        Classifier::fit_with(frames, labels, |classes| self.fit_classes(frames, classes))
    }
}

impl<T: Real> Trainer<'_, T> {
    fn frames_of(&self, examples: &[Example]) -> Array2<T> {
        let rows: Vec<usize> = examples.iter().map(|example| example.row).collect();
        self.frames.select(Axis(0), &rows)
    }

    /// A machine whose weights name rows of the training data.
    fn machine(&self, examples: &[Example]) -> Result<Machine<T>, Error> {
        let bounds: Vec<f64> = examples.iter().map(|example| example.bound).collect();
        let solution = solve(self.frames_of(examples).view(), &bounds, self.gamma, self.tolerance)?;
        let mut weights = Vec::new();
        for (example, weight) in examples.iter().zip(solution.weights) {
            if weight != 0.0 {
                weights.push((example.row, T::of(weight)));
            }
        }
        Ok(Machine { weights, bias: T::of(solution.bias), sigmoid: Sigmoid::UNCALIBRATED })
    }

    /// The rows that any machine uses, each once. The machines' weights then name rows of the result.
    fn gather_support_vectors(&self, machines: &mut [Machine<T>]) -> Array2<T> {
        let mut used_rows = Vec::new();
        let mut places = vec![None; self.frames.nrows()];
        for (row, _) in machines.iter_mut().flat_map(|machine| &mut machine.weights) {
            let place = *places[*row].get_or_insert(used_rows.len());
            if place == used_rows.len() {
                used_rows.push(*row);
            }
            *row = place;
        }
        self.frames.select(Axis(0), &used_rows)
    }

    /// Fits a sigmoid to the decisions on each fold by a machine that was fitted to the others.
    fn calibration(&self, examples: &[Example]) -> Result<Sigmoid, Error> {
        let mut outcomes = Vec::new();
        for fold in 0..FOLDS {
            let mut training = Vec::new();
            let mut held_out = Vec::new();
            for (index, &example) in examples.iter().enumerate() {
                if index % FOLDS == fold { held_out.push(example) } else { training.push(example) }
            }
            let mut machines = [self.machine(&training)?];
            let vectors = self.gather_support_vectors(&mut machines);
            let decisions = decide(self.gamma, vectors.view(), &machines, self.frames_of(&held_out).view())?;
            for (decision, example) in decisions.iter().zip(held_out) {
                outcomes.push(Outcome { decision: decision.widen(), is_positive: example.bound > 0.0 });
            }
        }
        Ok(Sigmoid::fit(&outcomes))
    }
}
