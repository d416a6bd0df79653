//! Lattice-free maximum mutual information (LF-MMI; Povey et al., 2016).
//!
//! The loss is the log weight of all paths through a phone bigram (the denominator), less that of the paths through
//! the sung phones at about their times (the numerator). Its gradient is the difference of the two graphs' class
//! occupancies. Frame by frame a long note counts fifty times as much as a consonant; here each counts once.

use std::ops::Range;

use cantus::acoustic::{NeuralModel, Spectra};
use cantus_hmm::Unit;
use cantus_lyrics::Phone;
use ndarray::{Array2, Axis};

use super::loss::floored_softmax;
use crate::take::Take;

const CLASSES: usize = NeuralModel::CLASSES;
/// The unit after the phones.
const REST: usize = Phone::COUNT;
const UNITS: usize = REST + 1;
/// The frames by which a phone may stray from its label.
const TOLERANCE: usize = 4;
/// The count that every pair of units starts from.
const BIGRAM_SMOOTHING: f64 = 0.3;

/// A phone or a rest, and the frames that it is labelled on.
pub struct TimedUnit {
    unit: usize,
    frames: Range<usize>,
}

/// A step between two states, or two units, by their places in the graph.
struct Arc {
    from: usize,
    to: usize,
    probability: f64,
}

struct State {
    class: usize,
    allowed_frames: Range<usize>,
}

#[derive(Default)]
struct Graph {
    states: Vec<State>,
    arcs: Vec<Arc>,
}

/// How a unit's states join the rest of the graph.
struct Ends {
    entry: usize,
    /// The states that it can be left from, and the probability of that.
    exits: Vec<(usize, f64)>,
}

impl Graph {
    /// The HMM of each of `units`, joined by the `links` between their places.
    fn new(topologies: &[Unit], units: &[TimedUnit], links: impl Iterator<Item = Arc>) -> Self {
        let mut graph = Self::default();
        let ends: Vec<Ends> =
            units.iter().map(|timed| graph.add_unit(&topologies[timed.unit], &timed.frames)).collect();
        for link in links {
            for &(from, exit) in &ends[link.from].exits {
                graph.arcs.push(Arc { from, to: ends[link.to].entry, probability: exit * link.probability });
            }
        }
        graph
    }

    fn add_unit(&mut self, unit: &Unit, frames: &Range<usize>) -> Ends {
        let probability = |log_weight: f32| f64::from(log_weight).exp();
        let allowed_frames = frames.start.saturating_sub(TOLERANCE)..frames.end.saturating_add(TOLERANCE);
        let mut ends = Ends { entry: self.states.len(), exits: Vec::new() };
        for (index, state) in unit.states.iter().enumerate() {
            let from = self.states.len();
            self.states.push(State { class: state.column, allowed_frames: allowed_frames.clone() });
            self.arcs.push(Arc { from, to: from, probability: probability(state.stay) });
            let Some(next) = unit.states.get(index + 1) else {
                ends.exits.push((from, probability(state.leave)));
                continue;
            };
            self.arcs.push(Arc { from, to: from + 1, probability: probability(state.leave) });
            // Only a phone's last state can be skipped, so a skip leaves the unit.
            if let Some(skip) = next.skip {
                ends.exits.push((from, probability(state.leave + skip)));
            }
        }
        ends
    }

    /// Multiplies each state's value by its likelihood in a frame, and scales the values to a sum of 1. Returns the
    /// log of the sum before that.
    fn emit(&self, likelihoods: &[f32], frame: usize, values: &mut [f64]) -> f64 {
        let row = &likelihoods[frame * CLASSES..][..CLASSES];
        for (value, state) in values.iter_mut().zip(&self.states) {
            *value *= if state.allowed_frames.contains(&frame) { f64::from(row[state.class]) } else { 0.0 };
        }
        let total = cantus_math::sum(values);
        for value in values {
            *value /= total;
        }
        total.ln()
    }

    /// The scaled forward values, frames by states, and the log weight of all paths. A clip is cut from anywhere, so
    /// paths may start and end in any state.
    fn forward(&self, likelihoods: &[f32]) -> (Vec<f64>, f64) {
        let frames = likelihoods.len() / CLASSES;
        let size = self.states.len();
        let mut forward = vec![0.0; frames * size];
        forward[..size].fill(1.0);
        let mut log_total = self.emit(likelihoods, 0, &mut forward[..size]);
        for frame in 1..frames {
            let (before, now) = forward[(frame - 1) * size..][..2 * size].split_at_mut(size);
            for arc in &self.arcs {
                now[arc.to] += before[arc.from] * arc.probability;
            }
            log_total += self.emit(likelihoods, frame, now);
        }
        (forward, log_total)
    }

    /// Forward-backward. Adds `factor` times each class's occupancy to `sums`, and returns the log weight of all
    /// paths, or `None` if there is none.
    fn add_occupancies(&self, likelihoods: &[f32], factor: f32, sums: &mut [f32]) -> Option<f64> {
        let size = self.states.len();
        let (mut forward, log_total) = self.forward(likelihoods);
        let mut backward = vec![1.0; size];
        for (frame, joint) in forward.chunks_exact_mut(size).enumerate().rev() {
            for (value, future) in joint.iter_mut().zip(&backward) {
                *value *= future;
            }
            let total = cantus_math::sum(joint);
            if total.is_nan() || total <= 0.0 {
                return None;
            }
            for (value, state) in joint.iter().zip(&self.states) {
                // The offset keeps the gradient off slow subnormal numbers.
                sums[frame * CLASSES + state.class] += factor * (value / total + 1e-12) as f32;
            }
            self.emit(likelihoods, frame, &mut backward);
            let after = std::mem::replace(&mut backward, vec![0.0; size]);
            for arc in &self.arcs {
                backward[arc.from] += after[arc.to] * arc.probability;
            }
        }
        Some(log_total)
    }
}

/// A clip's loss.
pub struct SequenceLoss {
    pub loss: f64,
    /// By the logits.
    pub gradient: Vec<f32>,
}

/// The objective, for one model's priors and one bigram.
pub struct LfMmi {
    topologies: Vec<Unit>,
    bigram: Array2<f64>,
    denominator: Graph,
    /// What a search takes from each class's log posterior.
    offsets: Vec<f32>,
}

impl LfMmi {
    /// A take's units, or `None` if some of its phones are unknown. A gap of one frame is no rest.
    pub fn units_of(take: &Take) -> Option<Vec<TimedUnit>> {
        let rest = |frames: Range<usize>| (frames.len() > 1).then_some(TimedUnit { unit: REST, frames });
        let mut units = Vec::new();
        let mut end = 0;
        for segment in &take.segments {
            let frames = segment.frames(Spectra::HOP);
            units.extend(rest(end..frames.start));
            end = frames.end;
            units.push(TimedUnit { unit: segment.phone?.index(), frames });
        }
        units.extend(rest(end..take.frame_count(Spectra::HOP)));
        Some(units)
    }

    /// Counts the bigram in `examples`.
    pub fn new(model: &NeuralModel, examples: impl Iterator<Item = Vec<TimedUnit>>) -> Self {
        let mut bigram = Array2::from_elem((UNITS, UNITS), BIGRAM_SMOOTHING);
        for units in examples {
            for [first, second] in units.array_windows() {
                bigram[[first.unit, second.unit]] += 1.0;
            }
        }
        bigram[[REST, REST]] = 0.0;
        bigram /= &bigram.sum_axis(Axis(1)).insert_axis(Axis(1));

        let topologies = NeuralModel::units();
        let anywhere: Vec<_> = (0..UNITS).map(|unit| TimedUnit { unit, frames: 0..usize::MAX }).collect();
        let links = bigram.indexed_iter().map(|((from, to), &probability)| Arc { from, to, probability });
        let denominator = Graph::new(&topologies, &anywhere, links);
        Self { topologies, bigram, denominator, offsets: model.offsets() }
    }

    /// The classes' likelihoods as a search would weigh them, up to a factor for each frame.
    fn likelihoods(&self, logits: &[f32]) -> Vec<f32> {
        let mut likelihoods = logits.to_vec();
        for row in likelihoods.chunks_exact_mut(CLASSES) {
            for (logit, offset) in row.iter_mut().zip(&self.offsets) {
                *logit = NeuralModel::SCALE * (*logit - offset);
            }
            floored_softmax(row);
        }
        likelihoods
    }

    /// `None` where the take's phones are unknown, or do not fit its frames.
    pub fn loss(&self, logits: &[f32], take: &Take) -> Option<SequenceLoss> {
        let sung = Self::units_of(take)?;
        let link = |(from, [first, second]): (usize, &[TimedUnit; 2])| Arc {
            from,
            to: from + 1,
            probability: self.bigram[[first.unit, second.unit]],
        };
        let numerator = Graph::new(&self.topologies, &sung, sung.array_windows().enumerate().map(link));

        let likelihoods = self.likelihoods(logits);
        let mut gradient = vec![0.0; logits.len()];
        let log_sung = numerator.add_occupancies(&likelihoods, -NeuralModel::SCALE, &mut gradient)?;
        let log_all = self.denominator.add_occupancies(&likelihoods, NeuralModel::SCALE, &mut gradient)?;
        Some(SequenceLoss { loss: log_all - log_sung, gradient })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::Rng;
    use crate::neural::architecture::{linear, random_layer};
    use crate::take::Segment;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let rng = &mut Rng::new("test", 0);
        let layer = random_layer(linear(Spectra::WIDTH, CLASSES), rng).unwrap();
        let model = NeuralModel { network: vec![layer].try_into().unwrap(), priors: vec![0.01; CLASSES] };
        let segment = |name, span| Segment { phone: Phone::from_name(name), span, starts_word: false };
        let segments = vec![segment("L", 1000..2000), segment("AA", 2000..5000)];
        let take = Take { samples: vec![0.0; 6000], segments };
        let lfmmi = LfMmi::new(&model, LfMmi::units_of(&take).into_iter());
        let logits: Vec<f32> = (0..take.frame_count(Spectra::HOP) * CLASSES).map(|_| rng.normal()).collect();
        let before = lfmmi.loss(&logits, &take).unwrap();
        assert!(before.gradient.iter().any(|&slope| slope < -0.1));

        let diagonal = (0..logits.len()).step_by(CLASSES + 1);
        let middle_of_the_vowel = (1..logits.len()).step_by(CLASSES);
        for index in diagonal.chain(middle_of_the_vowel) {
            let mut nudged = logits.clone();
            nudged[index] += 0.01;
            let measured = (lfmmi.loss(&nudged, &take).unwrap().loss - before.loss) / 0.01;
            assert_abs_diff_eq!(measured, f64::from(before.gradient[index]), epsilon = 2e-3);
        }
    }
}
