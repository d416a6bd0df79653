//! Writes down what is sung (Mesaros and Virtanen, 2010).

mod decoder;
mod repeats;
mod transcript;

use std::sync::Arc;

use cantus_hmm::{Beam, Hypothesis};
use cantus_lm::{Model, ModelParams, Smoothing, Vocabulary};
use cantus_lyrics::Pronouncer;

pub(crate) use self::decoder::Decoder;
pub use self::transcript::{Passage, Reading, Token, Transcript};
use crate::acoustic::ScoreKind;
use crate::pass::Stage;
use crate::{Error, Heard, Input, Listener, Lyrics};

/// The most readings of a passage.
pub const MAX_READINGS: usize = 100;
/// The factor on path scores at which confidences are about right.
pub(crate) const SHARPNESS: f32 = 0.8;

/// A listener and a language model. One transcriber serves any number of songs and threads.
#[derive(Debug, Clone)]
pub struct Transcriber {
    pub(crate) listener: Listener,
    pub(crate) decoder: Decoder,
    /// The search's settings, which start out suited to the acoustic model.
    pub beam: Beam,
    /// The readings of each passage, up to [`MAX_READINGS`]; 1 at first.
    pub readings: usize,
    /// Whether a repeated line is heard together with its other renditions; at first so for words from a network.
    pub merges_repeats: bool,
}

impl Transcriber {
    /// Recognises the words of a language model.
    pub fn of_words(
        listener: impl Into<Listener>,
        model: impl Into<Arc<Model>>,
        pronouncer: &Pronouncer,
    ) -> Result<Self, Error> {
        let listener = listener.into();
        let (grammar_scale, insertion_penalty, merges_repeats) = match listener.classes().kind() {
            ScoreKind::Likelihoods => (0.8, -1.0, false),
            _ => (0.93, -0.9, true),
        };
        let beam = Beam { grammar_scale, insertion_penalty, ..Beam::default() };
        let decoder = Decoder::new(model.into(), Some(pronouncer))?;
        Ok(Self { listener, decoder, beam, readings: 1, merges_repeats })
    }

    /// Recognises phones, with a language model of their ARPAbet names.
    pub fn of_phones(listener: impl Into<Listener>, model: impl Into<Arc<Model>>) -> Result<Self, Error> {
        let listener = listener.into();
        let (grammar_scale, insertion_penalty) = match listener.classes().kind() {
            ScoreKind::Likelihoods => (0.5, -1.0),
            _ => (0.7, 0.0),
        };
        let beam =
            Beam { grammar_scale, insertion_penalty, width: 10.0, most_active: 500, ..Beam::default() };
        Ok(Self {
            listener,
            decoder: Decoder::new(model.into(), None)?,
            beam,
            readings: 1,
            merges_repeats: false,
        })
    }

    /// Recognises only these words, all equally likely and in any order.
    pub fn of_vocabulary(
        listener: impl Into<Listener>,
        words: &Lyrics,
        pronouncer: &Pronouncer,
    ) -> Result<Self, Error> {
        let distinct: std::collections::BTreeSet<String> = words.words().map(|word| word.plain()).collect();
        let text = distinct.into_iter().collect::<Vec<_>>().join(" ");
        Self::of_words(listener, ModelParams::new(1).fit(&text)?, pronouncer)
    }

    /// Recognises the words of one song, whose lines may come in any order or not at all.
    pub fn of_lyrics(
        listener: impl Into<Listener>,
        lyrics: &Lyrics,
        pronouncer: &Pronouncer,
    ) -> Result<Self, Error> {
        let lines = lyrics.to_plain();
        // The second copy knows which line follows which, for those sung in one breath.
        let text = format!("{lines}{}", lines.replace('\n', " "));
        let params = ModelParams { smoothing: Smoothing::WittenBell, ..ModelParams::new(3) };
        Self::of_words(listener, params.fit(&text)?, pronouncer)
    }

    /// Transcribes audio of any length.
    pub fn transcribe<'a>(&self, input: impl Into<Input<'a>>) -> Result<Transcript, Error> {
        input.into().run(self.stage()?)
    }

    pub(crate) fn stage(&self) -> Result<Stage<'_, Transcript>, Error> {
        Ok(self.listener.stage(f64::INFINITY)?.then(8.0, |heard, _progress| self.transcribe_heard(&heard)))
    }

    /// Transcribes scores from a [`Listener`] or from your own model of phones.
    pub fn transcribe_heard(&self, heard: &Heard) -> Result<Transcript, Error> {
        let merged = self.merges_repeats.then(|| repeats::merged(heard)).transpose()?;
        let heard = merged.as_ref().unwrap_or(heard);
        let passages = self.decoder.decode(heard, &heard.passages()?, self.beam, |frames, lattice| {
            let seconds = |frame: usize| heard.emissions().seconds(frames.start + frame);
            let token = |word: &cantus_hmm::RecognisedWord| Token {
                text: self.decoder.model.vocabulary().word(word.word).into(),
                start: seconds(word.frames.start),
                end: seconds(word.frames.end),
                confidence: word.confidence.into(),
            };
            let reading = |Hypothesis { words, score }| {
                let lines = words.split(|word| word.word == Vocabulary::END).filter(|line| !line.is_empty());
                Reading {
                    score: score.into(),
                    lines: lines.map(|line| line.iter().map(token).collect()).collect(),
                }
            };
            let best = lattice.best(self.readings.clamp(1, MAX_READINGS), SHARPNESS, Some(Vocabulary::END));
            Passage {
                start: seconds(0),
                end: seconds(frames.len()),
                readings: best.into_iter().map(reading).collect(),
            }
        })?;
        Ok(Transcript { passages })
    }
}
