//! Training on a studio's mixtures, in which every frame's state is known.

use cantus::acoustic::Cepstra;
use cantus_hmm::PhoneModels;
use cantus_lyrics::Phone;
use ndarray::Array2;
use rayon::prelude::*;

use super::estimation::{flat_start, join, reestimate};
use crate::augment::{LONGEST_TAKE, Studio};
use crate::take::Label;
use crate::{Error, Report, Rng};

/// One size of the mixtures.
struct Round {
    components: usize,
    passes: usize,
}

const ROUNDS: [Round; 6] = [
    Round { components: 1, passes: 1 },
    Round { components: 2, passes: 3 },
    Round { components: 4, passes: 3 },
    Round { components: 8, passes: 4 },
    Round { components: 16, passes: 4 },
    Round { components: 32, passes: 6 },
];

/// The units after the phones, as [`PhoneModels`] numbers them.
const SILENCE: usize = Phone::COUNT;
const INSTRUMENTAL: usize = Phone::COUNT + 1;
/// Rests up to this many frames train the silence model, and longer ones the instrumental model.
const LONGEST_SILENCE: usize = 50;
/// The frames of a silence's first and last state.
const SILENCE_EDGE: usize = 4;
/// This many clips are joined, which gives each state enough frames for a fast matrix product.
const CLIPS_PER_BATCH: usize = 32;

/// Frames, and the score column of each whose state is known.
struct Labelled {
    features: Array2<f32>,
    columns: Vec<Option<usize>>,
}

impl Labelled {
    fn record(studio: &Studio, rng: &mut Rng) -> Result<Self, Error> {
        let take = studio.sing(LONGEST_TAKE, rng)?;
        let features = Cepstra::new()?.compute(&studio.mix(&take, rng).mid)?;
        let labels = take.labels(Cepstra::HOP, |_| PhoneModels::STATES);
        Ok(Self { features, columns: columns(&labels, rng) })
    }

    fn joined(clips: &[Self]) -> Result<Self, Error> {
        let features = join(clips.iter().map(|clip| &clip.features))?;
        let columns = clips.iter().flat_map(|clip| clip.columns.iter().copied()).collect();
        Ok(Self { features, columns })
    }
}

fn silence_state(frame: usize, frames: usize) -> usize {
    if frame < SILENCE_EDGE {
        0
    } else if frame + SILENCE_EDGE < frames {
        1
    } else {
        2
    }
}

fn columns(labels: &[Label], rng: &mut Rng) -> Vec<Option<usize>> {
    let column = |unit: usize, state: usize| Some(unit * PhoneModels::STATES + state);
    let mut columns = Vec::with_capacity(labels.len());
    for run in labels.chunk_by(|a, b| a == b) {
        // The instrumental model's states have no order, so each long rest trains any one of them.
        let instrumental_state = rng.below(PhoneModels::STATES);
        columns.extend((0..run.len()).map(|frame| match run[0] {
            Label::Part(phone, part) => column(phone.index(), part),
            Label::Voice => None,
            Label::Rest if run.len() > LONGEST_SILENCE => column(INSTRUMENTAL, instrumental_state),
            Label::Rest => column(SILENCE, silence_state(frame, run.len())),
        }));
    }
    columns
}

/// Trains models on `clips` song-like mixtures of eight seconds.
///
/// # Errors
///
/// If `clips` is 0.
pub fn train_on_songs(studio: &Studio, clips: usize, report: Report) -> Result<PhoneModels, Error> {
    let record = |index| Labelled::record(studio, &mut Rng::new("gmm", index));
    let clips: Vec<Labelled> = (0..clips).into_par_iter().map(record).collect::<Result<_, _>>()?;
    let mut models = flat_start(clips.iter().map(|clip| &clip.features))?;
    let batches: Vec<Labelled> =
        clips.chunks(CLIPS_PER_BATCH).map(Labelled::joined).collect::<Result<_, _>>()?;
    drop(clips);
    for round in ROUNDS {
        models = models.split(round.components)?;
        for _ in 0..round.passes {
            let log_likelihood = reestimate(&mut models, &batches, |stats, batch| {
                stats.add_labelled(batch.features.view(), &batch.columns)
            })?;
            report(&format!("songs, {} components: {log_likelihood:.2} a frame", round.components));
        }
    }
    Ok(models)
}
