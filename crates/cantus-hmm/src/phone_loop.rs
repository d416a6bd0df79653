//! The free phone loop: a Viterbi search in which any unit may follow any other.

use cantus_math::vectorised;

use crate::error::{check_setting, require};
use crate::scores::{Rows, check_columns, check_row};
use crate::unit::{IMPOSSIBLE, columns_needed};
use crate::{Error, FrameScores, Unit};

/// Empty places before the first state, so that every state has two to look back at.
const LOOK_BACK: usize = 2;

/// Scores a recording as the best free sequence of units, frame by frame.
///
/// This is the garbage or filler model of keyword spotting. The right words beat it because they pay nothing for
/// choosing their units, and wrong words lose to it, however clear or murky the recording is.
///
/// ```
/// use cantus_hmm::{PhoneLoop, Unit};
/// use ndarray::array;
///
/// let units = [Unit::free(0), Unit::free(1)];
/// let scores = array![[0.0_f32, -9.0], [0.0, -9.0], [-9.0, 0.0]];
/// // Only the change of unit costs anything.
/// assert_eq!(PhoneLoop::new(&units, -2.0)?.gains(&scores)?, [0.0, 0.0, -2.0]);
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
#[doc(alias = "garbage", alias = "filler")]
#[derive(Debug, Clone)]
pub struct PhoneLoop {
    /// The states of all units in one row, so that a frame is a few vector operations.
    columns: Vec<usize>,
    columns_needed: usize,
    stay: Vec<f32>,
    step: Vec<f32>,
    leap: Vec<f32>,
    /// The weight of entering each state from outside its unit, and of leaving the unit from it.
    enter: Vec<f32>,
    exit: Vec<f32>,
    /// The best path into each state, less the best of all, after `LOOK_BACK` empty places.
    paths: Vec<f32>,
    /// The best path that has just left a unit, on the same scale.
    best_exit: f32,
    scratch: Vec<f32>,
    frame: usize,
}

impl PhoneLoop {
    /// A natural-log weight of entering a unit that suits phones: about one choice in twelve.
    pub const ENTRY: f32 = -2.5;

    /// A loop over `units`, each of which is entered with the natural-log weight `entry`. The recording may begin
    /// and end in any state.
    ///
    /// # Errors
    /// If there are no units, a unit has no states, or a weight is NaN or too large.
    pub fn new(units: &[Unit], entry: f32) -> Result<Self, Error> {
        require(!units.is_empty(), "a phone loop needs units")?;
        check_setting(entry.is_finite(), "the weight of entering a unit", "finite")?;
        let count: usize = units.iter().map(|unit| unit.states.len()).sum();
        let mut search = Self {
            columns: Vec::new(),
            columns_needed: columns_needed(units),
            stay: Vec::new(),
            step: Vec::new(),
            leap: Vec::new(),
            enter: vec![IMPOSSIBLE; count],
            exit: vec![IMPOSSIBLE; count],
            paths: vec![IMPOSSIBLE; LOOK_BACK + count],
            best_exit: 0.0,
            scratch: vec![0.0; count],
            frame: 0,
        };
        for unit in units {
            unit.check()?;
            search.add_unit(unit, entry);
        }
        search.restart();
        Ok(search)
    }

    fn add_unit(&mut self, unit: &Unit, entry: f32) {
        let first = self.columns.len();
        let last = first + unit.states.len() - 1;
        for (index, state) in unit.states.iter().enumerate() {
            let arrival = unit.arrival(index);
            self.columns.push(state.column);
            self.stay.push(state.stay);
            self.step.push(arrival.step);
            self.leap.push(arrival.leap);
        }
        self.enter[first] = entry;
        self.exit[last] = unit.exit().step;
        if last > first {
            self.exit[last - 1] = unit.exit().leap;
        }
    }

    /// Forgets all frames so far.
    pub fn restart(&mut self) {
        self.paths[LOOK_BACK..].fill(0.0);
        self.best_exit = 0.0;
        self.frame = 0;
    }

    /// Takes the next frame's scores, and returns what they add to the best path. There is no delay.
    ///
    /// # Errors
    /// If the row is too short, holds NaN, or rules every path out.
    pub fn advance(&mut self, row: &[f32]) -> Result<f32, Error> {
        check_columns(self.columns_needed, row.len())?;
        check_row(row, self.frame)?;
        self.frame += 1;
        for (next, &column) in self.scratch.iter_mut().zip(&self.columns) {
            *next = row[column];
        }
        self.add_best_arrivals();
        let gain = cantus_math::max(&self.scratch);
        if gain == IMPOSSIBLE {
            return Err(Error::NoPath(self.frame));
        }
        vectorised! {
            let states = self.paths[LOOK_BACK..].iter_mut().zip(&self.exit);
            for ((path, exit), scratch) in states.zip(&mut self.scratch) {
                *path = *scratch - gain;
                *scratch = *path + exit;
            }
        }
        self.best_exit = cantus_math::max(&self.scratch);
        Ok(gain)
    }

    /// Adds the best way into each state to its frame score in `scratch`.
    fn add_best_arrivals(&mut self) {
        // Zipped iterators have no bounds checks, which would keep the loop from vectorising.
        let from = |back: usize| self.paths[LOOK_BACK - back..].iter();
        vectorised! {
            let best_exit = self.best_exit;
            let stays = from(0).zip(&self.stay).map(|(path, weight)| path + weight);
            let steps = from(1).zip(&self.step).map(|(path, weight)| path + weight);
            let leaps = from(2).zip(&self.leap).map(|(path, weight)| path + weight);
            let entries = self.enter.iter().map(|weight| best_exit + weight);
            let ways = stays.zip(steps).zip(leaps.zip(entries));
            for (next, ((stay, step), (leap, entry))) in self.scratch.iter_mut().zip(ways) {
                *next += stay.max(step).max(leap.max(entry));
            }
        }
    }

    /// What each frame of a whole recording adds to the best path. Their sum is that path's score.
    ///
    /// # Errors
    /// If there are no frames, and as for [`Self::advance`].
    pub fn gains(&self, scores: &dyn FrameScores) -> Result<Vec<f32>, Error> {
        let mut rows = Rows::new(scores, self.columns_needed)?;
        let mut search = self.clone();
        search.restart();
        (0..scores.frames()).map(|frame| search.advance(rows.get(frame)?)).collect()
    }
}
