//! Forward-backward over a whole graph, for training (Rabiner, 1989). It works in the log domain, so that no path
//! underflows however badly an untrained model fits.

use cantus_math::{Real, add_scaled, log_add, vectorised};

use super::graph::Graph;
use super::window::{Window, lower_to_zero};
use crate::scores::Rows;
use crate::{Error, FrameScores};

/// A term this much smaller than another, as a natural log, is lost to rounding when they are added.
const NEGLIGIBLE_RATIO: f32 = -30.0;
/// States less probable than this add nothing to the expected stays.
const NEGLIGIBLE_PROBABILITY: f32 = 1e-6;

/// The probability of each state at each frame, given the whole recording.
#[derive(Debug, Clone)]
#[doc(alias = "gamma", alias = "forward-backward")]
pub struct Occupancy {
    frames: Vec<Vec<f32>>,
    /// The log of the summed weight of the paths.
    pub log_likelihood: f64,
    /// How often each state is expected to stay for another frame.
    pub stays: Vec<f64>,
}

impl Occupancy {
    /// For each frame, a state's number and the probabilities of the states from it on. All others have none.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = (usize, &[f32])> {
        self.frames.iter().map(|probabilities| (0, probabilities.as_slice()))
    }
}

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

/// The log of the summed weights of all arcs into each state, or out of it when going backward.
fn sum_arcs(window: &Window, known: &[f32], direction: Direction, scratch: &mut Vec<f32>) -> Vec<f32> {
    let mut sums = known.to_vec();
    add_scaled(&mut sums, 1.0, window.stay);
    for (distance, weights) in [(1, window.step), (2, window.leap)] {
        let Some(count) = known.len().checked_sub(distance) else { break };
        match direction {
            Direction::Forward => log_add_arcs(&mut sums[distance..], known, &weights[distance..], scratch),
            Direction::Backward => {
                log_add_arcs(&mut sums[..count], &known[distance..], &weights[distance..], scratch);
            }
        }
    }
    for jump in &window.jumps {
        let (source, target) = match direction {
            Direction::Forward => (jump.from as usize, jump.to as usize),
            Direction::Backward => (jump.to as usize, jump.from as usize),
        };
        sums[target] = log_add(sums[target], known[source] + jump.weight);
    }
    sums
}

/// Sets each sum to `ln(exp(sum) + exp(source + weight))`.
fn log_add_arcs(sums: &mut [f32], sources: &[f32], weights: &[f32], ratios: &mut Vec<f32>) {
    ratios.resize(sums.len(), 0.0);
    vectorised! {
        for ((sum, ratio), (source, weight)) in sums.iter_mut().zip(&mut *ratios).zip(sources.iter().zip(weights)) {
            let arriving = source + weight;
            let difference = -(arriving - *sum).abs();
            // Also catches the NaN between two minus infinities.
            *ratio = if difference > NEGLIGIBLE_RATIO { difference } else { NEGLIGIBLE_RATIO };
            *sum = if arriving > *sum { arriving } else { *sum };
        }
        f32::exp_in_place(ratios);
        for ratio in ratios.iter_mut() {
            *ratio += 1.0;
        }
        f32::ln_in_place(ratios);
    }
    add_scaled(sums, 1.0, ratios);
}

impl Graph {
    /// Sums over all paths. Memory is frames times states, so this is for utterances.
    ///
    /// # Errors
    /// As for [`Self::best_path`].
    pub fn occupancy(&self, scores: &dyn FrameScores) -> Result<Occupancy, Error> {
        let window = Window::new(self, 0..self.states());
        let mut rows = Rows::new(scores, self.columns_needed())?;
        let mut occupancy = Occupancy {
            frames: Vec::with_capacity(scores.frames()),
            log_likelihood: 0.0,
            stays: vec![0.0; self.states()],
        };
        let mut scratch = Vec::new();
        for frame in 0..scores.frames() {
            let mut forward = match occupancy.frames.last() {
                Some(before) => sum_arcs(&window, before, Direction::Forward, &mut scratch),
                None => self.start.clone(),
            };
            window.add_frame(&mut forward, rows.get(frame)?);
            occupancy.log_likelihood += f64::from(lower_to_zero(&mut forward));
            occupancy.frames.push(forward);
        }
        self.add_backward(&window, &mut rows, &mut occupancy)?;
        if occupancy.log_likelihood.is_finite() { Ok(occupancy) } else { Err(Error::NoPath(scores.frames())) }
    }

    /// Turns the forward scores in `occupancy` into probabilities, and counts the stays.
    fn add_backward(&self, window: &Window, rows: &mut Rows, occupancy: &mut Occupancy) -> Result<(), Error> {
        let last_frame = occupancy.frames.len() - 1;
        let mut scratch = Vec::new();
        let mut backward = self.end.clone();
        // For the step to the next frame: the log share of each state's future that stays in it.
        let mut staying: Vec<f32> = Vec::new();
        for (frame, here) in occupancy.frames.iter_mut().enumerate().rev() {
            add_scaled(here, 1.0, &backward);
            let total = cantus_math::softmax(here);
            if frame == last_frame {
                occupancy.log_likelihood += f64::from(total);
            }
            for ((stays, &probability), share) in occupancy.stays.iter_mut().zip(&*here).zip(&staying) {
                if probability > NEGLIGIBLE_PROBABILITY {
                    *stays += f64::from(probability * share.exp());
                }
            }
            let mut future = backward;
            window.add_frame(&mut future, rows.get(frame)?);
            backward = sum_arcs(window, &future, Direction::Backward, &mut scratch);
            staying = future;
            add_scaled(&mut staying, 1.0, window.stay);
            add_scaled(&mut staying, -1.0, &backward);
            lower_to_zero(&mut backward);
        }
        Ok(())
    }
}
