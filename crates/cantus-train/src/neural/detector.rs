//! The network for singing voice detection, the voice activity detection (VAD) of music.

use cantus::acoustic::Spectra;
use cantus_nn::{Layer, Network};

use super::architecture::{WIDTH, linear, random_layers, time_delay};
use super::descent::{Checkpoint, Pass, Schedule, Tally, descend};
use super::loss::logistic;
use crate::augment::{LONGEST_TAKE, Studio};
use crate::take::{Label, Take};
use crate::{Error, Report, Rng};

/// The layers that come from the acoustic model.
const KEPT_LAYERS: usize = 9;
/// The dilations of the new ones, in frames. The receptive field becomes about 3 s to each side.
const DILATIONS: [usize; 4] = [16, 32, 64, 3];
const TAKES_PER_SHARD: usize = 3;
const MIXES_PER_TAKE: usize = 2;

/// The longest gap that a reverberant voice bridges, in frames.
const LONGEST_BRIDGED_GAP: usize = 22;
/// A dry voice is half there at this level, in decibels from its mean.
const AUDIBLE_LEVEL: f32 = -21.0;
/// The decibels that change its log odds by 1.
const DECIBELS_PER_LOGIT: f32 = 2.0;

/// A voice in a room is there within its phones, and in short gaps between them.
fn reverberant_targets(take: &Take) -> Vec<f32> {
    let sung: Vec<bool> =
        take.labels(Spectra::HOP, |_| 2).iter().map(|&label| label != Label::Rest).collect();
    let mut targets = Vec::with_capacity(sung.len());
    for run in sung.chunk_by(|a, b| a == b) {
        let end = targets.len() + run.len();
        let is_inside = !targets.is_empty() && end < sung.len();
        let is_bridged = is_inside && run.len() <= LONGEST_BRIDGED_GAP;
        targets.resize(end, f32::from(run[0] || is_bridged));
    }
    targets
}

/// A dry voice is there while it sounds.
fn dry_targets(take: &Take) -> Vec<f32> {
    let target = |frame: usize| {
        let decibels = 10.0 * (take.power_around(frame * Spectra::HOP, Spectra::HOP) + 1e-9).log10();
        logistic((decibels - AUDIBLE_LEVEL) / DECIBELS_PER_LOGIT)
    };
    (0..take.frame_count(Spectra::HOP)).map(target).collect()
}

#[derive(Default)]
struct Accuracy {
    right: usize,
    frames: usize,
}

impl Tally for Accuracy {
    fn add(&mut self, other: Self) {
        self.right += other.right;
        self.frames += other.frames;
    }

    fn summary(&self) -> String {
        format!("{:.1}% right", 100.0 * self.right as f64 / self.frames as f64)
    }
}

/// Runs one shard of a step, with the binary cross-entropy of each frame as its loss.
fn learn_clips(studio: &Studio, pass: &mut Pass, rng: &mut Rng) -> Result<Accuracy, Error> {
    let mut accuracy = Accuracy::default();
    let mut spectra = Spectra::new()?;
    for _ in 0..TAKES_PER_SHARD {
        let take = studio.sing(LONGEST_TAKE, rng)?;
        for _ in 0..MIXES_PER_TAKE {
            let reverberant = studio.draw_reverberant(rng);
            let targets = if reverberant { reverberant_targets(&take) } else { dry_targets(&take) };
            let logits = pass.forward(spectra.compute(&studio.mix_in_room(&take, reverberant, rng))?)?;
            let gradient: Vec<f32> =
                logits.iter().zip(targets).map(|(&logit, target)| logistic(logit) - target).collect();
            accuracy.right += gradient.iter().filter(|error| error.abs() < 0.5).count();
            accuracy.frames += gradient.len();
            pass.backward(gradient)?;
        }
    }
    Ok(accuracy)
}

/// A detector to start from: the first layers of an acoustic model, and new ones that look further, so that it still
/// sees the start of a long note at its end.
///
/// # Errors
///
/// If `acoustic` is not shaped like the network of [`train_frames`](super::train_frames).
pub fn untrained_detector(acoustic: Network) -> Result<Network, Error> {
    let mut layers: Vec<Layer> = acoustic.into();
    layers.truncate(KEPT_LAYERS);
    let mut shapes = DILATIONS.map(time_delay).to_vec();
    shapes.push(linear(WIDTH, 1));
    layers.extend(random_layers(&shapes, &mut Rng::new("detector weights", 0))?);
    Ok(Network::new(layers)?)
}

/// Trains a detector's network, from [`untrained_detector`] or further. A step is 12 clips of 8 s.
///
/// # Errors
///
/// If `start` is for other features, training diverges, or `checkpoint` fails.
pub fn train_detector(
    studio: &Studio,
    start: Network,
    schedule: Schedule,
    checkpoint: Checkpoint<Network>,
    report: Report,
) -> Result<(), Error> {
    let shard = |[pass]: &mut [Pass; 1], rng: &mut Rng| learn_clips(studio, pass, rng);
    descend([start.into()], "detector clips", schedule, report, shard, |[network], _| checkpoint(network))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::take::Segment;

    #[test]
    fn only_short_gaps_between_words_are_bridged() {
        let sung = |first: usize, end: usize| Segment {
            phone: None,
            span: first * Spectra::HOP..end * Spectra::HOP,
            starts_word: true,
        };
        let segments = vec![sung(5, 10), sung(32, 40), sung(63, 70)];
        let targets = reverberant_targets(&Take { samples: vec![0.0; 74 * Spectra::HOP], segments });
        let runs: Vec<_> = targets.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
        assert_eq!(runs, [(0.0, 5), (1.0, 35), (0.0, 23), (1.0, 7), (0.0, 5)]);
    }
}
