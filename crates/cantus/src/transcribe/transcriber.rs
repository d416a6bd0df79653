use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use cantus_hmm::{Beam, Lattice, MergedRepeats, RecognisedWord};
use cantus_lm::{Model, ModelParams, Smoothing, Vocabulary};
use cantus_lyrics::{Pronouncer, Word};

use super::beams;
use super::source::ScoreSource;
use super::transcript::{Passage, Reading, Token, Transcript};
use crate::acoustic::{Emissions, ScoreKind};
use crate::ngram_decoder::NgramDecoder;
use crate::pass::Stage;
use crate::progress::Progress;
use crate::{Error, Heard, Input, Lyrics, ProgressCallback};

/// The most readings of a passage.
pub const MAX_READINGS: usize = 100;
/// The factor on path scores from which confidences are computed. Chosen on real songs.
const POSTERIOR_SCALE: f32 = 0.8;
/// Roughly the milliseconds that decoding a second of a song takes.
const DECODING_COST: f32 = 8.0;

/// Recognises words or phones with an n-gram model. One transcriber serves any number of songs and threads.
///
/// Each constructor takes a [`ScoreSource`]: an acoustic model or listener, or just the kind of your own scores.
///
/// ```
/// # #[cfg(feature = "models")] {
/// use cantus::acoustic::ScoreKind;
/// use cantus::ndarray::Array2;
/// use cantus::{Heard, Language, Lyrics, Transcriber};
///
/// // A CTC model's best label in each frame of 20 ms, with `_` for its blank and `|` between words.
/// let best: Vec<String> = "__al_l|__i_n_|__".chars().map(String::from).collect();
/// let labels = ["_", "|", "a", "e", "i", "o", "u", "l", "n"];
/// let logit = |(frame, column): (usize, usize)| if best[frame] == labels[column] { 9.0 } else { 0.0 };
/// let logits = Array2::from_shape_fn((best.len(), labels.len()), logit);
/// let heard = Heard::from_ctc(logits.view(), 0.02, &labels, 0)?;
///
/// let words = Lyrics::parse("all alone in a line")?;
/// let transcriber = Transcriber::of_vocabulary(ScoreKind::Ctc, &words, &cantus::pronouncer(Language::English)?)?;
/// assert_eq!(transcriber.transcribe_heard(&heard)?.to_text(), "all in\n");
/// # }
/// # Ok::<(), cantus::Error>(())
/// ```
#[doc(alias = "decoder", alias = "recogniser", alias = "ASR")]
#[derive(Debug, Clone)]
pub struct Transcriber {
    source: ScoreSource,
    pub(crate) decoder: NgramDecoder,
    /// The search's weights and pruning, which start out suited to the kind of scores.
    pub beam: Beam,
    /// The readings of each passage, up to [`MAX_READINGS`]; 1 by default.
    #[doc(alias = "n_best")]
    pub readings: usize,
    /// Whether a repeated line is heard together with its other renditions. That is the default for words from a
    /// network. The spikes of a CTC model are never merged.
    pub merges_repeats: bool,
}

impl Transcriber {
    /// Recognises the words of a language model, from scores of phones or of letters.
    ///
    /// # Errors
    ///
    /// [`RecognitionError::NoWords`](crate::RecognitionError::NoWords) if none of its tokens can be pronounced.
    pub fn of_words(
        source: impl Into<ScoreSource>,
        model: impl Into<Arc<Model>>,
        pronouncer: &Pronouncer,
    ) -> Result<Self, Error> {
        let source = source.into();
        Ok(Self {
            decoder: NgramDecoder::new(model.into(), Some(pronouncer))?,
            beam: beams::for_words(source.kind()),
            readings: 1,
            merges_repeats: matches!(source.kind(), ScoreKind::ScaledLikelihoods | ScoreKind::Posteriors),
            source,
        })
    }

    /// Recognises phones, with a language model of their ARPAbet names.
    ///
    /// # Errors
    ///
    /// [`RecognitionError::NoPhones`](crate::RecognitionError::NoPhones) if none of its tokens is a phone.
    pub fn of_phones(source: impl Into<ScoreSource>, model: impl Into<Arc<Model>>) -> Result<Self, Error> {
        let source = source.into();
        Ok(Self {
            decoder: NgramDecoder::new(model.into(), None)?,
            beam: beams::for_phones(source.kind()),
            readings: 1,
            merges_repeats: false,
            source,
        })
    }

    /// Recognises only these words, all equally likely and in any order.
    ///
    /// # Errors
    ///
    /// As [`Self::of_words`].
    pub fn of_vocabulary(
        source: impl Into<ScoreSource>,
        words: &Lyrics,
        pronouncer: &Pronouncer,
    ) -> Result<Self, Error> {
        let distinct: BTreeSet<String> = words.words().map(Word::plain).collect();
        let text = Vec::from_iter(distinct).join(" ");
        Self::of_words(source, ModelParams::new(1).fit(&text)?, pronouncer)
    }

    /// Recognises the words of one song, whose lines may come in any order or not at all.
    ///
    /// # Errors
    ///
    /// As [`Self::of_words`].
    pub fn of_lyrics(
        source: impl Into<ScoreSource>,
        lyrics: &Lyrics,
        pronouncer: &Pronouncer,
    ) -> Result<Self, Error> {
        let lines = lyrics.to_plain();
        // The second copy knows which line follows which, for those sung in one breath.
        let text = format!("{lines}{}", lines.replace('\n', " "));
        let mut params = ModelParams::new(3);
        params.smoothing = Smoothing::WittenBell;
        Self::of_words(source, params.fit(&text)?, pronouncer)
    }

    /// Transcribes audio of any length. [`Input::with_progress`] follows and cancels the work.
    ///
    /// ```
    /// # #[cfg(feature = "models")] {
    /// let silence = cantus::Audio::new(vec![0.0; 16_000], 1, 16_000)?;
    /// let transcript = cantus::Transcriber::new()?.transcribe(&silence)?;
    /// assert!(transcript.passages.is_empty());
    /// # }
    /// # Ok::<(), cantus::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`RecognitionError::NoAcousticModel`](crate::RecognitionError::NoAcousticModel) if it was built without one,
    /// those of the [`Input`], and those of [`Self::transcribe_heard`].
    pub fn transcribe<'a>(&self, input: impl Into<Input<'a>>) -> Result<Transcript, Error> {
        input.into().run(self.stage()?)
    }

    pub(crate) fn stage(&self) -> Result<Stage<'_, Transcript>, Error> {
        self.beam.check()?;
        let listening = self.source.listener()?.stage(f64::INFINITY)?;
        Ok(listening.then(DECODING_COST, |heard, progress| self.decode(&heard, progress)))
    }

    /// Transcribes scores from a [`Listener`](crate::Listener) or from your own model, which may be a CTC model.
    ///
    /// # Errors
    ///
    /// [`RecognitionError::NeedsPhones`](crate::RecognitionError::NeedsPhones) if phones are sought in scores of
    /// letters, and [`Error::Search`] if a setting of the beam is out of its range.
    pub fn transcribe_heard(&self, heard: &Heard) -> Result<Transcript, Error> {
        self.decode(heard, Progress::new(None))
    }

    /// The same, with a callback that follows the work and can cancel it.
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`], and those of [`Self::transcribe_heard`].
    pub fn transcribe_heard_with_progress(
        &self,
        heard: &Heard,
        callback: ProgressCallback,
    ) -> Result<Transcript, Error> {
        let progress = Progress::new(Some(callback));
        let transcript = self.decode(heard, progress)?;
        progress.report(1.0)?;
        Ok(transcript)
    }

    fn decode(&self, heard: &Heard, progress: Progress) -> Result<Transcript, Error> {
        let emissions = heard.emissions();
        let sung = heard.passages()?;
        let read = |frames: &Range<usize>, lattice: Lattice| self.passage(emissions, frames, &lattice);
        let is_ctc = heard.classes().blank().is_some();
        let passages = if self.merges_repeats && !is_ctc && !sung.is_empty() {
            let scores = emissions.scores();
            let rests: Vec<usize> = heard.classes().rest_classes().collect();
            let merged = MergedRepeats::new(&scores, emissions.frame_seconds(), &rests)?;
            self.decoder.decode_scores(heard, &merged, &sung, self.beam, progress, read)?
        } else {
            self.decoder.decode(heard, &sung, self.beam, progress, read)?
        };
        Ok(Transcript { passages })
    }

    /// The best readings in the lattice of some frames.
    fn passage(&self, emissions: &Emissions, frames: &Range<usize>, lattice: &Lattice) -> Passage {
        let seconds = |frame: usize| emissions.seconds(frames.start + frame);
        let token = |word: &RecognisedWord| Token {
            text: self.decoder.model().vocabulary().word(word.word).into(),
            start: seconds(word.frames.start),
            end: seconds(word.frames.end),
            confidence: word.confidence.into(),
        };
        let count = self.readings.clamp(1, MAX_READINGS);
        let mut readings = Vec::new();
        for hypothesis in lattice.best(count, POSTERIOR_SCALE, Some(Vocabulary::END)) {
            let lines = hypothesis.words.split(|word| word.word == Vocabulary::END);
            let lines = lines.filter(|line| !line.is_empty()).map(|line| line.iter().map(token).collect());
            readings.push(Reading { score: hypothesis.score.into(), lines: lines.collect() });
        }
        Passage { start: seconds(0), end: seconds(frames.len()), readings }
    }
}
