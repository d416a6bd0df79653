//! Forward-backward. Values are kept as logs, but each frame's sums are taken over probabilities relative to the
//! frame's best, so that a frame needs an exponential for each state and not for each pair. A sum that underflows
//! that way is taken again in logs.

use cantus_math::log_sum_exp;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Zip};
use serde::{Deserialize, Serialize};

use super::model::Hmm;
use crate::scores::Rows;
use crate::{Error, FrameScores};

/// A sum of relative probabilities below this may have lost terms to underflow.
const MIN_SUM: f64 = 1e-250;

/// The result of forward-backward.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Posteriors {
    /// The probability of each state, frames by states.
    pub states: Array2<f64>,
    /// The expected number of moves from each state (row) to each (column).
    pub transitions: Array2<f64>,
    /// The natural log of the frames' probability.
    pub log_likelihood: f64,
}

/// Log weights as probabilities relative to the largest.
struct Relative {
    probabilities: Array1<f64>,
    log_scale: f64,
}

impl Relative {
    fn new(logs: ArrayView1<f64>) -> Self {
        // The floor keeps a row without any possible state free of NaN.
        let log_scale = logs.fold(f64::MIN, |best, &log| best.max(log));
        Self { probabilities: logs.mapv(|log| (log - log_scale).exp()), log_scale }
    }
}

/// `ln(matrix · exp(logs))`.
fn log_product(matrix: ArrayView2<f64>, logs: ArrayView1<f64>) -> Array1<f64> {
    let relative = Relative::new(logs);
    Zip::from(matrix.rows()).map_collect(|row| {
        let sum = row.dot(&relative.probabilities);
        if sum > MIN_SUM {
            return sum.ln() + relative.log_scale;
        }
        let possible = row.iter().zip(logs).filter(|(probability, _)| **probability > 0.0);
        log_sum_exp(possible.map(|(probability, log)| probability.ln() + log))
    })
}

impl Hmm {
    /// The natural log of the frames' probability, summed over all paths (the forward algorithm).
    ///
    /// # Errors
    /// As for [`Self::viterbi`].
    pub fn log_likelihood(&self, scores: &dyn FrameScores) -> Result<f64, Error> {
        let (_, log_likelihood) = self.forward(self.emissions(scores)?)?;
        Ok(log_likelihood)
    }

    /// The probabilities of states and moves, given all the frames.
    ///
    /// # Errors
    /// As for [`Self::viterbi`].
    pub fn forward_backward(&self, scores: &dyn FrameScores) -> Result<Posteriors, Error> {
        let emissions = self.emissions(scores)?;
        let (forward, log_likelihood) = self.forward(emissions.clone())?;
        // Starting from minus the total makes forward plus backward a log posterior.
        let mut backward = Array2::from_elem(forward.dim(), -log_likelihood);
        let mut transitions = Array2::zeros(self.transitions().dim());
        for frame in (1..scores.frames()).rev() {
            let future = &emissions.row(frame) + &backward.row(frame);
            backward.row_mut(frame - 1).assign(&log_product(self.transitions(), future.view()));
            self.count_moves(forward.row(frame - 1), future.view(), &mut transitions);
        }
        Ok(Posteriors { states: (forward + backward).mapv(f64::exp), transitions, log_likelihood })
    }

    fn emissions(&self, scores: &dyn FrameScores) -> Result<Array2<f64>, Error> {
        let mut rows = Rows::new(scores, self.states())?;
        let mut emissions = Array2::zeros((scores.frames(), self.states()));
        for (frame, out) in emissions.rows_mut().into_iter().enumerate() {
            for (out, &score) in out.into_iter().zip(rows.get(frame)?) {
                *out = f64::from(score);
            }
        }
        Ok(emissions)
    }

    /// Turns emissions into the log probability of each state with all frames up to its own, and gives the total.
    fn forward(&self, mut table: Array2<f64>) -> Result<(Array2<f64>, f64), Error> {
        let moves_into = self.transitions().t().as_standard_layout().into_owned();
        let mut arrivals = self.start().mapv(f64::ln);
        for mut row in table.rows_mut() {
            row += &arrivals;
            arrivals = log_product(moves_into.view(), row.view());
        }
        let log_likelihood = log_sum_exp(table.row(table.nrows() - 1).iter().copied());
        if log_likelihood.is_finite() {
            Ok((table, log_likelihood))
        } else {
            Err(Error::NoPath(table.nrows()))
        }
    }

    /// Adds the posterior of each move between two frames, from the log weights of the paths before and after it.
    fn count_moves(&self, past: ArrayView1<f64>, future: ArrayView1<f64>, counts: &mut Array2<f64>) {
        let transitions = self.transitions();
        let relative = Relative::new(future);
        for (from, mut counts) in counts.rows_mut().into_iter().enumerate() {
            let moves = Zip::from(&mut counts).and(transitions.row(from));
            let factor = (past[from] + relative.log_scale).exp();
            if factor < MIN_SUM.recip() {
                moves
                    .and(&relative.probabilities)
                    .for_each(|count, step, after| *count += factor * step * after);
            } else {
                moves
                    .and(future)
                    .for_each(|count, step, after| *count += (past[from] + step.ln() + after).exp());
            }
        }
    }
}
