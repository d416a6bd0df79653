//! Scores the phones that were heard against an n-gram model of each language's phones.
//!
//! A language's log likelihood blends two searches. The forward algorithm sums over every sequence of phones, but
//! only under trigrams. The best path uses the whole n-gram model, but alone it favours the language with the fewest
//! phones wherever the sound says little.

use std::ops::Range;
use std::sync::Arc;

use cantus_hmm::{Beam, Lattice, Unit, UnitTrigram};
use cantus_lm::{Model, ModelParams, State, Vocabulary};
use cantus_lyrics::Phone;
use cantus_math::parallel;

use crate::acoustic::{Classes, ScoreKind, Spelling};
use crate::ngram_decoder::NgramDecoder;
use crate::progress::Progress;
use crate::ranking::Thresholds;
use crate::{Error, Heard, Plausibility, TrainingError};

/// More seconds of singing than this do not change the answer.
pub const ENOUGH_SECONDS: f64 = 300.0;
/// The best path's search, and its share of a language's log likelihood. Both were chosen on real songs and speech.
const BEAM: Beam = Beam::new(0.95, -0.55).pruned(9.0, 250, 12);
const BEST_PATH_WEIGHT: f64 = 0.3;
/// The trigrams' units are the phones, and then this one, a rest.
const REST: usize = Phone::COUNT;
/// The odds of a rest after any phone. Rests say more about the song than about its language.
const REST_ODDS: f32 = 0.05;
/// Added to each phone's probability, so that none is ruled out.
const PHONE_FLOOR: f32 = 1e-5;

// These were chosen on real songs, solo phrases and speech, against others in unknown languages.
/// Up to this many seconds of voice, a known language need not show any lead.
const GRACE_SECONDS: f64 = 2.0;
/// The lead that is expected for each further second.
const LEAD_PER_SECOND: f64 = 0.55;
/// The most lead that is expected, which leaves room for a song whose voice is buried.
const MOST_EXPECTED_LEAD: f64 = 8.0;
/// The least gain over the neutral model, over the root of the seconds, whatever the other languages score.
const LEAST_GAIN: f64 = -4.0;
/// For a language's lead beyond the expected one.
const BY_LEAD: Thresholds = Thresholds { doubtful: 0.0, likely: 3.0 };

/// The models of some languages, ready for use.
#[derive(Debug)]
pub struct Phonotactics {
    languages: Vec<LanguageScorer>,
    /// Every phone is as likely as any other.
    neutral: UnitTrigram,
}

#[derive(Debug)]
struct LanguageScorer {
    trigram: UnitTrigram,
    decoder: NgramDecoder,
}

/// What a recording says about each language. Likelihoods are natural logs.
pub struct Evidence {
    /// The seconds of singing that were scored.
    pub seconds: f64,
    pub log_likelihoods: Vec<f64>,
    /// By how much each language's trigram beats the neutral one.
    gains: Vec<f64>,
}

impl Evidence {
    /// Judges a language by its lead: the nats by which it beats both the neutral model and the other languages,
    /// over the root of the seconds. An unknown language fits all models about equally, and none of them well.
    pub fn plausibility(&self, language: usize) -> Plausibility {
        if self.gains[language] / self.seconds.sqrt() < LEAST_GAIN {
            return Plausibility::Unlikely;
        }
        let lead = (self.gains[language] + self.margin(language)) / self.seconds.sqrt();
        let expected = (LEAD_PER_SECOND * (self.seconds - GRACE_SECONDS)).min(MOST_EXPECTED_LEAD);
        BY_LEAD.judge(lead - expected)
    }

    /// By how much a language beats the mean of the others.
    fn margin(&self, language: usize) -> f64 {
        let own = self.log_likelihoods[language];
        let total: f64 = self.log_likelihoods.iter().map(|other| own - other).sum();
        total / (self.log_likelihoods.len() - 1).max(1) as f64
    }
}

impl Phonotactics {
    pub fn new(models: &[Arc<Model>]) -> Result<Self, Error> {
        let mut languages = Vec::new();
        for model in models {
            languages.push(LanguageScorer {
                trigram: trigram(model)?,
                decoder: NgramDecoder::new(model.clone(), None)?,
            });
        }
        Ok(Self { languages, neutral: trigram(&neutral_model()?)? })
    }

    pub fn evidence(&self, heard: &Heard, progress: Progress) -> Result<Evidence, Error> {
        let passages = first_passages(heard)?;
        let frames: usize = passages.iter().map(Range::len).sum();
        let seconds = frames as f64 * heard.emissions().frame_seconds();
        let neutral = forward(&self.neutral, heard, &passages)?;

        let mut evidence = Evidence { seconds, log_likelihoods: Vec::new(), gains: Vec::new() };
        for (index, language) in self.languages.iter().enumerate() {
            let share = |done: usize| done as f32 / self.languages.len() as f32;
            let progress = progress.part(share(index)..share(index + 1));
            let all_paths = forward(&language.trigram, heard, &passages)?;
            let score = |_: &Range<usize>, lattice: Lattice| f64::from(lattice.score());
            let best_path: f64 =
                language.decoder.decode(heard, &passages, BEAM, progress, score)?.iter().sum();
            evidence
                .log_likelihoods
                .push(BEST_PATH_WEIGHT * best_path + (1.0 - BEST_PATH_WEIGHT) * all_paths);
            evidence.gains.push(all_paths - neutral);
        }
        Ok(evidence)
    }
}

/// Refuses scores that cannot be trusted with languages. `own` are the classes of the identifier's own model.
///
/// Another hybrid network, which its priors give away, may have been trained frame by frame or on English alone. Its
/// scores then lean so far towards English that they outweigh the phonotactics.
pub fn check_scores(classes: &Classes, own: &Classes) -> Result<(), TrainingError> {
    let scores = match classes.kind() {
        _ if *classes.spelling() != Spelling::Phones => "scores of letters",
        ScoreKind::Ctc => "the scores of a CTC model",
        ScoreKind::Likelihoods => "the scores of Gaussian mixtures",
        ScoreKind::ScaledLikelihoods if classes != own => {
            "the scores of another network than the identifier's"
        }
        ScoreKind::ScaledLikelihoods | ScoreKind::Posteriors => return Ok(()),
    };
    Err(TrainingError::UnsuitableScores { scores })
}

/// The passages within the first [`ENOUGH_SECONDS`] of singing.
fn first_passages(heard: &Heard) -> Result<Vec<Range<usize>>, Error> {
    let mut frames = 0;
    let mut passages = Vec::new();
    for passage in heard.passages()? {
        frames += passage.len();
        if frames as f64 * heard.emissions().frame_seconds() > ENOUGH_SECONDS {
            break;
        }
        passages.push(passage);
    }
    Ok(passages)
}

/// The log likelihood of the passages, summed over every sequence of phones and rests.
fn forward(trigram: &UnitTrigram, heard: &Heard, passages: &[Range<usize>]) -> Result<f64, Error> {
    let mut units: Vec<Unit> = heard.classes().units()[..Phone::COUNT].to_vec();
    units.push(heard.classes().units()[heard.classes().rests()[0]].clone());
    let each = parallel::map_stream(passages.iter().map(Ok), |frames| {
        trigram.log_likelihood(&units, &heard.emissions().scores().slice(ndarray::s![frames.clone(), ..]))
    })?;
    Ok(each.iter().sum())
}

/// Tabulates a model's trigrams. After a rest, a line begins.
fn trigram(model: &Model) -> Result<UnitTrigram, Error> {
    let mut tokens: Vec<u32> = Phone::all().map(|phone| model.vocabulary().id(phone.name())).collect();
    tokens.push(Vocabulary::START);
    let weights_after = |before: usize, unit: usize| {
        let (_, state) = model.advance(State::EMPTY, tokens[before]);
        let (_, state) = model.advance(state, tokens[unit]);
        let mut weights = Vec::new();
        for &next in &tokens[..Phone::COUNT] {
            let (log10, _) = model.advance(state, next);
            weights.push(10_f32.powf(log10).min(1.0) + PHONE_FLOOR);
        }
        weights.push(if unit == REST { 0.0 } else { REST_ODDS * cantus_math::sum(&weights) });
        weights
    };
    let units = tokens.len();
    let table: Vec<Vec<f32>> =
        (0..units * units).map(|pair| weights_after(pair / units, pair % units)).collect();
    Ok(UnitTrigram::from_fn(units, |before, unit, next| table[before * units + unit][next])?)
}

/// A unigram model in which all phones are equally likely.
fn neutral_model() -> Result<Model, Error> {
    let names: Vec<&str> = Phone::all().map(Phone::name).collect();
    Ok(ModelParams::new(1).fit(&names.join(" "))?)
}

/// The phones as they sound, with no language in mind: a line for each passage.
pub fn free_phones(heard: &Heard) -> Result<String, Error> {
    let model = Arc::new(neutral_model()?);
    let line = |_: &Range<usize>, lattice: Lattice| {
        let mut names = Vec::new();
        for token in lattice.best(1, 1.0, None).into_iter().flat_map(|best| best.words) {
            if token.word != Vocabulary::END {
                names.push(model.vocabulary().word(token.word));
            }
        }
        names.join(" ") + "\n"
    };
    Ok(NgramDecoder::new(model.clone(), None)?
        .decode(heard, &heard.passages()?, BEAM, Progress::new(None), line)?
        .concat())
}
