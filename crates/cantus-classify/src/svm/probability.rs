//! From decisions to probabilities.

use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sigmoid {
    slope: f64,
    offset: f64,
}

impl Sigmoid {
    pub const PLAIN: Self = Self { slope: 2.0, offset: 0.0 };

    pub fn chance(self, decision: f64) -> f64 {
        (1.0 + (-self.slope * decision - self.offset).exp()).recip()
    }

    /// Newton's method on the cross-entropy with Platt's softened targets.
    pub fn fit(outcomes: &[(f64, bool)]) -> Self {
        let positives = outcomes.iter().filter(|outcome| outcome.1).count() as f64;
        let negatives = outcomes.len() as f64 - positives;
        let target =
            |positive| if positive { (positives + 1.0) / (positives + 2.0) } else { 1.0 / (negatives + 2.0) };
        let loss = |sigmoid: Self| {
            let logits = outcomes
                .iter()
                .map(|&(decision, positive)| (sigmoid.slope * decision + sigmoid.offset, positive));
            logits
                .map(|(logit, positive)| cantus_math::log_add(0.0, logit) - target(positive) * logit)
                .sum::<f64>()
        };
        let mut best = Self { slope: 0.0, offset: ((positives + 1.0) / (negatives + 1.0)).ln() };
        for _ in 0..50 {
            let [mut g0, mut g1, mut h0, mut h1, mut h2] = [0.0, 0.0, 1e-12, 0.0, 1e-12];
            for &(x, positive) in outcomes {
                let chance = best.chance(x);
                let (miss, curve) = (chance - target(positive), chance * (1.0 - chance));
                [g0, g1, h0, h1, h2] =
                    [g0 + miss, g1 + miss * x, h0 + curve, h1 + curve * x, h2 + curve * x * x];
            }
            let (determinant, before) = (h0 * h2 - h1 * h1, loss(best));
            let moved = |halvings| {
                let share = 0.5_f64.powi(halvings) / determinant;
                Self {
                    slope: best.slope - share * (h0 * g1 - h1 * g0),
                    offset: best.offset - share * (h2 * g0 - h1 * g1),
                }
            };
            let Some(better) = (0..20).map(moved).find(|&next| loss(next) < before - 1e-9) else { break };
            best = better;
        }
        best
    }
}

/// The classes' probabilities that agree best with the chances that each row's class beats each column's (Wu, Lin
/// and Weng, 2004, second method).
pub fn coupled(wins: &Array2<f64>) -> Array1<f64> {
    let count = wins.nrows();
    if count == 2 {
        return ndarray::array![wins[[0, 1]], wins[[1, 0]]];
    }
    let entry = |(i, j): (usize, usize)| {
        if i == j { wins.column(i).dot(&wins.column(i)) } else { -wins[[i, j]] * wins[[j, i]] }
    };
    let (matrix, mut chances) =
        (Array2::from_shape_fn(wins.dim(), entry), Array1::from_elem(count, 1.0 / count as f64));
    for _ in 0..100 {
        let (mut pulls, mut largest) = (matrix.dot(&chances), 0.0_f64);
        for class in 0..count {
            let gap = chances.dot(&pulls) - pulls[class];
            let change = gap / matrix[[class, class]];
            chances[class] += change;
            pulls.scaled_add(change, &matrix.row(class));
            chances /= 1.0 + change;
            pulls /= 1.0 + change;
            largest = largest.max(gap.abs());
        }
        if largest < 1e-3 / count as f64 {
            break;
        }
    }
    chances
}
