//! From decisions to probabilities.

use ndarray::{Array1, Array2, array};
use serde::{Deserialize, Serialize};

/// The most steps of Newton's method.
const NEWTON_STEPS: usize = 50;
/// The most times that one step is halved in search of a lower loss.
const HALVINGS: i32 = 20;
/// The fit ends when no step lowers the loss by this much.
const LEAST_IMPROVEMENT: f64 = 1e-9;
/// Added to the Hessian's diagonal, which keeps it invertible when all decisions are the same.
const RIDGE: f64 = 1e-12;
/// The most passes of pairwise coupling.
const COUPLING_PASSES: usize = 100;
/// Coupling ends when no class is further from its optimum than this over the number of classes.
const COUPLING_TOLERANCE: f64 = 1e-3;

/// A machine's decision on a row that it was not fitted to, and the truth.
pub struct Outcome {
    pub decision: f64,
    pub is_positive: bool,
}

/// A decision, and the probability that it should be given.
struct Target {
    decision: f64,
    probability: f64,
}

/// The logistic function of `slope * decision + offset`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sigmoid {
    slope: f64,
    offset: f64,
}

impl Sigmoid {
    /// Gives a row on the margin a probability of 0.88.
    pub const UNCALIBRATED: Self = Self { slope: 2.0, offset: 0.0 };

    fn logit(self, decision: f64) -> f64 {
        self.slope * decision + self.offset
    }

    pub fn probability(self, decision: f64) -> f64 {
        (1.0 + (-self.logit(decision)).exp()).recip()
    }

    /// Platt scaling (Platt, 1999): Newton's method on the cross-entropy, with targets that stop short of 0 and 1
    /// so that separable classes do not give an infinite slope.
    pub fn fit(outcomes: &[Outcome]) -> Self {
        let positives = outcomes.iter().filter(|outcome| outcome.is_positive).count() as f64;
        let negatives = outcomes.len() as f64 - positives;
        let high = (positives + 1.0) / (positives + 2.0);
        let low = 1.0 / (negatives + 2.0);
        let target = |outcome: &Outcome| Target {
            decision: outcome.decision,
            probability: if outcome.is_positive { high } else { low },
        };
        let targets: Vec<Target> = outcomes.iter().map(target).collect();

        let mut best = Self { slope: 0.0, offset: ((positives + 1.0) / (negatives + 1.0)).ln() };
        for _ in 0..NEWTON_STEPS {
            let Some(better) = best.improved(&targets) else { break };
            best = better;
        }
        best
    }

    fn cross_entropy(self, targets: &[Target]) -> f64 {
        let loss = |target: &Target| {
            let logit = self.logit(target.decision);
            cantus_math::log_add(0.0, logit) - target.probability * logit
        };
        targets.iter().map(loss).sum()
    }

    /// One step of Newton's method, halved until it lowers the loss.
    fn improved(self, targets: &[Target]) -> Option<Self> {
        let mut offset_gradient = 0.0;
        let mut slope_gradient = 0.0;
        let mut offset_curvature = RIDGE;
        let mut mixed_curvature = 0.0;
        let mut slope_curvature = RIDGE;
        for target in targets {
            let probability = self.probability(target.decision);
            let error = probability - target.probability;
            let variance = probability * (1.0 - probability);
            offset_gradient += error;
            slope_gradient += error * target.decision;
            offset_curvature += variance;
            mixed_curvature += variance * target.decision;
            slope_curvature += variance * target.decision * target.decision;
        }
        let determinant = offset_curvature * slope_curvature - mixed_curvature * mixed_curvature;
        let slope_step =
            (offset_curvature * slope_gradient - mixed_curvature * offset_gradient) / determinant;
        let offset_step =
            (slope_curvature * offset_gradient - mixed_curvature * slope_gradient) / determinant;

        let loss = self.cross_entropy(targets);
        for halvings in 0..HALVINGS {
            let share = 0.5_f64.powi(halvings);
            let next =
                Self { slope: self.slope - share * slope_step, offset: self.offset - share * offset_step };
            if next.cross_entropy(targets) < loss - LEAST_IMPROVEMENT {
                return Some(next);
            }
        }
        None
    }
}

/// Pairwise coupling (Wu, Lin and Weng, 2004, second method): the classes' probabilities that agree best with the
/// probabilities that each row's class beats each column's. It minimises `p'Qp` one class at a time.
pub fn coupled(wins: &Array2<f64>) -> Array1<f64> {
    let classes = wins.nrows();
    if classes == 2 {
        return array![wins[[0, 1]], wins[[1, 0]]];
    }
    let quadratic_form = Array2::from_shape_fn(wins.dim(), |(i, j)| {
        if i == j { wins.column(i).dot(&wins.column(i)) } else { -wins[[i, j]] * wins[[j, i]] }
    });
    let mut probabilities = Array1::from_elem(classes, 1.0 / classes as f64);
    for _ in 0..COUPLING_PASSES {
        let mut gradient = quadratic_form.dot(&probabilities);
        let mut largest_gap = 0.0_f64;
        for class in 0..classes {
            // At the optimum, every class's gradient equals the objective.
            let gap = probabilities.dot(&gradient) - gradient[class];
            let change = gap / quadratic_form[[class, class]];
            probabilities[class] += change;
            gradient.scaled_add(change, &quadratic_form.row(class));
            probabilities /= 1.0 + change;
            gradient /= 1.0 + change;
            largest_gap = largest_gap.max(gap.abs());
        }
        if largest_gap < COUPLING_TOLERANCE / classes as f64 {
            break;
        }
    }
    probabilities
}
