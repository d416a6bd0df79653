//! Scores the phones that were heard against an n-gram model of each language's phones.

use std::ops::Range;
use std::sync::Arc;

use cantus_hmm::{Beam, Lattice};
use cantus_lm::{Model, ModelParams, Vocabulary};
use cantus_lyrics::Phone;

use super::trigrams::Trigrams;
use crate::ngram_decoder::NgramDecoder as Decoder;
use crate::progress::Progress;
use crate::{Error, Heard};

const BEAM: Beam =
    Beam { grammar_scale: 0.95, insertion_penalty: -0.55, width: 9.0, most_active: 250, most_histories: 12 };
/// The weight of the best path under the whole model, which knows longer runs of phones, beside the sum under trigrams.
const BEST_PATH: f64 = 0.3;
/// More singing than this, in seconds, does not change the answer.
pub const ENOUGH: f64 = 300.0;
/// The phones of a language's own material at which it weighs as much as its nearest known language.
const HALF_WEIGHT: f64 = 6000.0;

fn passages(heard: &Heard) -> Result<Vec<Range<usize>>, Error> {
    let (mut passages, mut frames) = (heard.passages()?, 0);
    passages.retain(|passage| {
        frames += passage.len();
        frames as f64 * heard.emissions().frame_seconds() <= ENOUGH
    });
    Ok(passages)
}

/// One language's model, ready for use.
#[derive(Debug, Clone)]
pub struct Scorer {
    trigrams: Trigrams,
    decoder: Decoder,
}

impl Scorer {
    pub fn new(model: &Arc<Model>) -> Result<Self, Error> {
        Ok(Self { trigrams: Trigrams::new(model), decoder: Decoder::new(model.clone(), None)? })
    }

    fn score(&self, heard: &Heard, passages: &[Range<usize>]) -> Result<f64, Error> {
        let blend = |frames: &Range<usize>, lattice: Lattice| {
            BEST_PATH * f64::from(lattice.score())
                + (1.0 - BEST_PATH) * self.trigrams.log_likelihood(heard, frames.clone())
        };
        Ok(self.decoder.decode(heard, passages, BEAM, Progress::new(None), blend)?.iter().sum())
    }
}

/// The recording's natural-log likelihood in each language, and the seconds of singing.
pub fn scores(heard: &Heard, languages: &[Scorer]) -> Result<(Vec<f64>, f64), Error> {
    let passages = passages(heard)?;
    let total = |language: &Scorer| language.score(heard, &passages);
    let seconds = passages.iter().map(Range::len).sum::<usize>() as f64 * heard.emissions().frame_seconds();
    Ok((languages.iter().map(total).collect::<Result<_, _>>()?, seconds))
}

/// The phones as they sound, with no language in mind: a line for each passage.
pub fn phones(heard: &Heard) -> Result<String, Error> {
    let free = Decoder::new(
        ModelParams::new(1).fit(&Phone::all().map(Phone::name).collect::<Vec<_>>().join(" "))?.into(),
        None,
    )?;
    let line = |_: &_, lattice: Lattice| {
        let words = lattice
            .best(1, 1.0, None)
            .into_iter()
            .flat_map(|best| best.words)
            .filter(|word| word.word != Vocabulary::END);
        words
            .flat_map(|word| [free.model().vocabulary().word(word.word), " "])
            .chain(["\n"])
            .collect::<String>()
    };
    Ok(free.decode(heard, &heard.passages()?, BEAM, Progress::new(None), line)?.concat())
}

/// A model of a language's own phones. The less of them there is, the more it leans on the `nearest` known model.
pub fn model(phones: &str, nearest: Option<&Model>) -> Result<Model, Error> {
    let count = phones.split_whitespace().count() as f64;
    let own = ModelParams::new(3).fit(phones)?;
    Ok(match nearest {
        Some(nearest) => Model::interpolate(&[(&own, count), (nearest, HALF_WEIGHT)])?,
        None => own,
    })
}
