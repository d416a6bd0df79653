//! The network that detects singing. It starts from the aligner's, and looks further, so that it still sees the start
//! of a long note at its end.

use cantus::acoustic::Spectra;
use cantus_nn::{Layer, Network};

use super::descent::{Pass, descend};
use super::phones::over_time;
use super::{Schedule, linear, logistic, random_layer};
use crate::augment::{LONGEST_TAKE, Studio};
use crate::take::{Label, Take};
use crate::{Dice, Error, Report};

const KEPT_LAYERS: usize = 9;
const TAKES_PER_SHARE: usize = 3;
const MIXES_PER_TAKE: usize = 2;

/// The frames of the longest gap that a ringing voice bridges.
const BRIDGED: usize = 22;
/// A dry voice is half there at this level, in decibels from its mean.
const AUDIBLE: f32 = -21.0;

/// How much each frame counts as sung. A dry voice is there while it sounds; one in a room also between its words.
fn targets(take: &Take, rings: bool) -> Vec<f32> {
    let labels = take.labels(Spectra::HOP, |_| 2);
    if rings {
        let runs: Vec<_> = labels.chunk_by(|a, b| (*a == Label::Rest) == (*b == Label::Rest)).collect();
        let is_sung = |index: usize| {
            runs[index][0] != Label::Rest
                || (runs[index].len() <= BRIDGED && (1..runs.len() - 1).contains(&index))
        };
        return (0..runs.len())
            .flat_map(|index| vec![f32::from(is_sung(index)); runs[index].len()])
            .collect();
    }
    let level = |frame: usize| {
        let around = &take.samples
            [frame.saturating_sub(1) * Spectra::HOP..take.samples.len().min((frame + 1) * Spectra::HOP)];
        10.0 * (cantus_math::dot(around, around) / around.len() as f32 + 1e-9).log10()
    };
    (0..labels.len()).map(|frame| logistic((level(frame) - AUDIBLE) / 2.0)).collect()
}

/// Trains on 12 clips of 8 s a step, and hands `checkpoint` the network now and then and at the end.
pub fn train_detector(
    studio: &Studio,
    aligner: Network,
    schedule: Schedule,
    checkpoint: &dyn Fn(Network) -> Result<(), Error>,
    report: Report,
) -> Result<(), Error> {
    let (mut layers, dice): (Vec<Layer>, _) = (aligner.into(), &mut Dice::new("detector weights", 0));
    layers.truncate(KEPT_LAYERS);
    for shape in [16, 32, 64, 3].map(over_time).into_iter().chain([linear(over_time(1).inputs, 1)]) {
        layers.push(random_layer(shape, dice)?);
    }
    let share = |[pass]: &mut [Pass; 1], dice: &mut Dice| {
        let (mut figures, mut spectra) = (vec![0.0; 2], Spectra::new()?);
        for _ in 0..TAKES_PER_SHARE {
            let take = studio.sing(LONGEST_TAKE, dice)?;
            for _ in 0..MIXES_PER_TAKE {
                let rings = !dice.chance(studio.style.dry_share);
                let mut flow = pass.forward(spectra.compute(&studio.mix_in_room(&take, rings, dice))?)?;
                for (slope, label) in flow.iter_mut().zip(targets(&take, rings)) {
                    *slope = logistic(*slope) - label;
                    figures[0] += f64::from(slope.abs() < 0.5);
                    figures[1] += 1.0;
                }
                pass.backward(flow)?;
            }
        }
        Ok(figures)
    };
    descend([layers], "detector clips", schedule, share, |step, [network], figures| {
        report(&format!("step {step} of {}: {:.1}% right", schedule.steps, 100.0 * figures[0] / figures[1]));
        checkpoint(network)
    })
}
