//! The beam search with an n-gram model, which transcription, search and language identification share.
//!
//! The model's tokens are spelled for the classes of each recording's scores: by their phones or by their letters, and
//! for a CTC model with blanks between.

mod ctc;
mod lexicon;

use std::f32::consts::LN_10;
use std::ops::Range;
use std::sync::Arc;

use cantus_hmm::{Beam, Entry, FrameScores, LanguageModel, Lattice, LexiconTree};
use cantus_lm::{Model, State, Vocabulary};
use cantus_lyrics::Pronouncer;
use cantus_math::parallel;

use self::ctc::Ctc;
pub(crate) use self::lexicon::Lexicon;
use crate::acoustic::Classes;
use crate::progress::Progress;
use crate::{Error, Heard};

/// The natural-log weight of a pause within a line. Chosen on real songs.
const PAUSE_WEIGHT: f32 = -1.0;

/// An n-gram model with the sounds of its tokens.
#[derive(Debug, Clone)]
pub(crate) struct NgramDecoder {
    pub lexicon: Lexicon,
}

impl LanguageModel for NgramDecoder {
    fn start(&self) -> u32 {
        self.model().start().0
    }

    fn advance(&self, state: u32, word: u32) -> (f32, u32) {
        let (log10, next) = self.model().advance(State(state), word);
        // After the end of a line, the next one begins.
        let next = if word == Vocabulary::END { self.start() } else { next.0 };
        (log10 * LN_10, next)
    }

    fn look_ahead(&self, word: u32) -> f32 {
        self.advance(State::EMPTY.0, word).0
    }
}

/// Some frames of a recording's scores, as the search takes them.
struct Passage<'a> {
    scores: &'a (dyn FrameScores + Sync),
    frames: Range<usize>,
    ctc: Option<&'a Ctc>,
}

impl FrameScores for Passage<'_> {
    fn frames(&self) -> usize {
        self.frames.len()
    }

    fn classes(&self) -> usize {
        self.scores.classes()
    }

    fn fill(&self, frame: usize, out: &mut [f32]) {
        self.scores.fill(self.frames.start + frame, out);
        if let Some(ctc) = self.ctc {
            ctc.part_blank_from_separator(out);
        }
    }
}

impl NgramDecoder {
    /// Without a pronouncer the tokens are phones. Those that cannot be sung, such as `[noise]`, are left out.
    pub fn new(model: Arc<Model>, pronouncer: Option<&Pronouncer>) -> Result<Self, Error> {
        Ok(Self { lexicon: Lexicon::new(model, pronouncer)? })
    }

    pub fn model(&self) -> &Model {
        self.lexicon.model()
    }

    /// Decodes each passage, and hands its lattice to `read`.
    pub fn decode<T: Send>(
        &self,
        heard: &Heard,
        passages: &[Range<usize>],
        beam: Beam,
        progress: Progress,
        read: impl Fn(&Range<usize>, Lattice) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        self.decode_scores(heard, &heard.emissions().scores(), passages, beam, progress, read)
    }

    /// The same with other scores for the recording's frames and classes.
    pub fn decode_scores<T: Send>(
        &self,
        heard: &Heard,
        scores: &(dyn FrameScores + Sync),
        passages: &[Range<usize>],
        beam: Beam,
        progress: Progress,
        read: impl Fn(&Range<usize>, Lattice) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        beam.check()?;
        let ctc = Ctc::new(heard);
        let tree = self.tree(heard.classes(), ctc.as_ref(), beam)?;
        let total: usize = passages.iter().map(Range::len).sum();
        let mut begun = 0;
        // Passages are handed out in order, so the shares that are reported here never fall.
        let reported = passages.iter().map(|frames| {
            progress.report(begun as f32 / total as f32)?;
            begun += frames.len();
            Ok::<_, Error>(frames)
        });
        parallel::map_stream(reported, |frames| {
            let passage = Passage { scores, frames: frames.clone(), ctc: ctc.as_ref() };
            Ok(read(frames, tree.decode(&passage, self, beam)?))
        })
    }

    fn tree(&self, classes: &Classes, ctc: Option<&Ctc>, beam: Beam) -> Result<LexiconTree, Error> {
        let words = self.lexicon.entries(classes.spelling())?;
        let pause = |units| Entry { word: None, units, weight: PAUSE_WEIGHT };
        // The end of a line is no word, so it gets the insertion penalty back.
        let line_end = |units| Entry { word: Some(Vocabulary::END), units, weight: beam.insertion_penalty };
        let tree = if let Some(ctc) = ctc {
            let mut entries = ctc.with_blanks(&words, self.lexicon.has_words());
            entries.extend(ctc.pauses().map(pause));
            entries.push(line_end(ctc.line_break()));
            LexiconTree::new(&entries, ctc.units(), self)
        } else {
            let rests: Vec<Entry> =
                classes.rests().iter().flat_map(|&rest| [pause(vec![rest]), line_end(vec![rest])]).collect();
            LexiconTree::new(words.iter().chain(&rests), classes.units(), self)
        };
        Ok(tree?)
    }
}
