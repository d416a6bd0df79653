//! Models in which any state may follow any other (Rabiner, 1989).

use cantus_classify::{Gmm, GmmBank, GmmStats};
use cantus_math::{Real, log_sum_exp, vectorised};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::scores::Rows;
use crate::{Error, FrameScores, Path, require};

/// The start and transition probabilities of a hidden Markov model. State `i` uses column `i` of the scores.
///
/// ```
/// use ndarray::array;
///
/// let hmm = cantus_hmm::Hmm::new(array![0.5, 0.5], array![[0.9, 0.1], [0.1, 0.9]])?;
/// let flickering = array![[0.0, -1.0], [-1.0, 0.0], [0.0, -1.0]];
/// assert_eq!(hmm.viterbi(&flickering)?.states, [0, 0, 0]);
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Array1<f64>, Array2<f64>)", into = "(Array1<f64>, Array2<f64>)")]
pub struct Hmm {
    start: Array1<f64>,
    transitions: Array2<f64>,
}

/// The result of forward-backward.
#[derive(Debug, Clone, PartialEq)]
pub struct Posteriors {
    /// The probability of each state, frames by states.
    pub states: Array2<f64>,
    /// The expected number of moves from each state (row) to each (column).
    pub transitions: Array2<f64>,
    /// The log probability of the frames.
    pub log_likelihood: f64,
}

impl TryFrom<(Array1<f64>, Array2<f64>)> for Hmm {
    type Error = Error;

    fn try_from((start, transitions): (Array1<f64>, Array2<f64>)) -> Result<Self, Error> {
        Self::new(start, transitions)
    }
}

impl From<Hmm> for (Array1<f64>, Array2<f64>) {
    fn from(hmm: Hmm) -> Self {
        (hmm.start, hmm.transitions)
    }
}

/// The best way into each state from `first` on, in groups that stay in registers.
#[inline(always)]
fn best_arrivals<const N: usize>(paths: &[f32], moves: &[f32], first: usize, groups: &mut [[f32; N]]) {
    for (index, group) in groups.iter_mut().enumerate() {
        let mut best = [f32::NEG_INFINITY; N];
        for (&from, weights) in paths.iter().zip(moves.chunks_exact(moves.len() / paths.len())) {
            for (best, weight) in best.iter_mut().zip(&weights[first + index * N..][..N]) {
                *best = best.max(from + weight);
            }
        }
        *group = best;
    }
}

impl Hmm {
    /// `transitions[[i, j]]` is the probability of moving from state `i` to state `j`.
    pub fn new(start: Array1<f64>, transitions: Array2<f64>) -> Result<Self, Error> {
        require(transitions.dim() == (start.len(), start.len()), "the transitions must be states by states")?;
        let is_distribution =
            |row: ArrayView1<f64>| row.iter().all(|&p| p >= 0.0) && (row.sum() - 1.0).abs() < 1e-6;
        require(
            transitions.rows().into_iter().chain([start.view()]).all(is_distribution),
            "probabilities must sum to 1",
        )?;
        Ok(Self { start, transitions: transitions.as_standard_layout().into_owned() })
    }

    /// Counts the moves in known sequences of `states` states, with one more of each so that none is ruled out.
    pub fn from_sequences<'a>(
        states: usize,
        sequences: impl IntoIterator<Item = &'a [usize]>,
    ) -> Result<Self, Error> {
        require((1..=4096).contains(&states), "there must be between 1 and 4096 states")?;
        let mut counts = Array2::<f64>::ones((states, states));
        for &[from, to] in sequences.into_iter().flat_map(<[usize]>::array_windows) {
            *counts.get_mut((from, to)).ok_or(Error::Invalid("a sequence holds an unknown state"))? += 1.0;
        }
        let totals = counts.sum_axis(Axis(1));
        Self::new(&totals / totals.sum(), counts / totals.insert_axis(Axis(1)))
    }

    /// The probability of starting in each state.
    pub fn start(&self) -> ArrayView1<'_, f64> {
        self.start.view()
    }

    /// The transition probabilities, from row to column.
    pub fn transitions(&self) -> ArrayView2<'_, f64> {
        self.transitions.view()
    }

    fn emissions(&self, scores: &dyn FrameScores) -> Result<Array2<f64>, Error> {
        let mut rows = Rows::new(scores, self.start.len())?;
        let mut all = Array2::zeros((scores.frames(), self.start.len()));
        for (frame, mut out) in all.rows_mut().into_iter().enumerate() {
            out.iter_mut().zip(rows.get(frame)?).for_each(|(out, &score)| *out = score.into());
        }
        Ok(all)
    }

    /// The most probable sequence of states.
    pub fn viterbi(&self, scores: &dyn FrameScores) -> Result<Path, Error> {
        const LANES: usize = 16;
        let (size, frames) = (self.start.len(), scores.frames());
        let (mut rows, width) = (Rows::new(scores, size)?, size.next_multiple_of(LANES));
        let mut moves = Array2::zeros((size, width));
        moves
            .slice_mut(s![.., ..size])
            .zip_mut_with(&self.transitions, |weight, &chance| *weight = chance as f32);
        f32::ln_in_place(moves.as_slice_mut().unwrap_or_default());
        let out_of = moves.as_slice().unwrap_or_default();
        // Each frame's scores are kept below their best, where 32 bits are precise enough.
        let (mut table, mut score) = (Vec::<f32>::with_capacity(frames * size), 0.0);
        let mut arrivals: Vec<f32> = self.start.iter().map(|chance| chance.ln() as f32).collect();
        arrivals.resize(width, f32::NEG_INFINITY);
        for frame in 0..frames {
            cantus_math::add_scaled(&mut arrivals[..size], 1.0, rows.get(frame)?);
            let peak = Some(cantus_math::max(&arrivals))
                .filter(|peak| peak.is_finite())
                .ok_or(Error::NoPath(frames))?;
            score += f64::from(peak);
            vectorised! {
                table.extend(arrivals[..size].iter().map(|arrival| arrival - peak));
                let (wide, rest) = arrivals.as_chunks_mut::<{ 4 * LANES }>();
                let done = 4 * LANES * wide.len();
                best_arrivals(&table[frame * size..], out_of, 0, wide);
                best_arrivals::<LANES>(&table[frame * size..], out_of, done, rest.as_chunks_mut().0);
            }
        }
        let (into, mut states, mut next) =
            (moves.t().as_standard_layout().into_owned(), vec![0; frames], None);
        for (state, row) in states.iter_mut().zip(table.chunks_exact_mut(size)).rev() {
            cantus_math::add_scaled(
                row,
                1.0,
                next.and_then(|next| into.row(next).to_slice()).unwrap_or_default(),
            );
            next = cantus_math::argmax(row);
            *state = next.unwrap_or(0);
        }
        Ok(Path { states, score })
    }

    /// The probabilities of states and moves, given all the frames.
    pub fn forward_backward(&self, scores: &dyn FrameScores) -> Result<Posteriors, Error> {
        let (emissions, moves) = (self.emissions(scores)?, self.transitions.mapv(f64::ln));
        let across = |weights: ArrayView1<f64>, known: ArrayView1<f64>| {
            log_sum_exp(weights.iter().zip(known).map(|(a, b)| a + b))
        };
        let mut forward = emissions.clone();
        forward.row_mut(0).zip_mut_with(&self.start, |score, start| *score += start.ln());
        for frame in 1..scores.frames() {
            let arrivals = moves.map_axis(Axis(0), |into| across(into, forward.row(frame - 1)));
            forward.row_mut(frame).scaled_add(1.0, &arrivals);
        }
        let log_likelihood = log_sum_exp(forward.row(scores.frames() - 1).iter().copied());
        if !log_likelihood.is_finite() {
            return Err(Error::NoPath(scores.frames()));
        }
        let (mut backward, mut transitions) = (Array2::zeros(forward.dim()), Array2::zeros(moves.dim()));
        for frame in (1..scores.frames()).rev() {
            let future = &emissions.row(frame) + &backward.row(frame);
            backward
                .row_mut(frame - 1)
                .assign(&moves.map_axis(Axis(1), |out_of| across(out_of, future.view())));
            for ((from, to), count) in transitions.indexed_iter_mut() {
                *count +=
                    (forward[[frame - 1, from]] + moves[[from, to]] + future[to] - log_likelihood).exp();
            }
        }
        Ok(Posteriors {
            states: (forward + backward - log_likelihood).mapv(f64::exp),
            transitions,
            log_likelihood,
        })
    }

    /// One Baum-Welch step over `sequences`: the new model, the new mixtures, and the log likelihood before
    /// the step. No variance falls below its dimension's `floor`.
    pub fn baum_welch<T: Real>(
        &self,
        mixtures: &[Gmm<T>],
        sequences: &[ArrayView2<T>],
        floor: ArrayView1<f64>,
    ) -> Result<(Self, Vec<Gmm<T>>, f64), Error> {
        require(mixtures.len() == self.start.len(), "each state needs a mixture")?;
        let bank = GmmBank::new(mixtures)?;
        let mut stats: Vec<GmmStats> = mixtures.iter().map(GmmStats::new).collect();
        let (mut start, mut transitions) =
            (Array1::zeros(self.start.dim()), Array2::zeros(self.transitions.dim()));
        let mut log_likelihood = 0.0;
        for &frames in sequences {
            let posteriors = self.forward_backward(&bank.log_likelihoods(frames)?)?;
            for ((stats, mixture), weights) in stats.iter_mut().zip(mixtures).zip(posteriors.states.columns())
            {
                stats.add(mixture, frames, Some(weights.mapv(T::of).view()))?;
            }
            start += &posteriors.states.row(0);
            transitions += &posteriors.transitions;
            log_likelihood += posteriors.log_likelihood;
        }
        // A state that was never left keeps its old row.
        let mut next = self.clone();
        let counts = transitions.rows().into_iter().chain([start.view()]);
        for (mut row, counts) in
            next.transitions.rows_mut().into_iter().chain([next.start.view_mut()]).zip(counts)
        {
            if counts.sum() > f64::MIN_POSITIVE {
                row.assign(&(&counts / counts.sum()));
            }
        }
        let updated = stats.iter().zip(mixtures).map(|(stats, mixture)| stats.update(mixture, floor));
        Ok((next, updated.collect::<Result<_, _>>()?, log_likelihood))
    }
}
