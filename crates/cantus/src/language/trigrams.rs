//! The likelihood of a recording under a trigram of phones, summed over every sequence. Best paths alone
//! favour the language with fewest phones wherever the sound says little.

use std::ops::Range;

use cantus_lm::{Model, State, Vocabulary};
use cantus_lyrics::Phone;
use cantus_math::{Real, vectorised};

use crate::Heard;

/// The phones, and a rest.
const UNITS: usize = Phone::COUNT + 1;
/// A value for each unit, padded to whole vectors.
type Row = [f32; UNITS.next_multiple_of(16)];
const ZEROS: Row = [0.0; _];
/// The chance of a rest after a phone, which says more about the song than about its language.
const REST: f32 = 0.05;
/// No phone is ruled out, and no path becomes a slow subnormal number.
const LEAST: f32 = 1e-5;
const NEGLIGIBLE: f32 = 1e-20;

/// For each unit and the one before it, the chance of each next unit.
#[derive(Debug, Clone)]
pub struct Trigrams(Vec<[Row; UNITS]>);

impl Trigrams {
    pub fn new(model: &Model) -> Self {
        let ids: Vec<u32> = Phone::all()
            .map(|phone| model.vocabulary().id(phone.name()))
            .chain([Vocabulary::START])
            .collect();
        let row = |before: u32, unit: u32| {
            let (state, mut row) = (model.advance(model.advance(State::EMPTY, before).1, unit).1, ZEROS);
            row.iter_mut().zip(&ids[..Phone::COUNT]).for_each(|(chance, &next)| {
                *chance = 10_f32.powf(model.advance(state, next).0).min(1.0) + LEAST
            });
            row[Phone::COUNT] = if unit == Vocabulary::START { 0.0 } else { REST * cantus_math::sum(&row) };
            row.map(|chance| chance / cantus_math::sum(&row))
        };
        Self(ids.iter().map(|&unit| std::array::from_fn(|before| row(ids[before], unit))).collect())
    }

    /// The natural log, for scores of phones.
    pub fn log_likelihood(&self, heard: &Heard, frames: Range<usize>) -> f64 {
        let units: Vec<_> = (0..Phone::COUNT)
            .chain(heard.classes().rests().iter().copied().take(1))
            .map(|unit| &heard.units()[unit].states)
            .collect();
        let chances = |state: &cantus_hmm::State| {
            [state.stay, state.leave, state.skip.unwrap_or(f32::NEG_INFINITY)].map(f32::exp)
        };
        let moves: Vec<Vec<[f32; 3]>> =
            units.iter().map(|states| states.iter().map(chances).collect()).collect();
        // For each state, the paths by the unit before its own.
        let mut paths: Vec<Vec<Row>> = units.iter().map(|states| vec![ZEROS; states.len()]).collect();
        let (mut arriving, mut leaving) =
            ([ZEROS.map(|_| 1.0 / (UNITS * UNITS) as f32); UNITS], [ZEROS; UNITS]);
        let (mut likelihoods, mut log, mut scale) = (Vec::new(), 0.0, 1.0);
        for frame in frames {
            likelihoods.clear();
            likelihoods.extend(heard.emissions().scores().row(frame).iter().map(|score| score.max(-20.0)));
            f32::exp_in_place(&mut likelihoods);
            let mut totals = ZEROS;
            vectorised! {
                for (unit, paths) in paths.iter_mut().enumerate() {
                    let (mut inflow, mut outflow, mut earlier): (Row, _, _) = (arriving[unit], ZEROS, ZEROS);
                    for ((path, state), &[stay, leave, skip]) in paths.iter_mut().zip(units[unit]).zip(&moves[unit]) {
                        let likelihood = likelihoods[state.column] * scale;
                        for at in 0..ZEROS.len() {
                            let before = path[at];
                            path[at] = (before * stay + inflow[at]) * likelihood + NEGLIGIBLE;
                            // Only a unit's last state is ever passed over.
                            (outflow[at], earlier[at]) = (path[at] * leave + earlier[at] * skip, path[at] * leave);
                            inflow[at] = before * leave;
                            totals[at] += path[at];
                        }
                    }
                    let mut next = ZEROS;
                    for (weight, chances) in outflow.iter().zip(&self.0[unit]) {
                        (0..ZEROS.len()).for_each(|at| next[at] += weight * chances[at]);
                    }
                    leaving[unit] = next;
                }
            }
            arriving = std::array::from_fn(|unit| {
                std::array::from_fn(|before| leaving.get(before).map_or(0.0, |row| row[unit]))
            });
            let total = cantus_math::sum(&totals);
            (log, scale) = (log + f64::from(total).ln(), total.recip());
        }
        log
    }
}
