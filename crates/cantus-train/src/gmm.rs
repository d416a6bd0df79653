//! Trains Gaussian phone models: on clean speech from its transcripts, and on song-like mixtures.

use cantus::acoustic::Cepstra;
use cantus_hmm::{Graph, PhoneModels, PhoneStats, Script, ScriptLine, ScriptWord};
use cantus_lyrics::{Phone, Pronouncer};
use ndarray::Array2;
use rayon::prelude::*;

use crate::augment::Studio;
use crate::corpus::Utterance;
use crate::take::{Label, Segment, samples};
use crate::{Dice, Error, Report};

/// Sums are gathered in this many fixed shares, so that they do not depend on the thread count.
const SHARES: usize = 16;
/// Components, passes, and one utterance in how many, for each stage on speech.
const SPEECH_STAGES: [(usize, usize, usize); 5] = [(1, 10, 4), (2, 3, 3), (4, 3, 3), (8, 3, 2), (16, 3, 1)];
/// Components and passes for each stage on mixtures.
const SONG_STAGES: [(usize, usize); 6] = [(1, 1), (2, 3), (4, 3), (8, 4), (16, 4), (32, 6)];
/// Rests up to this many frames train the silence model, and longer ones the instrumental model.
const LONGEST_SILENCE: usize = 50;

/// One step of re-estimation, with the mean log likelihood before it.
fn reestimate<T: Sync>(
    models: &PhoneModels,
    items: &[T],
    add: impl Fn(&mut PhoneStats, &T) -> Result<(), cantus_hmm::Error> + Sync,
) -> Result<(PhoneModels, f64), Error> {
    let gather = |share: &[T]| {
        let mut stats = models.stats()?;
        share.iter().try_for_each(|item| add(&mut stats, item)).map(|()| stats)
    };
    let shares: Vec<PhoneStats> =
        items.par_chunks(items.len().div_ceil(SHARES).max(1)).map(gather).collect::<Result<_, _>>()?;
    let mut total = models.stats()?;
    shares.iter().try_for_each(|share| total.merge(share))?;
    Ok((total.update()?, total.mean_log_likelihood()))
}

fn flat_start<'a>(features: impl Iterator<Item = &'a Array2<f32>>) -> Result<PhoneModels, Error> {
    let views: Vec<_> = features.step_by(20).map(|frames| frames.view()).collect();
    let frames = ndarray::concatenate(ndarray::Axis(0), &views)
        .map_err(|_| Error::Data("there is nothing to train on".into()))?;
    Ok(PhoneModels::flat_start(Phone::COUNT, frames.view())?)
}

fn script(utterance: &Utterance, pronouncers: &[Pronouncer]) -> Result<Script, Error> {
    let pronouncer = pronouncers.iter().find(|pronouncer| pronouncer.language() == utterance.language);
    let pronouncer =
        pronouncer.ok_or_else(|| Error::Data(format!("no lexicon for {}", utterance.language.code())))?;
    let word = |token| {
        Ok(ScriptWord::new(
            pronouncer
                .pronounce(token)?
                .iter()
                .map(|phones| phones.iter().map(|p| p.index()).collect())
                .collect(),
        ))
    };
    let tokens = utterance.text.split_whitespace().filter(|token| token.contains(char::is_alphanumeric));
    // A line for each word allows a whole silence between any two.
    let lines = tokens.map(|token| word(token).map(|word| ScriptLine { words: vec![word], skip: None }));
    Ok(Script { lines: lines.collect::<Result<_, Error>>()? })
}

type Prepared = Vec<(Array2<f32>, Script)>;

/// The models, and each utterance's features and script.
fn from_flat_start(
    speech: &[&Utterance],
    pronouncers: &[Pronouncer],
    report: Report,
) -> Result<(PhoneModels, Prepared), Error> {
    let prepare = |utterance: &&Utterance| {
        Ok((Cepstra::new()?.compute(&utterance.samples)?, script(utterance, pronouncers)?))
    };
    let items: Prepared = speech.par_iter().map(prepare).collect::<Result<_, Error>>()?;
    let mut models = flat_start(items.iter().map(|item| &item.0))?;
    for (components, passes, thinning) in SPEECH_STAGES {
        models = models.split(components)?;
        let chosen: Vec<_> = items.iter().step_by(thinning).collect();
        for _ in 0..passes {
            let (grammar, score);
            grammar = models.plain_grammar();
            (models, score) = reestimate(&models, &chosen, |stats, (frames, script)| {
                match stats.add_transcribed(frames.view(), script, &grammar) {
                    Ok(_) | Err(cantus_hmm::Error::NoPath(_)) => Ok(()),
                    Err(other) => Err(other),
                }
            })?;
            report(&format!("speech, {components} components: {score:.2} a frame"));
        }
    }
    Ok((models, items))
}

/// Trains models on clean speech and its transcripts, from a flat start.
pub fn train_on_speech(
    speech: &[&Utterance],
    pronouncers: &[Pronouncer],
    report: Report,
) -> Result<PhoneModels, Error> {
    Ok(from_flat_start(speech, pronouncers, report)?.0)
}

/// Trains such models, and times every utterance's phones with them. An utterance that cannot hold its text gets no
/// segments.
pub fn time_phones(
    speech: &[&Utterance],
    pronouncers: &[Pronouncer],
    report: Report,
) -> Result<Vec<Vec<Segment>>, Error> {
    let (models, items) = from_flat_start(speech, pronouncers, report)?;
    let (scorer, units, grammar) = (models.scorer()?, models.units(), models.plain_grammar());
    let align = |(frames, script): &(Array2<f32>, Script)| {
        let graph = Graph::new(script, &units, &grammar)?;
        let Ok(path) = graph.best_path(&scorer.log_likelihoods(frames.view())?) else {
            return Ok(Vec::new());
        };
        let edge = |frame: usize| {
            (frame * Cepstra::HOP).saturating_sub(Cepstra::HOP / 2).min((frames.nrows() - 1) * Cepstra::HOP)
        };
        let phones =
            graph.word_spans(&path).into_iter().flatten().flat_map(|word| word.units.into_iter().enumerate());
        let segment = |(index, unit): (usize, cantus_hmm::UnitSpan)| Segment {
            phone: Phone::from_index(unit.unit),
            span: edge(unit.frames.start)..edge(unit.frames.end),
            starts_word: index == 0,
        };
        Ok(phones.map(segment).collect())
    };
    items.par_iter().map(align).collect()
}

/// The score column of each frame, as [`PhoneModels`] numbers them.
fn columns(labels: &[Label], dice: &mut Dice) -> Vec<Option<usize>> {
    let column = |unit: usize, state: usize| Some(unit * PhoneModels::STATES + state);
    let mut columns = Vec::with_capacity(labels.len());
    for run in labels.chunk_by(|a, b| a == b) {
        let music_state = dice.below(PhoneModels::STATES);
        columns.extend((0..run.len()).map(|frame| match run[0] {
            Label::Part(phone, part) => column(phone.index(), part),
            Label::Voice => None,
            Label::Rest if run.len() > LONGEST_SILENCE => column(Phone::COUNT + 1, music_state),
            Label::Rest => column(
                Phone::COUNT,
                usize::from(frame > 3) + usize::from(frame > 3 && frame + 4 >= run.len()),
            ),
        }));
    }
    columns
}

/// Trains models on `clips` song-like mixtures of eight seconds.
pub fn train_on_songs(studio: &Studio, clips: usize, report: Report) -> Result<PhoneModels, Error> {
    let record = |index: usize| {
        let dice = &mut Dice::new("gmm", index);
        let take = studio.sing(samples(8.0), dice)?;
        let frames = Cepstra::new()?.compute(&studio.mix(&take, dice).mid)?;
        Ok((frames, columns(&take.labels(Cepstra::HOP, |_| PhoneModels::STATES), dice)))
    };
    let items: Vec<_> = (0..clips).into_par_iter().map(record).collect::<Result<_, Error>>()?;
    let mut models = flat_start(items.iter().map(|item| &item.0))?;
    // Joined clips give each state enough frames for a fast product.
    let join = |group: &[(Array2<f32>, Vec<Option<usize>>)]| {
        let rows: Vec<f32> = group.iter().flat_map(|item| item.0.iter().copied()).collect();
        let columns: Vec<_> = group.iter().flat_map(|item| item.1.iter().copied()).collect();
        (
            Array2::from_shape_fn((columns.len(), Cepstra::WIDTH), |(row, column)| {
                rows[row * Cepstra::WIDTH + column]
            }),
            columns,
        )
    };
    let items: Vec<_> = items.chunks(32).map(join).collect();
    for (components, passes) in SONG_STAGES {
        models = models.split(components)?;
        for _ in 0..passes {
            let score;
            (models, score) = reestimate(&models, &items, |stats, (frames, columns)| {
                stats.add_labelled(frames.view(), columns)
            })?;
            report(&format!("songs, {components} components: {score:.2} a frame"));
        }
    }
    Ok(models)
}
