//! One step of expectation maximisation for an HMM with a Gaussian mixture in each state.

use cantus_classify::{Gmm, GmmBank, GmmStats};
use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1};

use super::model::Hmm;
use crate::Error;
use crate::error::check_size;

/// Replaces probabilities by the shares of `counts`. Without any counts they stay as they are.
fn reestimate(mut probabilities: ArrayViewMut1<f64>, counts: ArrayView1<f64>) {
    let total = counts.sum();
    if total > f64::MIN_POSITIVE {
        probabilities.assign(&(&counts / total));
    }
}

impl Hmm {
    /// One Baum-Welch step over `sequences`, each frames by dimensions: the new model, the new mixtures, and the
    /// natural-log likelihood before the step. No variance falls below its dimension's `floor`.
    ///
    /// [`GaussianHmmParams::fit`](crate::GaussianHmmParams::fit) starts a model and repeats this until it converges.
    ///
    /// # Errors
    /// Unless each state has a mixture of the frames' dimensions, and each sequence has finite frames and a path.
    pub fn baum_welch<T: Real>(
        &self,
        mixtures: &[Gmm<T>],
        sequences: &[ArrayView2<T>],
        floor: ArrayView1<f64>,
    ) -> Result<(Self, Vec<Gmm<T>>, f64), Error> {
        check_size("mixtures", self.states(), mixtures.len())?;
        let bank = GmmBank::new(mixtures)?;
        let mut stats: Vec<GmmStats> = mixtures.iter().map(GmmStats::new).collect();
        let mut starts = Array1::zeros(self.states());
        let mut moves = Array2::zeros(self.transitions().dim());
        let mut log_likelihood = 0.0;
        for &frames in sequences {
            let posteriors = self.forward_backward(&bank.log_likelihoods(frames)?)?;
            for (state, stats) in stats.iter_mut().enumerate() {
                let weights = posteriors.states.column(state).mapv(T::of);
                stats.add(&mixtures[state], frames, Some(weights.view()))?;
            }
            starts += &posteriors.states.row(0);
            moves += &posteriors.transitions;
            log_likelihood += posteriors.log_likelihood;
        }

        let mut start = self.start().to_owned();
        reestimate(start.view_mut(), starts.view());
        let mut transitions = self.transitions().to_owned();
        for (row, counts) in transitions.rows_mut().into_iter().zip(moves.rows()) {
            reestimate(row, counts);
        }
        let updated = stats.iter().zip(mixtures).map(|(stats, mixture)| stats.update(mixture, floor));
        Ok((Self::new(start, transitions)?, updated.collect::<Result<_, _>>()?, log_likelihood))
    }
}
