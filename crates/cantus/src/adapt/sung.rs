//! Singing with its phones known or guessed, line by line.

use std::ops::Range;

use cantus_hmm::{PhoneModels, Script, ScriptLine, ScriptWord};
use cantus_lyrics::{Phone, TimedLine};
use ndarray::{Array2, ArrayView2, s};

use crate::acoustic::{Cepstra, RATE};
use crate::pass::{Needs, Piece, Stage};
use crate::transcribe::Token;
use crate::{Aligner, Error, Input, Lyrics, RecognitionError, Transcriber};

/// The seconds around a line that are learned with it.
const MARGIN_SECONDS: f64 = 0.2;
/// The seconds on each side of a line that are kept to check a model on: the band's playing before and after it.
const MAX_CONTEXT_SECONDS: f64 = 10.0;
/// Roughly the milliseconds that the cepstra of a second of audio take.
const CEPSTRA_COST: f32 = 0.3;

/// What adaptation learns from: the lines of one recording, each with its features and its phones.
///
/// See [`AdaptationParams`](super::AdaptationParams) for an example.
#[derive(Debug, Clone)]
pub struct Sung {
    pub(super) lines: Vec<SungLine>,
}

#[derive(Debug, Clone)]
pub(super) struct SungLine {
    /// The features of the line, and of the time up to halfway to its neighbours.
    pub frames: Array2<f32>,
    /// The rows of the line itself.
    sung: Range<usize>,
    pub script: Script,
}

impl SungLine {
    pub fn sung_frames(&self) -> ArrayView2<'_, f32> {
        self.frames.slice(s![self.sung.clone(), ..])
    }
}

/// The ways to pronounce a word.
type Pronunciations = Vec<Vec<Phone>>;

/// When a line is sung, and its words. A line that is not to be learned from has none.
struct Label {
    seconds: Range<f64>,
    words: Vec<Pronunciations>,
}

impl Label {
    fn of_aligned(line: &TimedLine) -> Self {
        let doubtful = line.words.iter().filter(|word| word.is_doubtful()).count();
        let mut words = Vec::new();
        if 2 * doubtful <= line.words.len() {
            for word in line.words.iter().filter(|word| !word.phones.is_empty()) {
                words.push(vec![word.phones.iter().map(|timed| timed.phone).collect()]);
            }
        }
        Self { seconds: line.start..line.end, words }
    }

    fn of_recognised(tokens: &[Token], transcriber: &Transcriber) -> Option<Self> {
        let mut words: Vec<Pronunciations> =
            tokens.iter().map(|token| transcriber.decoder.lexicon.pronunciations(&token.text)).collect();
        words.retain(|word| !word.is_empty());
        Some(Self { seconds: tokens.first()?.start..tokens.last()?.end, words })
    }

    /// The fewest frames that hold its phones.
    fn min_frames(&self) -> usize {
        let phones: usize = self.words.iter().filter_map(|word| word.iter().map(Vec::len).min()).sum();
        phones * PhoneModels::STATES
    }

    /// A line of the script for each word, which allows a whole silence between any two.
    fn script(&self) -> Script {
        let units = |phones: &Vec<Phone>| phones.iter().map(|phone| phone.index()).collect();
        let line = |word: &Pronunciations| ScriptLine {
            words: vec![ScriptWord::new(word.iter().map(units).collect())],
            skip: None,
        };
        Script { lines: self.words.iter().map(line).collect() }
    }
}

fn cepstra_stage<'a>() -> Stage<'a, Array2<f32>> {
    let needs = Needs::new(Cepstra::CONTEXT * Cepstra::HOP, CEPSTRA_COST);
    let stage = Stage::new(needs, Vec::new(), move |piece: &Piece| {
        let window = piece.window(needs.context);
        let cepstra = Cepstra::new()?.compute(&window.mid_side().mid)?;
        Ok(cepstra.slice_move(s![window.own_frames(Cepstra::HOP), ..]))
    });
    stage.map(|gathered| Ok(cantus_classify::stack_rows(&gathered.parts)?))
}

impl Sung {
    /// A solo clip and all its phones.
    ///
    /// # Errors
    ///
    /// Those of the [`Input`].
    pub fn with_phones<'a>(input: impl Into<Input<'a>>, phones: &[Phone]) -> Result<Self, Error> {
        let features = input.into().run(cepstra_stage())?;
        let words = phones.iter().map(|&phone| vec![vec![phone]]).collect();
        Ok(Self::cut(features.view(), &[Label { seconds: 0.0..f64::MAX, words }]))
    }

    /// A song and its lyrics, which the aligner cuts into lines. Lines that it doubts are left out.
    ///
    /// # Errors
    ///
    /// [`RecognitionError::Mismatch`] if the lyrics are another song's, and those of [`Aligner::align`].
    pub fn with_lyrics<'a>(
        input: impl Into<Input<'a>>,
        lyrics: &Lyrics,
        aligner: &Aligner,
    ) -> Result<Self, Error> {
        let labelling = aligner.stage(lyrics, &[])?.map(|timed| {
            if timed.mismatch {
                return Err(RecognitionError::Mismatch.into());
            }
            Ok(timed.lines.iter().filter(|line| line.sung).map(Label::of_aligned).collect())
        });
        Self::in_one_pass(input.into(), labelling)
    }

    /// A song alone, with the words or phones of a first decoding (unsupervised adaptation).
    ///
    /// # Errors
    ///
    /// Those of [`Transcriber::transcribe`].
    pub fn decoded<'a>(input: impl Into<Input<'a>>, transcriber: &Transcriber) -> Result<Self, Error> {
        let labelling = transcriber.stage()?.map(|transcript| {
            Ok(transcript.lines().filter_map(|tokens| Label::of_recognised(tokens, transcriber)).collect())
        });
        Self::in_one_pass(input.into(), labelling)
    }

    /// The number of lines to learn from.
    pub fn lines(&self) -> usize {
        self.lines.len()
    }

    fn in_one_pass(input: Input, labelling: Stage<Vec<Label>>) -> Result<Self, Error> {
        let mut features = Array2::zeros((0, Cepstra::WIDTH));
        let mut labels = Vec::new();
        let keep_features = cepstra_stage().map(|computed| {
            features = computed;
            Ok(())
        });
        let keep_labels = labelling.map(|found| {
            labels = found;
            Ok(())
        });
        input.run(Stage::all(vec![keep_features, keep_labels]))?;
        Ok(Self::cut(features.view(), &labels))
    }

    /// Cuts out the lines. One that is too short for its phones is left out.
    fn cut(features: ArrayView2<f32>, labels: &[Label]) -> Self {
        let frame =
            |seconds: f64| ((seconds * f64::from(RATE)) as usize / Cepstra::HOP).min(features.nrows());
        let mut lines = Vec::new();
        for (index, label) in labels.iter().enumerate() {
            let Range { start, end } = label.seconds;
            let sung = frame(start - MARGIN_SECONDS)..frame(end + MARGIN_SECONDS);
            if label.words.is_empty() || sung.len() < label.min_frames() {
                continue;
            }
            let halfway_back =
                labels[..index].last().map_or(f64::MIN, |before| before.seconds.end.midpoint(start));
            let halfway_on =
                labels.get(index + 1).map_or(f64::MAX, |after| after.seconds.start.midpoint(end));
            let first = frame(halfway_back.max(start - MAX_CONTEXT_SECONDS)).min(sung.start);
            let last = frame(halfway_on.min(end + MAX_CONTEXT_SECONDS)).max(sung.end);
            lines.push(SungLine {
                frames: features.slice(s![first..last, ..]).to_owned(),
                sung: sung.start - first..sung.end - first,
                script: label.script(),
            });
        }
        Self { lines }
    }
}
