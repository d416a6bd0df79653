//! The networks of phones: the aligner's, trained frame by frame, and the recogniser's, trained on sequences.

use cantus::acoustic::{NeuralModel, Spectra};
use cantus_nn::{Network, Shape};
use ndarray::{Array2, s};
use rayon::prelude::*;

use super::descent::{Pass, descend};
use super::sequence::Sequences;
use super::{Schedule, linear, random_layer};
use crate::augment::Studio;
use crate::take::{Label, samples};
use crate::{Dice, Error, Report};

const WIDTH: usize = 256;
const CLIP: usize = samples(7.0);
const TAKES_PER_SHARE: usize = 4;
/// Singing a take costs more than mixing it, so each is mixed more than once.
const MIXES_PER_TAKE: usize = 2;
/// The weight of the frames' loss beside that of the sequence, which keeps the outputs near posteriors.
const FRAME_WEIGHT: f32 = 0.03;

/// A residual time-delay layer.
pub(super) fn over_time(dilation: usize) -> Shape {
    Shape { taps: 3, dilation, normalise: true, residual: true, ..Shape::dense(WIDTH, WIDTH) }
}

/// Four convolutions over time and frequency, which make small shifts of pitch and formants look alike, then
/// residual time-delay layers that widen the view.
fn shapes() -> Vec<Shape> {
    const CHANNELS: usize = 32;
    let over_bands = |inputs, channels, bands, stride| Shape {
        span: bands * channels,
        step: stride * channels,
        taps: 3,
        ..Shape::dense(inputs, CHANNELS)
    };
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

/// Hides a few bands, so that no single one is relied on.
fn mask_bands(features: &mut Array2<f32>, dice: &mut Dice) {
    for _ in 0..dice.below(3) {
        let width = 1 + dice.below(8);
        let first = dice.below(Spectra::BANDS - width);
        features.slice_mut(s![.., 2 * first..2 * (first + width)]).fill(0.0);
    }
}

/// Turns logits into the loss's gradient, and adds to `figures` the frames of each class and then the loss.
fn cross_entropy(logits: &mut [f32], labels: &[Label], figures: &mut [f64]) {
    for (row, label) in logits.chunks_exact_mut(NeuralModel::CLASSES).zip(labels) {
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
        figures[NeuralModel::CLASSES] -= f64::from(total.ln());
        for class in right {
            figures[class] += f64::from(row[class] / total);
            row[class] -= row[class] / total;
        }
    }
}

/// Runs one share of a step. Returns the frames of each class, and then the loss.
fn learn_clips(
    studio: &Studio,
    sequences: Option<&Sequences>,
    pass: &mut Pass,
    dice: &mut Dice,
) -> Result<Vec<f64>, Error> {
    let (mut figures, mut spectra) = (vec![0.0; NeuralModel::CLASSES + 1], Spectra::new()?);
    for _ in 0..TAKES_PER_SHARE {
        let take = studio.sing(CLIP, dice)?;
        let labels = take.labels(Spectra::HOP, |phone| NeuralModel::classes(phone).len());
        for _ in 0..MIXES_PER_TAKE {
            let mut features = spectra.compute(&studio.mix(&take, dice))?;
            mask_bands(&mut features, dice);
            let mut flow = pass.forward(features)?;
            let (whole, before) =
                (sequences.map(|all| all.gradient(&flow, &take)), figures[NeuralModel::CLASSES]);
            cross_entropy(&mut flow, &labels, &mut figures);
            if let Some(whole) = whole {
                let (loss, gradient) = whole.unwrap_or_default();
                flow.iter_mut().for_each(|slope| *slope *= FRAME_WEIGHT);
                cantus_math::add_scaled(&mut flow, 1.0, &gradient);
                figures[NeuralModel::CLASSES] = before + loss;
            }
            pass.backward(flow)?;
        }
    }
    Ok(figures)
}

fn loss_line(step: usize, schedule: Schedule, figures: &[f64]) -> String {
    let (frames, loss) = figures.split_at(NeuralModel::CLASSES);
    format!("step {step} of {}: loss {:.3}", schedule.steps, loss[0] / cantus_math::sum(frames))
}

/// Trains a new model or goes on from `start`, each step on 16 clips of 7 s, and hands `checkpoint` the model now
/// and then and at the end.
pub fn train_phones(
    studio: &Studio,
    start: Option<Network>,
    schedule: Schedule,
    checkpoint: &dyn Fn(NeuralModel) -> Result<(), Error>,
    report: Report,
) -> Result<(), Error> {
    let purpose = if start.is_some() { "more clips" } else { "clips" };
    let dice = &mut Dice::new("weights", 0);
    let layers = match start {
        Some(network) => network.into(),
        None => shapes().into_iter().map(|shape| random_layer(shape, dice)).collect::<Result<_, _>>()?,
    };
    let share = |[pass]: &mut [Pass; 1], dice: &mut Dice| learn_clips(studio, None, pass, dice);
    let mut counts = vec![1.0; NeuralModel::CLASSES];
    descend([layers], purpose, schedule, share, |step, [network], figures| {
        report(&loss_line(step, schedule, figures));
        cantus_math::add_scaled(&mut counts, 1.0, figures);
        checkpoint(NeuralModel {
            network,
            priors: counts.iter().map(|count| (count / cantus_math::sum(&counts)) as f32).collect(),
        })
    })
}

/// Trains a model further, to tell whole sequences of phones apart. The rest is as in [`train_phones`].
pub fn train_sequences(
    studio: &Studio,
    start: NeuralModel,
    schedule: Schedule,
    checkpoint: &dyn Fn(NeuralModel) -> Result<(), Error>,
    report: Report,
) -> Result<(), Error> {
    let examples = (0..1500).into_par_iter().map(|index| studio.sing(CLIP, &mut Dice::new("bigram", index)));
    let sequences = Sequences::new(&start, &examples.collect::<Result<Vec<_>, _>>()?);
    let share = |[pass]: &mut [Pass; 1], dice: &mut Dice| learn_clips(studio, Some(&sequences), pass, dice);
    descend(
        [start.network.into()],
        &format!("{} sequences", schedule.steps),
        schedule,
        share,
        |step, [network], figures| {
            report(&loss_line(step, schedule, figures));
            checkpoint(NeuralModel { network, priors: start.priors.clone() })
        },
    )
}
