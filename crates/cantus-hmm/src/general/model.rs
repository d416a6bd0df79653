use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::{check_index, check_setting, check_size};

/// The most states of a model that is built from their number alone. Their transitions take 128 MB.
const MAX_STATES: usize = 4096;
/// How far from 1 a sum of probabilities may be.
const TOLERANCE: f64 = 1e-6;

/// The start and transition probabilities of a hidden Markov model. State `i` uses column `i` of the scores, which
/// may come from any model. [`GaussianHmm`](crate::GaussianHmm) also holds the densities.
///
/// ```
/// use ndarray::array;
///
/// let hmm = cantus_hmm::Hmm::new(array![0.5, 0.5], array![[0.9, 0.1], [0.1, 0.9]])?;
/// let flickering = array![[0.0, -1.0], [-1.0, 0.0], [0.0, -1.0]];
/// assert_eq!(hmm.viterbi(&flickering)?.states, [0, 0, 0]);
/// assert!(hmm.forward_backward(&flickering)?.states[[1, 0]] > 0.5);
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Array1<f64>, Array2<f64>)", into = "(Array1<f64>, Array2<f64>)")]
pub struct Hmm {
    start: Array1<f64>,
    transitions: Array2<f64>,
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

fn is_distribution(probabilities: ArrayView1<f64>) -> bool {
    probabilities.iter().all(|&probability| probability >= 0.0)
        && (probabilities.sum() - 1.0).abs() < TOLERANCE
}

fn check_states(states: usize) -> Result<(), Error> {
    check_setting((1..=MAX_STATES).contains(&states), "the number of states", "from 1 to 4096")
}

impl Hmm {
    /// `transitions[[i, j]]` is the probability of moving from state `i` to state `j`.
    ///
    /// # Errors
    /// Unless `transitions` is states by states, and `start` and each of its rows are probabilities that sum to 1.
    pub fn new(start: Array1<f64>, transitions: Array2<f64>) -> Result<Self, Error> {
        check_size("rows of transitions", start.len(), transitions.nrows())?;
        check_size("columns of transitions", start.len(), transitions.ncols())?;
        if !is_distribution(start.view()) || !transitions.rows().into_iter().all(is_distribution) {
            return Err(Error::NotProbabilities);
        }
        Ok(Self { start, transitions: transitions.as_standard_layout().into_owned() })
    }

    /// A model in which every start and every move is equally likely.
    ///
    /// # Errors
    /// Unless there are 1 to 4,096 states.
    pub fn uniform(states: usize) -> Result<Self, Error> {
        Self::from_sequences(states, [])
    }

    /// Counts the moves in known sequences of states, with one more of each so that none is ruled out.
    ///
    /// # Errors
    /// Unless there are 1 to 4,096 `states`, and the sequences hold only those.
    pub fn from_sequences<'a>(
        states: usize,
        sequences: impl IntoIterator<Item = &'a [usize]>,
    ) -> Result<Self, Error> {
        check_states(states)?;
        let mut counts = Array2::<f64>::ones((states, states));
        for sequence in sequences {
            for &[from, to] in sequence.array_windows() {
                check_index("state", from.max(to), states)?;
                counts[[from, to]] += 1.0;
            }
        }
        let totals = counts.sum_axis(Axis(1));
        let start = &totals / totals.sum();
        Self::new(start, counts / totals.insert_axis(Axis(1)))
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.start.len()
    }

    /// The probability of starting in each state.
    pub fn start(&self) -> ArrayView1<'_, f64> {
        self.start.view()
    }

    /// The transition probabilities, from row to column.
    pub fn transitions(&self) -> ArrayView2<'_, f64> {
        self.transitions.view()
    }
}
