//! Singing with its sounds known or guessed, line by line.

use std::ops::Range;

use cantus_hmm::{Script, ScriptLine, ScriptWord};
use cantus_lyrics::Phone;
use ndarray::{Array2, Axis, s};

use crate::acoustic::{Cepstra, RATE};
use crate::pass::{Needs, Piece, Stage};
use crate::rows::stacked;
use crate::{Aligner, Error, Input, Lyrics, Options, Recording, Transcriber};

/// The seconds around a line that are taken with it.
const MARGIN: f64 = 0.2;

/// What adaptation learns from: lines of a recording, each with its features and its phones.
#[derive(Debug, Clone)]
pub struct Sung {
    pub(super) lines: Vec<(Array2<f32>, Script)>,
}

/// A line's seconds, and the pronunciations of each of its words.
type TimedSounds = (Range<f64>, Vec<Vec<Vec<usize>>>);

fn cepstra(input: Input) -> Result<Array2<f32>, Error> {
    let needs = Needs::new(Cepstra::REACH * Cepstra::HOP, 1.0);
    let stage = Stage::new(needs, Vec::new(), |piece: &Piece| {
        let window = piece.window(needs.context);
        Ok(Cepstra::new()?
            .compute(&window.mid_side().mid)?
            .slice_move(s![window.own_frames(Cepstra::HOP), ..]))
    });
    stacked(Axis(0), &input.run(stage)?.parts)
}

impl Sung {
    fn new(recording: &Recording, lines: Vec<TimedSounds>) -> Result<Self, Error> {
        let frames = recording.read(cepstra)?;
        let frame = |seconds: f64| ((seconds * f64::from(RATE)) as usize / Cepstra::HOP).min(frames.nrows());
        let line = |(seconds, words): TimedSounds| {
            // A line for each word allows a whole silence between any two.
            let lines =
                words.into_iter().map(|word| ScriptLine { words: vec![ScriptWord::new(word)], skip: None });
            (
                frames.slice(s![frame(seconds.start - MARGIN)..frame(seconds.end + MARGIN), ..]).to_owned(),
                Script { lines: lines.collect() },
            )
        };
        Ok(Self { lines: lines.into_iter().map(line).collect() })
    }

    /// A solo clip and all its phones.
    pub fn with_phones(recording: &Recording, phones: &[Phone]) -> Result<Self, Error> {
        Self::new(recording, vec![(0.0..1e9, phones.iter().map(|phone| vec![vec![phone.index()]]).collect())])
    }

    /// A song and its lyrics, which the aligner cuts into lines. Lines that it doubts are left out.
    pub fn with_lyrics(recording: &Recording, lyrics: &Lyrics, aligner: &Aligner) -> Result<Self, Error> {
        let timed = recording.read(|input| {
            aligner.place(&aligner.listen(input, Options::default())?, lyrics, Options::default())
        })?;
        if timed.mismatch {
            return Err(recording
                .blamed(Error::Training("the lyrics do not seem to be what is sung; check them".into())));
        }
        let is_sure = |line: &&cantus_lyrics::TimedLine| {
            2 * line.words.iter().filter(|word| word.is_doubtful()).count() <= line.words.len()
        };
        let line = |line: &cantus_lyrics::TimedLine| {
            let words = line.words.iter().filter(|word| !word.phones.is_empty());
            (
                line.start..line.end,
                words
                    .map(|word| vec![word.phones.iter().map(|timed| timed.phone.index()).collect()])
                    .collect(),
            )
        };
        Self::new(recording, timed.lines.iter().filter(is_sure).map(line).collect())
    }

    /// A song alone, with the words or phones of a first decoding.
    pub fn decoded(recording: &Recording, transcriber: &Transcriber) -> Result<Self, Error> {
        let line = |tokens: &[crate::transcribe::Token]| {
            let words = tokens.iter().map(|token| transcriber.decoder.pronunciations(&token.text)).collect();
            Some((tokens.first()?.start..tokens.last()?.end, words))
        };
        Self::new(
            recording,
            recording.read(|input| transcriber.transcribe(input))?.lines().filter_map(line).collect(),
        )
    }
}
