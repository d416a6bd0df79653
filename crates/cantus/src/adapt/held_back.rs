//! Decides how far a model may be adapted, on singing that the trial adaptation has not heard.
//!
//! Likelihood cannot decide it: a transform raises that of wrong phones too. The measure is the *margin*, by how much
//! the right phones score above the best free sequence of phones and rests. On real songs it falls where alignment gets
//! worse. Lines of one recording share its band and its room, so only other recordings can vouch for strong passes.

use cantus_hmm::{Filler, Graph, PhoneLoop, PhoneModels, Shape};
use cantus_math::parallel;
use serde::{Deserialize, Serialize};

use super::pass::{self, Grouping, Pass, RELEVANCE};
use super::sung::{Sung, SungLine};
use crate::Error;
use crate::acoustic::ScoreKind;
use crate::progress::Progress;

/// Passes that move only the means. With a fallback, they cost other songs next to nothing.
pub(super) const CAUTIOUS_PASSES: [Pass; 2] =
    [Pass::Mllr(Grouping::Global, Shape::Full), Pass::Map(RELEVANCE)];
/// One recording or line in this many is held back.
const HOLD_BACK_EVERY: usize = 3;
/// The margin that the full passes must gain, in natural logs a frame. They cost unlike songs a point or two even with a
/// fallback, and between songs of one singer they gained up to 0.012 without aligning any better.
const MIN_FULL_GAIN: f64 = 0.02;
/// The margin that the cautious passes may lose. On real songs, losses this small came with no loss of accuracy.
const MAX_CAUTIOUS_LOSS: f64 = 0.005;

/// How far a model was adapted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Outcome {
    /// All the passes were made.
    Full,
    /// Only the means were moved, since one recording cannot show that the passes would suit any other.
    OneRecording,
    /// Only the means were moved, since the passes did not do clearly better on recordings that were held back.
    Cautious,
    /// The model is as it was, since adapting made it worse on singing that was held back.
    Unchanged,
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Full => "adapted fully",
            Self::OneRecording => {
                "adapted cautiously, since one recording cannot show what suits others; add more"
            }
            Self::Cautious => "adapted cautiously, since more did not clearly help on held-back recordings",
            Self::Unchanged => "left the model unchanged, since adapting made it worse on held-back singing",
        })
    }
}

/// The lines that a trial learns from, and those that it is judged on.
#[derive(Default)]
struct Split<'a> {
    training: Vec<&'a SungLine>,
    held_back: Vec<&'a SungLine>,
}

impl<'a> Split<'a> {
    /// Holds back whole groups of lines, beginning with the second.
    fn new(groups: impl Iterator<Item = &'a [SungLine]>) -> Self {
        let mut split = Self::default();
        for (index, lines) in groups.enumerate() {
            let side = if index % HOLD_BACK_EVERY == 1 { &mut split.held_back } else { &mut split.training };
            side.extend(lines);
        }
        split
    }

    /// The held-back lines' margin after the passes.
    fn trial(&self, passes: &[Pass], models: &PhoneModels, progress: Progress) -> Result<f64, Error> {
        let adapted = pass::apply(passes, models, &self.training, progress)?.with_fallback(models)?;
        margin(&adapted, &self.held_back)
    }
}

/// The natural log a frame by which the lines' own phones, with the rests around them, beat a free phone loop.
fn margin(models: &PhoneModels, lines: &[&SungLine]) -> Result<f64, Error> {
    let scorer = models.scorer()?;
    let units = models.units();
    let mut grammar = models.plain_grammar();
    grammar.between_lines.push(Filler::free(models.instrumental()));
    let phone_loop = PhoneLoop::new(&units, PhoneLoop::ENTRY)?;
    let margins = parallel::map_stream(lines.iter().map(Ok::<_, Error>), |line| {
        let scores = scorer.log_likelihoods(line.frames.view())? * ScoreKind::Likelihoods.acoustic_scale();
        let free: f64 = phone_loop.gains(&scores)?.into_iter().map(f64::from).sum();
        let forced = Graph::new(&line.script, &units, &grammar)?.best_path(&scores)?.score;
        Ok(forced - free)
    })?;
    let frames: usize = lines.iter().map(|line| line.frames.nrows()).sum();
    Ok(margins.iter().sum::<f64>() / frames as f64)
}

/// Tries the passes and the cautious ones on part of the singing. Every recording must have lines.
pub(super) fn judge(
    passes: &[Pass],
    models: &PhoneModels,
    singing: &[&Sung],
    progress: Progress,
) -> Result<Outcome, Error> {
    let split = match singing {
        [only] => Split::new(only.lines.chunks(1)),
        _ => Split::new(singing.iter().map(|sung| sung.lines.as_slice())),
    };
    if split.held_back.is_empty() {
        return Ok(Outcome::OneRecording);
    }
    let before = margin(models, &split.held_back)?;
    let cautious = split.trial(&CAUTIOUS_PASSES, models, progress.part(0.0..0.4))?;
    if singing.len() > 1 {
        let full = split.trial(passes, models, progress.part(0.4..1.0))?;
        if full > before + MIN_FULL_GAIN && full > cautious {
            return Ok(Outcome::Full);
        }
    }
    if cautious < before - MAX_CAUTIOUS_LOSS {
        return Ok(Outcome::Unchanged);
    }
    Ok(if singing.len() == 1 { Outcome::OneRecording } else { Outcome::Cautious })
}
