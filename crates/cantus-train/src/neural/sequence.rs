//! Lattice-free maximum mutual information (Povey et al., 2016): the sung phones, at about their times, against all
//! sequences of phones. Frame by frame a long note counts fifty times as much as a consonant; here each counts once.

use std::ops::Range;

use cantus::acoustic::{NeuralModel, Spectra};
use cantus_hmm::Unit;
use cantus_lyrics::Phone;
use ndarray::Array2;

use crate::take::Take;

const CLASSES: usize = NeuralModel::CLASSES;
/// The unit after the phones.
const REST: usize = Phone::COUNT;
/// The frames by which a phone may stray from its label.
const TOLERANCE: usize = 4;

/// A take's units with their frames, or `None` if some phones are unknown.
fn units_of(take: &Take) -> Option<Vec<(usize, Range<usize>)>> {
    let (mut units, mut end) = (Vec::new(), 0);
    for segment in &take.segments {
        let frames = segment.span.start.div_ceil(Spectra::HOP)..segment.span.end.div_ceil(Spectra::HOP);
        units.extend((frames.start > end + 1).then_some((REST, end..frames.start)));
        end = frames.end;
        units.push((segment.phone?.index(), frames));
    }
    let frames = 1 + take.samples.len() / Spectra::HOP;
    units.extend((frames > end + 1).then_some((REST, end..frames)));
    Some(units)
}

/// States with a class and allowed frames, and arcs with probabilities.
#[derive(Default)]
struct Graph {
    states: Vec<(usize, Range<usize>)>,
    arcs: Vec<(usize, usize, f64)>,
}

impl Graph {
    /// `links` join the units, by their places.
    fn new(
        all: &[Unit],
        units: &[(usize, Range<usize>)],
        links: impl Iterator<Item = (usize, usize, f64)>,
    ) -> Self {
        let (mut graph, mut firsts, mut exits) = (Self::default(), Vec::new(), Vec::new());
        for (unit, frames) in units {
            let (first, states) = (graph.states.len(), &all[*unit].states);
            let chance = |weight: f32| f64::from(weight).exp();
            let mut own = Vec::new();
            for (index, state) in states.iter().enumerate() {
                graph
                    .states
                    .push((state.column, frames.start.saturating_sub(TOLERANCE)..frames.end + TOLERANCE));
                graph.arcs.push((first + index, first + index, chance(state.stay)));
                match states.get(index + 1) {
                    Some(next) => {
                        graph.arcs.push((first + index, first + index + 1, chance(state.leave)));
                        own.extend(next.skip.map(|skip| (first + index, chance(state.leave + skip))));
                    }
                    None => own.push((first + index, chance(state.leave))),
                }
            }
            firsts.push(first);
            exits.push(own);
        }
        for (from, to, chance) in links {
            graph.arcs.extend(exits[from].iter().map(|&(state, exit)| (state, firsts[to], exit * chance)));
        }
        graph
    }

    /// Adds `factor` times each class's occupancy to `flow`, and returns the log of all paths' weight.
    fn occupy(&self, likelihoods: &[f32], factor: f32, flow: &mut [f32]) -> Option<f64> {
        let (frames, size) = (likelihoods.len() / CLASSES, self.states.len());
        let emit = |frame: usize, values: &mut [f64]| {
            for (value, (class, allowed)) in values.iter_mut().zip(&self.states) {
                *value *=
                    f64::from(allowed.contains(&frame)) * f64::from(likelihoods[frame * CLASSES + class]);
            }
            let total = cantus_math::sum(values);
            values.iter_mut().for_each(|value| *value /= total);
            total.ln()
        };
        let mut forward = vec![0.0; frames * size];
        forward[..size].fill(1.0);
        let mut log_total = emit(0, &mut forward[..size]);
        for frame in 1..frames {
            let (before, now) = forward[(frame - 1) * size..][..2 * size].split_at_mut(size);
            self.arcs.iter().for_each(|&(from, to, chance)| now[to] += before[from] * chance);
            log_total += emit(frame, now);
        }
        let mut backward = vec![1.0; size];
        for (frame, shares) in forward.chunks_exact_mut(size).enumerate().rev() {
            shares.iter_mut().zip(&backward).for_each(|(share, future)| *share *= future);
            let total = Some(cantus_math::sum(shares)).filter(|total| *total > 0.0)?;
            for (share, (class, _)) in shares.iter().zip(&self.states) {
                flow[frame * CLASSES + class] += factor * (share / total + 1e-12) as f32;
            }
            emit(frame, &mut backward);
            let after = std::mem::replace(&mut backward, vec![0.0; size]);
            self.arcs.iter().for_each(|&(from, to, chance)| backward[from] += after[to] * chance);
        }
        Some(log_total)
    }
}

/// The objective, with a bigram of the training phones.
pub struct Sequences {
    units: Vec<Unit>,
    bigram: Array2<f64>,
    all: Graph,
    offsets: Vec<f32>,
}

impl Sequences {
    /// For a model with these priors, on takes like the examples.
    pub fn new(model: &NeuralModel, examples: &[Take]) -> Self {
        let mut bigram = Array2::from_elem((REST + 1, REST + 1), 0.3);
        for units in examples.iter().filter_map(units_of) {
            units.array_windows().for_each(|[from, to]| bigram[[from.0, to.0]] += 1.0);
        }
        bigram[[REST, REST]] = 0.0;
        bigram /= &bigram.sum_axis(ndarray::Axis(1)).insert_axis(ndarray::Axis(1));
        let (units, anywhere): (_, Vec<_>) =
            (NeuralModel::units(), (0..=REST).map(|unit| (unit, 0..1 << 30)).collect());
        let all = Graph::new(
            &units,
            &anywhere,
            bigram.indexed_iter().map(|((from, to), &chance)| (from, to, chance)),
        );
        Self { units, bigram, all, offsets: model.offsets() }
    }

    /// The loss and its gradient for the logits, or `None` where the take's phones do not fit its frames.
    pub fn gradient(&self, logits: &[f32], take: &Take) -> Option<(f64, Vec<f32>)> {
        let mut likelihoods = logits.to_vec();
        for row in likelihoods.chunks_exact_mut(CLASSES) {
            row.iter_mut()
                .zip(&self.offsets)
                .for_each(|(logit, offset)| *logit = NeuralModel::SCALE * (*logit - offset));
            cantus_math::softmax(row);
            row.iter_mut().for_each(|likelihood| *likelihood += 1e-9);
        }
        let sung = units_of(take)?;
        let links = sung
            .array_windows()
            .enumerate()
            .map(|(at, [from, to])| (at, at + 1, self.bigram[[from.0, to.0]]));
        let mut flow = vec![0.0; logits.len()];
        let right =
            Graph::new(&self.units, &sung, links).occupy(&likelihoods, -NeuralModel::SCALE, &mut flow)?;
        Some((self.all.occupy(&likelihoods, NeuralModel::SCALE, &mut flow)? - right, flow))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::take::Segment;
    use crate::{Dice, neural};

    #[test]
    fn the_gradient_matches_finite_differences() {
        let dice = &mut Dice::new("test", 0);
        let layer = neural::random_layer(neural::linear(Spectra::WIDTH, CLASSES), dice).unwrap();
        let model = NeuralModel { network: vec![layer].try_into().unwrap(), priors: vec![0.01; CLASSES] };
        let segment = |name, span| Segment { phone: Phone::from_name(name), span, starts_word: false };
        let take = Take {
            samples: vec![0.0; 6000],
            segments: vec![segment("L", 1000..2000), segment("AA", 2000..5000)],
        };
        let sequences = Sequences::new(&model, std::slice::from_ref(&take));
        let logits: Vec<f32> = (0..19 * CLASSES).map(|_| dice.normal()).collect();
        let (loss, gradient) = sequences.gradient(&logits, &take).unwrap();
        assert!(gradient.iter().any(|&slope| slope < -0.1));
        for at in (0..logits.len()).step_by(CLASSES + 1).chain((1..logits.len()).step_by(CLASSES)) {
            let mut nudged = logits.clone();
            nudged[at] += 0.01;
            let slope = (sequences.gradient(&nudged, &take).unwrap().0 - loss) / 0.01;
            assert!((slope - f64::from(gradient[at])).abs() < 2e-3, "{at}: {slope} is not {}", gradient[at]);
        }
    }
}
