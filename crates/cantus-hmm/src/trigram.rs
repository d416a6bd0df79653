//! The forward algorithm over a trigram of units (Rabiner, 1989, with his scaling in place of logarithms).
//!
//! Each state of each unit holds a row of probabilities, one for every unit that may have come before. A frame moves
//! those rows through the unit, and what leaves it is spread over the next units by the trigram.

use cantus_math::{Real, vectorised};

use crate::error::{check_limit, check_size, require};
use crate::scores::Rows;
use crate::unit::columns_needed;
use crate::{Error, FrameScores, Unit};

/// Rows are padded to whole vectors of this many values.
const LANES: usize = 16;
type Vector = [f32; LANES];
const ZEROS: Vector = [0.0; LANES];

/// The table grows with the cube of the units: this many take 64 MB.
const MAX_UNITS: usize = 256;
/// The least natural-log score that a class counts as having, beside its frame's best, so that no frame rules
/// every path out.
const MIN_SCORE: f32 = -20.0;
/// Added to every path's probability, so that none becomes a slow subnormal number.
const NEGLIGIBLE: f32 = 1e-20;

/// The probability of each unit after each pair of units, such as a language's phonotactics.
///
/// It gives a recording's likelihood summed over every sequence of units. The best path alone favours the model with
/// the fewest likely units wherever the sound says little.
///
/// ```
/// use cantus_hmm::{Unit, UnitTrigram};
/// use ndarray::array;
///
/// let units = [Unit::chain([0], 0.1), Unit::chain([1], 0.1)];
/// let alternating = UnitTrigram::from_fn(2, |_, unit, next| if next == unit { 1.0 } else { 9.0 })?;
/// let repeating = UnitTrigram::from_fn(2, |_, unit, next| if next == unit { 9.0 } else { 1.0 })?;
/// let scores = array![[0.0_f32, -5.0], [-5.0, 0.0], [0.0, -5.0], [-5.0, 0.0]];
/// assert!(alternating.log_likelihood(&units, &scores)? > repeating.log_likelihood(&units, &scores)?);
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
#[doc(alias = "phonotactic", alias = "forward")]
#[derive(Debug, Clone)]
pub struct UnitTrigram {
    units: usize,
    /// The vectors in a row with a value for each unit.
    vectors: usize,
    /// Indexed by the unit, a vector of next units, and the unit before.
    table: Vec<Vector>,
}

/// A state's column and its moves, as probabilities.
struct Moves {
    column: usize,
    stay: f32,
    step: f32,
    leap: f32,
}

/// A unit's moves, and the paths that are in it.
struct UnitPaths {
    states: Vec<Moves>,
    exit_step: f32,
    exit_leap: f32,
    /// Indexed by a vector of units before, and the state.
    paths: Vec<Vector>,
}

impl UnitPaths {
    fn new(unit: &Unit, vectors: usize) -> Result<Self, Error> {
        unit.check()?;
        let mut states = Vec::new();
        for (index, state) in unit.states.iter().enumerate() {
            let arrival = unit.arrival(index);
            // The first state's step comes from outside, and has been paid for.
            let step = if index == 0 { 1.0 } else { arrival.step.exp() };
            states.push(Moves {
                column: state.column,
                stay: state.stay.exp(),
                step,
                leap: arrival.leap.exp(),
            });
        }
        Ok(Self {
            paths: vec![ZEROS; vectors * states.len()],
            states,
            exit_step: unit.exit().step.exp(),
            exit_leap: unit.exit().leap.exp(),
        })
    }

    /// Moves the paths on by a frame. `flow` holds what enters the unit, and then what leaves it. The paths'
    /// probabilities are added to `totals`.
    #[inline(always)]
    fn advance(&mut self, likelihoods: &[f32], flow: &mut [Vector], totals: &mut Vector) {
        for (paths, flow) in self.paths.chunks_exact_mut(self.states.len()).zip(flow) {
            // The two states behind the present one, before this frame and after it.
            let mut old = [ZEROS, *flow];
            let mut new = [ZEROS, ZEROS];
            for (path, moves) in paths.iter_mut().zip(&self.states) {
                let before = *path;
                let likelihood = likelihoods[moves.column];
                for lane in 0..LANES {
                    let arriving = old[1][lane] * moves.step + old[0][lane] * moves.leap;
                    path[lane] = (before[lane] * moves.stay + arriving) * likelihood + NEGLIGIBLE;
                    totals[lane] += path[lane];
                }
                old = [old[1], before];
                new = [new[1], *path];
            }
            for lane in 0..LANES {
                flow[lane] = new[1][lane] * self.exit_step + new[0][lane] * self.exit_leap;
            }
        }
    }
}

impl UnitTrigram {
    /// Tabulates `weight(before, unit, next)` for `units` units. The weights after each pair are scaled to sum to 1.
    ///
    /// # Errors
    /// Unless there are 1 to 256 units, and the weights after each pair are finite, at least 0, and not all 0.
    pub fn from_fn(units: usize, mut weight: impl FnMut(usize, usize, usize) -> f32) -> Result<Self, Error> {
        require(units > 0, "a trigram needs units")?;
        check_limit("units in a trigram", units, MAX_UNITS)?;
        let vectors = units.div_ceil(LANES);
        let mut table = vec![ZEROS; units * vectors * units];
        for unit in 0..units {
            for before in 0..units {
                let weights: Vec<f32> = (0..units).map(|next| weight(before, unit, next)).collect();
                let total = cantus_math::sum(&weights);
                let is_valid = total.is_normal() && weights.iter().all(|&weight| weight >= 0.0);
                require(is_valid, "a trigram's weights must be finite, at least 0 and not all 0")?;
                for (next, weight) in weights.iter().enumerate() {
                    table[(unit * vectors + next / LANES) * units + before][next % LANES] = weight / total;
                }
            }
        }
        Ok(Self { units, vectors, table })
    }

    /// The natural log of the frames' likelihood. The recording begins with any unit after any other, and may end in
    /// any state. A score counts as at most 20 below its frame's best.
    ///
    /// # Errors
    /// If `units` are not as many as the trigram's, or are malformed; if the scores are empty, too narrow, or hold NaN.
    pub fn log_likelihood(&self, units: &[Unit], scores: &dyn FrameScores) -> Result<f64, Error> {
        check_size("units", self.units, units.len())?;
        let columns = columns_needed(units);
        let mut rows = Rows::new(scores, columns)?;
        let mut units: Vec<UnitPaths> =
            units.iter().map(|unit| UnitPaths::new(unit, self.vectors)).collect::<Result<_, _>>()?;
        // For each unit, a row by the unit before it.
        let mut flow = vec![ZEROS; self.units * self.vectors];
        for row in flow.chunks_exact_mut(self.vectors) {
            row.as_flattened_mut()[..self.units].fill(1.0 / self.units.pow(2) as f32);
        }
        // For each unit, a row by the unit after it.
        let mut leaving = flow.clone();
        let mut likelihoods = vec![0.0; columns];
        let mut log_likelihood = 0.0;
        let mut total = 1.0;
        for frame in 0..scores.frames() {
            let peak = relative_likelihoods(&rows.get(frame)?[..columns], total, &mut likelihoods);
            let mut totals = ZEROS;
            vectorised! {
                for (unit, flow) in units.iter_mut().zip(flow.chunks_exact_mut(self.vectors)) {
                    unit.advance(&likelihoods, flow, &mut totals);
                }
                self.predict(&flow, &mut leaving);
            }
            self.transpose(&leaving, &mut flow);
            total = cantus_math::sum(&totals);
            log_likelihood += f64::from(total).ln() + f64::from(peak);
        }
        if log_likelihood.is_finite() { Ok(log_likelihood) } else { Err(Error::NoPath(scores.frames())) }
    }

    /// Spreads what leaves each unit over the units that may follow.
    #[inline(always)]
    fn predict(&self, exits: &[Vector], leaving: &mut [Vector]) {
        let tables = self.table.chunks_exact(self.vectors * self.units);
        let rows = exits.chunks_exact(self.vectors).zip(leaving.chunks_exact_mut(self.vectors));
        for (table, (exits, leaving)) in tables.zip(rows) {
            for (out, by_before) in leaving.iter_mut().zip(table.chunks_exact(self.units)) {
                let mut sum = ZEROS;
                for (exit, probabilities) in exits.as_flattened().iter().zip(by_before) {
                    for lane in 0..LANES {
                        sum[lane] += exit * probabilities[lane];
                    }
                }
                *out = sum;
            }
        }
    }

    /// Turns rows by the next unit into rows by the unit before.
    fn transpose(&self, leaving: &[Vector], entering: &mut [Vector]) {
        let width = self.vectors * LANES;
        for (unit, row) in entering.as_flattened_mut().chunks_exact_mut(width).enumerate() {
            for (out, leaving) in row.iter_mut().zip(leaving.as_flattened().chunks_exact(width)) {
                *out = leaving[unit];
            }
            row[self.units..].fill(0.0);
        }
    }
}

/// Writes each class's likelihood beside the frame's best, divided by `divisor`. Returns the best's log.
fn relative_likelihoods(row: &[f32], divisor: f32, likelihoods: &mut [f32]) -> f32 {
    let peak = cantus_math::max(row);
    for (likelihood, score) in likelihoods.iter_mut().zip(row) {
        *likelihood = (score - peak).max(MIN_SCORE);
    }
    f32::exp_in_place(likelihoods);
    let scale = divisor.recip();
    for likelihood in likelihoods {
        *likelihood *= scale;
    }
    peak
}
