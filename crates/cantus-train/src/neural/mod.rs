//! Trains the neural scorer on an endless stream of song-like mixtures, by frame cross-entropy.

mod backward;
mod optimiser;

use cantus::acoustic::{NeuralModel, Spectra};
use cantus_nn::{Layer, Network, Shape, Trace};
use ndarray::{Array2, s};
use rayon::prelude::*;

use self::backward::{Gradient, backward};
use self::optimiser::Optimiser;
use crate::augment::Studio;
use crate::take::{Label, samples};
use crate::{Dice, Error, Report};

const CLIP: usize = samples(7.0);
/// A step's clips come in this many fixed shares, so that it does not depend on the thread count.
const SHARES: usize = 2;
const TAKES_PER_SHARE: usize = 4;
/// Singing a take costs more than mixing it, so each is mixed more than once.
const MIXES_PER_TAKE: usize = 2;
const STEPS_PER_CHECKPOINT: usize = 250;

/// The length and pace of a run.
#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    /// The number of updates, each on 16 clips of 7 s.
    pub steps: usize,
    /// The highest learning rate. It rises over 100 steps and then falls in a line to 0.
    pub rate: f32,
}

/// Four convolutions over time and frequency, which make small shifts of pitch and formants look alike, then
/// residual time-delay layers that widen the view.
fn shapes() -> Vec<Shape> {
    const CHANNELS: usize = 32;
    const WIDTH: usize = 256;
    let over_bands = |inputs, channels, bands, stride| Shape {
        span: bands * channels,
        step: stride * channels,
        taps: 3,
        ..Shape::dense(inputs, CHANNELS)
    };
    let over_time =
        |dilation| Shape { taps: 3, dilation, normalise: true, residual: true, ..Shape::dense(WIDTH, WIDTH) };
    let linear = |inputs, outputs| Shape { normalise: true, rectify: false, ..Shape::dense(inputs, outputs) };
    let [half, quarter] = [2, 4].map(|part| Spectra::BANDS / part * CHANNELS);
    let mut shapes = vec![over_bands(Spectra::WIDTH, 2, 6, 2), over_bands(half, CHANNELS, 4, 2)];
    shapes.extend([1, 2].map(|dilation| Shape {
        residual: true,
        dilation,
        ..over_bands(quarter, CHANNELS, 3, 1)
    }));
    shapes.push(linear(quarter, WIDTH));
    shapes.extend([1, 2, 4, 8, 1, 16, 2, 6, 1].map(over_time));
    shapes.push(linear(WIDTH, NeuralModel::CLASSES));
    shapes
}

fn random_layer(shape: Shape, dice: &mut Dice) -> Result<Layer, cantus_nn::Error> {
    let fan_in = shape.taps * shape.span;
    let spread = (if shape.residual {
        0.25
    } else if shape.rectify {
        2.0
    } else {
        1.0
    } / fan_in as f32)
        .sqrt();
    Layer::new(
        shape,
        (0..fan_in * shape.outputs).map(|_| spread * dice.normal()).collect(),
        vec![0.0; shape.outputs],
    )
}

/// Hides a few bands, so that no single one is relied on.
fn mask_bands(features: &mut Array2<f32>, dice: &mut Dice) {
    for _ in 0..dice.below(3) {
        let width = 1 + dice.below(8);
        let first = dice.below(Spectra::BANDS - width);
        features.slice_mut(s![.., 2 * first..2 * (first + width)]).fill(0.0);
    }
}

/// What some clips add up to.
struct Tally {
    gradients: Vec<Gradient>,
    loss: f64,
    /// The frames of each class.
    counts: Vec<f64>,
}

impl Tally {
    fn new(layers: &[Layer]) -> Self {
        Self {
            gradients: layers.iter().map(Gradient::zeros).collect(),
            loss: 0.0,
            counts: vec![0.0; NeuralModel::CLASSES],
        }
    }

    fn add_clip(
        &mut self,
        layers: &[Layer],
        traces: &mut [Trace],
        features: Array2<f32>,
        labels: &[Label],
    ) -> Result<(), Error> {
        let mut flow = features.into_raw_vec_and_offset().0;
        layers.iter().zip(&mut *traces).try_for_each(|(layer, trace)| layer.run(&mut flow, trace))?;
        for (row, label) in flow.chunks_exact_mut(NeuralModel::CLASSES).zip(labels) {
            cantus_math::softmax(row);
            let right = match *label {
                Label::Rest => NeuralModel::NO_VOICE..NeuralModel::CLASSES,
                Label::Voice => 0..NeuralModel::NO_VOICE,
                Label::Part(phone, part) => {
                    NeuralModel::classes(phone).start + part..NeuralModel::classes(phone).start + part + 1
                }
            };
            // Tiny posteriors would fill the gradient with slow subnormal numbers.
            row.iter_mut().for_each(|posterior| *posterior += 1e-9);
            let total = cantus_math::sum(&row[right.clone()]);
            self.loss -= f64::from(total.ln());
            for class in right {
                self.counts[class] += f64::from(row[class] / total);
                row[class] -= row[class] / total;
            }
        }
        for (index, ((layer, trace), gradient)) in
            layers.iter().zip(traces).zip(&mut self.gradients).enumerate().rev()
        {
            backward(layer, trace, &mut flow, gradient, index > 0)?;
        }
        Ok(())
    }
}

fn run_share(
    layers: &[Layer],
    studio: &Studio,
    traces: &mut [Trace],
    dice: &mut Dice,
) -> Result<Tally, Error> {
    let (mut tally, mut spectra) = (Tally::new(layers), Spectra::new()?);
    for _ in 0..TAKES_PER_SHARE {
        let take = studio.sing(CLIP, dice)?;
        let labels = take.labels(Spectra::HOP, |phone| NeuralModel::classes(phone).len());
        for _ in 0..MIXES_PER_TAKE {
            let mut features = spectra.compute(&studio.mix(&take, dice))?;
            mask_bands(&mut features, dice);
            tally.add_clip(layers, traces, features, &labels)?;
        }
    }
    Ok(tally)
}

/// Trains a new model, or goes on from `start`, and hands `checkpoint` the model now and then and at the end.
pub fn train(
    studio: &Studio,
    start: Option<Network>,
    schedule: Schedule,
    checkpoint: &dyn Fn(NeuralModel) -> Result<(), Error>,
    report: Report,
) -> Result<(), Error> {
    let purpose = if start.is_some() { "more clips" } else { "clips" };
    let dice = &mut Dice::new("weights", 0);
    let mut layers: Vec<Layer> = match start {
        Some(network) => network.into(),
        None => shapes().into_iter().map(|shape| random_layer(shape, dice)).collect::<Result<_, _>>()?,
    };
    let inner = 1..layers.len() - 1;
    let mut optimisers: Vec<_> = layers
        .iter()
        .enumerate()
        .map(|(index, layer)| Optimiser::new(layer, inner.contains(&index)))
        .collect();
    let mut traces = vec![vec![Trace::default(); layers.len()]; SHARES];
    let (mut counts, mut loss, mut frames) = (vec![1.0; NeuralModel::CLASSES], 0.0, 0.0);
    for step in 1..=schedule.steps {
        let share = |(index, traces): (usize, &mut Vec<Trace>)| {
            run_share(&layers, studio, traces, &mut Dice::new(purpose, step * SHARES + index))
        };
        let tallies: Vec<Tally> = traces.par_iter_mut().enumerate().map(share).collect::<Result<_, _>>()?;
        for tally in &tallies {
            cantus_math::add_scaled(&mut counts, 1.0, &tally.counts);
            (loss, frames) = (loss + tally.loss, frames + cantus_math::sum(&tally.counts));
        }
        let rate = schedule.rate * (step as f32 / 100.0).min(1.0 - step as f32 / (schedule.steps + 1) as f32);
        layers.par_iter_mut().zip(&mut optimisers).enumerate().try_for_each(
            |(index, (layer, optimiser))| {
                let mut gradient = Gradient::zeros(layer);
                for tally in &tallies {
                    gradient.weights += &tally.gradients[index].weights;
                    cantus_math::add_scaled(&mut gradient.biases, 1.0, &tally.gradients[index].biases);
                }
                optimiser.step(layer, &gradient, rate)
            },
        )?;
        if step % STEPS_PER_CHECKPOINT == 0 || step == schedule.steps {
            report(&format!("step {step} of {}: loss {:.3}", schedule.steps, loss / frames));
            (loss, frames) = (0.0, 0.0);
            let priors = counts.iter().map(|count| (count / cantus_math::sum(&counts)) as f32).collect();
            checkpoint(NeuralModel { network: Network::new(layers.clone())?, priors })?;
        }
    }
    Ok(())
}
