//! Embedded training on clean speech, and forced alignment of that speech.

use cantus::acoustic::Cepstra;
use cantus_hmm::{Graph, PhoneModels, Script, ScriptLine, ScriptWord};
use cantus_lyrics::{Phone, Pronouncer, Pronunciation};
use ndarray::Array2;
use rayon::prelude::*;

use super::estimation::{flat_start, reestimate};
use crate::corpus::{Reading, Utterance};
use crate::take::Segment;
use crate::{Error, Report};

/// One size of the mixtures.
struct Round {
    components: usize,
    passes: usize,
    /// Small mixtures need little data, so they read one utterance in this many.
    stride: usize,
}

const ROUNDS: [Round; 5] = [
    Round { components: 1, passes: 10, stride: 4 },
    Round { components: 2, passes: 3, stride: 3 },
    Round { components: 4, passes: 3, stride: 3 },
    Round { components: 8, passes: 3, stride: 2 },
    Round { components: 16, passes: 3, stride: 1 },
];

/// An utterance as the models see it.
struct Example {
    features: Array2<f32>,
    script: Script,
}

impl Example {
    fn new(utterance: &Utterance, pronouncers: &[Pronouncer]) -> Result<Self, Error> {
        let features = Cepstra::new()?.compute(&utterance.samples)?;
        let words = pronunciations(utterance, pronouncers)?;
        // A line for each word allows a whole silence between any two.
        let lines = words.iter().map(|variants| line_of_one_word(variants)).collect();
        Ok(Self { features, script: Script { lines } })
    }
}

/// The ways to say each word.
fn pronunciations(
    utterance: &Utterance,
    pronouncers: &[Pronouncer],
) -> Result<Vec<Vec<Pronunciation>>, Error> {
    match &utterance.reading {
        Reading::Given(words) => Ok(words.iter().map(|phones| vec![phones.clone()]).collect()),
        Reading::Lexicon(language) => {
            let pronouncer = pronouncers
                .iter()
                .find(|pronouncer| pronouncer.language() == *language)
                .ok_or(Error::NoPronouncer(language.code()))?;
            let words =
                utterance.text.split_whitespace().filter(|token| token.contains(char::is_alphanumeric));
            words.map(|word| Ok(pronouncer.pronounce(word)?)).collect()
        }
    }
}

fn line_of_one_word(variants: &[Pronunciation]) -> ScriptLine {
    let units = |phones: &Pronunciation| phones.iter().map(|phone| phone.index()).collect();
    ScriptLine { words: vec![ScriptWord::new(variants.iter().map(units).collect())], skip: None }
}

fn examples(speech: &[&Utterance], pronouncers: &[Pronouncer]) -> Result<Vec<Example>, Error> {
    speech.par_iter().map(|utterance| Example::new(utterance, pronouncers)).collect()
}

fn train(examples: &[Example], report: Report) -> Result<PhoneModels, Error> {
    let mut models = flat_start(examples.iter().map(|example| &example.features))?;
    for round in ROUNDS {
        models = models.split(round.components)?;
        let chosen: Vec<&Example> = examples.iter().step_by(round.stride).collect();
        for _ in 0..round.passes {
            let grammar = models.plain_grammar();
            let log_likelihood = reestimate(&mut models, &chosen, |stats, example| {
                match stats.add_transcribed(example.features.view(), &example.script, &grammar) {
                    // A recording that is too short for its text teaches nothing.
                    Ok(_) | Err(cantus_hmm::Error::NoPath(_)) => Ok(()),
                    Err(other) => Err(other),
                }
            })?;
            report(&format!("speech, {} components: {log_likelihood:.2} a frame", round.components));
        }
    }
    Ok(models)
}

/// Trains models on clean speech and its transcripts, from a flat start.
///
/// # Errors
///
/// If there is no speech, or some of it cannot be pronounced by the `pronouncers`.
pub fn train_on_speech(
    speech: &[&Utterance],
    pronouncers: &[Pronouncer],
    report: Report,
) -> Result<PhoneModels, Error> {
    train(&examples(speech, pronouncers)?, report)
}

/// Trains models as [`train_on_speech`] does, and times every utterance's phones by forced alignment. An utterance
/// that is too short for its text gets no segments.
///
/// # Errors
///
/// As for [`train_on_speech`].
pub fn time_phones(
    speech: &[&Utterance],
    pronouncers: &[Pronouncer],
    report: Report,
) -> Result<Vec<Vec<Segment>>, Error> {
    let examples = examples(speech, pronouncers)?;
    let models = train(&examples, report)?;
    let scorer = models.scorer()?;
    let units = models.units();
    let grammar = models.plain_grammar();
    let align = |example: &Example| {
        let graph = Graph::new(&example.script, &units, &grammar)?;
        let scores = scorer.log_likelihoods(example.features.view())?;
        let Ok(path) = graph.best_path(&scores) else {
            return Ok(Vec::new());
        };
        let last_sample = (example.features.nrows() - 1) * Cepstra::HOP;
        // A frame starts half a hop before its centre.
        let sample = |frame: usize| (frame * Cepstra::HOP).saturating_sub(Cepstra::HOP / 2).min(last_sample);
        let mut segments = Vec::new();
        for word in graph.word_spans(&path).into_iter().flatten() {
            for (index, unit) in word.units.into_iter().enumerate() {
                let span = sample(unit.frames.start)..sample(unit.frames.end);
                segments.push(Segment { phone: Phone::from_index(unit.unit), span, starts_word: index == 0 });
            }
        }
        Ok(segments)
    };
    examples.par_iter().map(align).collect()
}
