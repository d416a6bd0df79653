//! Finds the words in the scores.

use cantus_hmm::{SongLine, SongSearch, SongWeights};
use cantus_lyrics::{Line, Pronouncer};

use super::options::Options;
use super::pin::PinnedEdge;
use super::{doubtful, pinned, spell, timeline};
use crate::acoustic::ScoreKind;
use crate::error::PinProblem;
use crate::progress::Progress;
use crate::{AlignmentError, Error, Heard, Lyrics, TimedLyrics};

/// The measured share of the work that comes before the words are timed: deciding which lines are sung.
const ARRANGING: f32 = 0.5;

pub fn default_weights(kind: ScoreKind) -> SongWeights {
    match kind {
        ScoreKind::Likelihoods => SongWeights::MIXTURES,
        ScoreKind::ScaledLikelihoods => SongWeights::HYBRID,
        ScoreKind::Posteriors | ScoreKind::Ctc => SongWeights::POSTERIORS,
    }
}

/// All of an aligner but its acoustic model.
#[derive(Debug, Clone)]
pub struct Placer {
    pub pronouncer: Pronouncer,
    /// `None` chooses by the kind of scores.
    pub weights: Option<SongWeights>,
    pub may_infer: bool,
}

/// Says why the search found no path: the last of the pins if there are any, or else the number of words.
fn explained(error: cantus_hmm::Error, pins: &[PinnedEdge], lyrics: &Lyrics, heard: &Heard) -> Error {
    match (error, pins.last()) {
        (cantus_hmm::Error::NoPath(_), Some(pin)) => pin.error(PinProblem::TooLittleTime),
        (cantus_hmm::Error::NoPath(_), None) => {
            let words = lyrics.probably_sung().words().count();
            AlignmentError::TooManyWords { words, seconds: heard.duration() }.into()
        }
        (error, _) => error.into(),
    }
}

impl Placer {
    pub fn new(pronouncer: Pronouncer) -> Self {
        Self { pronouncer, weights: None, may_infer: true }
    }

    pub fn place(
        &self,
        heard: &Heard,
        lyrics: &Lyrics,
        options: Options,
        progress: Progress,
    ) -> Result<TimedLyrics, Error> {
        let emissions = heard.emissions();
        let spell_line = |line| spell::song_line(line, emissions.classes().spelling(), &self.pronouncer);
        let spelled: Vec<SongLine> = lyrics.lines().iter().map(spell_line).collect::<Result<_, _>>()?;
        let weights = self.weights.unwrap_or_else(|| default_weights(emissions.classes().kind()));
        let scores = emissions.scores();
        let search = SongSearch::new(&scores, spell::song_model(emissions), weights)?;

        let arranging = |done| progress.part(0.0..ARRANGING).report(done).is_ok();
        let arrangement = search
            .arrange(&spelled, self.may_infer, &arranging)
            .map_err(|error| explained(error, &[], lyrics, heard))?;
        let lines: Vec<&Line> = arrangement.lines().map(|line| &lyrics.lines()[line]).collect();

        let pins = pinned::in_order(&options, &lines, &self.pronouncer, heard.duration())?;
        let song_pins = pinned::in_frames(&pins, emissions);
        if let Some(crowded) = search.crowded_pin(&arrangement, &song_pins)? {
            return Err(pins[crowded].error(PinProblem::TooLittleTime));
        }
        let timing = |done| progress.part(ARRANGING..1.0).report(done).is_ok();
        let placement = search
            .place(arrangement, &song_pins, &timing)
            .map_err(|error| explained(error, &pins, lyrics, heard))?;

        let timed_lines = timeline::timed_lines(emissions, &lines, &placement.lines, &pins);
        let mut timed = TimedLyrics::new(timed_lines, heard.duration(), self.pronouncer.language());
        timed.mismatch = placement.is_mismatch;
        timed.doubtful = doubtful::stretches(&timed.lines, &lines, heard);
        Ok(timed)
    }
}
