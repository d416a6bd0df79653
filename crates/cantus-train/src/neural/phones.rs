//! The acoustic model: trained frame by frame first, and then on sequences.

use cantus::acoustic::{NeuralModel, Spectra};
use cantus_nn::Network;
use ndarray::{Array2, s};
use rayon::prelude::*;

use super::architecture::{INPUT_CHANNELS, acoustic_shapes, random_layers};
use super::descent::{Checkpoint, Pass, Schedule, Tally, descend};
use super::lfmmi::LfMmi;
use super::loss::CrossEntropy;
use crate::augment::Studio;
use crate::take::{Label, Take, amplify, samples};
use crate::{Error, Report, Rng};

/// The length of a clip, in samples.
const CLIP: usize = samples(7.0);
const TAKES_PER_SHARD: usize = 4;
/// Singing a take costs more than mixing it, so each is mixed more than once.
const MIXES_PER_TAKE: usize = 2;
/// The weight of the frames' loss beside that of the sequence, which keeps the outputs near posteriors.
const FRAME_WEIGHT: f32 = 0.03;
/// The takes in which the phone bigram of sequence training is counted.
const BIGRAM_TAKES: usize = 1500;

/// SpecAugment's frequency masks (Park et al., 2019): up to two, of up to eight bands.
fn mask_bands(features: &mut Array2<f32>, rng: &mut Rng) {
    for _ in 0..rng.below(3) {
        let width = 1 + rng.below(8);
        let first = rng.below(Spectra::BANDS - width);
        features.slice_mut(s![.., INPUT_CHANNELS * first..INPUT_CHANNELS * (first + width)]).fill(0.0);
    }
}

/// Runs one shard of a step. `objective` turns a clip's logits, take and labels into the logits' gradient.
fn learn_clips(
    studio: &Studio,
    pass: &mut Pass,
    rng: &mut Rng,
    mut objective: impl FnMut(&[f32], &Take, &[Label]) -> Vec<f32>,
) -> Result<(), Error> {
    let mut spectra = Spectra::new()?;
    for _ in 0..TAKES_PER_SHARD {
        let take = studio.sing(CLIP, rng)?;
        let labels = take.labels(Spectra::HOP, |phone| NeuralModel::classes(phone).len());
        for _ in 0..MIXES_PER_TAKE {
            let mut features = spectra.compute(&studio.mix(&take, rng))?;
            mask_bands(&mut features, rng);
            let logits = pass.forward(features)?;
            pass.backward(objective(&logits, &take, &labels))?;
        }
    }
    Ok(())
}

/// The loss, and the frames of each class.
struct Losses {
    loss: f64,
    counts: Vec<f64>,
}

impl Default for Losses {
    fn default() -> Self {
        Self { loss: 0.0, counts: vec![0.0; NeuralModel::CLASSES] }
    }
}

impl Tally for Losses {
    fn add(&mut self, other: Self) {
        self.loss += other.loss;
        cantus_math::add_scaled(&mut self.counts, 1.0, &other.counts);
    }

    fn summary(&self) -> String {
        format!("loss {:.3}", self.loss / cantus_math::sum(&self.counts))
    }
}

/// Trains a new model, or goes on from `start`, by the cross-entropy of each frame. A step is 16 clips of 7 s.
///
/// # Errors
///
/// If `start` is for other features or classes, training diverges, or `checkpoint` fails.
pub fn train_frames(
    studio: &Studio,
    start: Option<Network>,
    schedule: Schedule,
    checkpoint: Checkpoint<NeuralModel>,
    report: Report,
) -> Result<(), Error> {
    let seed = if start.is_some() { "more clips" } else { "clips" };
    let layers = match start {
        Some(network) => network.into(),
        None => random_layers(&acoustic_shapes(), &mut Rng::new("weights", 0))?,
    };
    let shard = |[pass]: &mut [Pass; 1], rng: &mut Rng| {
        let mut losses = Losses::default();
        learn_clips(studio, pass, rng, |logits, _, labels| {
            let CrossEntropy { loss, gradient, counts } = CrossEntropy::new(logits, labels);
            losses.add(Losses { loss, counts });
            gradient
        })?;
        Ok(losses)
    };
    // From 1, so that no class has a prior of 0.
    let mut counts = vec![1.0; NeuralModel::CLASSES];
    descend([layers], seed, schedule, report, shard, |[network], losses| {
        cantus_math::add_scaled(&mut counts, 1.0, &losses.counts);
        let total = cantus_math::sum(&counts);
        let priors = counts.iter().map(|count| (count / total) as f32).collect();
        checkpoint(NeuralModel { network, priors })
    })
}

/// Trains a model further by lattice-free MMI, to tell whole sequences of phones apart. A step is 16 clips of 7 s.
///
/// `vad_weight` weighs a further loss on each frame's voice activity. It lets singing without labels teach something,
/// and makes the class "no voice" a better detector.
///
/// # Errors
///
/// As for [`train_frames`].
pub fn train_sequences(
    studio: &Studio,
    start: NeuralModel,
    vad_weight: f32,
    schedule: Schedule,
    checkpoint: Checkpoint<NeuralModel>,
    report: Report,
) -> Result<(), Error> {
    let example = |index| Ok(LfMmi::units_of(&studio.sing(CLIP, &mut Rng::new("bigram", index))?));
    let examples: Vec<_> = (0..BIGRAM_TAKES).into_par_iter().map(example).collect::<Result<_, Error>>()?;
    let lfmmi = LfMmi::new(&start, examples.into_iter().flatten());

    let shard = |[pass]: &mut [Pass; 1], rng: &mut Rng| {
        let mut losses = Losses::default();
        learn_clips(studio, pass, rng, |logits, take, labels| {
            let CrossEntropy { mut gradient, counts, .. } = CrossEntropy::new(logits, labels);
            amplify(&mut gradient, FRAME_WEIGHT);
            if let Some(sequence) = lfmmi.loss(logits, take) {
                cantus_math::add_scaled(&mut gradient, 1.0, &sequence.gradient);
                losses.add(Losses { loss: sequence.loss, counts });
            }
            if vad_weight > 0.0 {
                let activity = CrossEntropy::of_voice_activity(logits, labels);
                cantus_math::add_scaled(&mut gradient, vad_weight, &activity.gradient);
            }
            gradient
        })?;
        Ok(losses)
    };
    let seed = format!("{} sequences", schedule.steps);
    descend([start.network.into()], &seed, schedule, report, shard, |[network], _| {
        checkpoint(NeuralModel { network, priors: start.priors.clone() })
    })
}
