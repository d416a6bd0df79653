//! A line of the lyrics, as it is given and as the search works on it.

use std::ops::Range;

use crate::{Anchor, Script, ScriptLine, ScriptWord, WordSpan};

/// A line of lyrics as written.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SongLine {
    /// Its words. A line without any is taken to be unsung.
    pub words: Vec<ScriptWord>,
    /// The probability, judged by the text alone, that nobody sings it.
    pub unsung_prior: f32,
    /// When the lyrics say that it begins, in seconds.
    pub stamp: Option<f64>,
    /// Neighbouring lines with the same number form a stanza.
    pub stanza: usize,
}

impl SongLine {
    /// An ordinary line, without a stamp.
    pub fn new(words: Vec<ScriptWord>) -> Self {
        Self { words, unsung_prior: 0.0, stamp: None, stanza: 0 }
    }
}

/// How well a line fits the frames in which it was found, as natural-log leads over two rivals there.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Fit {
    pub over_reversed: f32,
    pub over_garbage: f32,
    /// The units of the words that were found.
    pub units: usize,
}

/// A line of the result, in the making.
#[derive(Debug, Clone)]
pub(super) struct Slot {
    /// The index of the written line.
    pub line: usize,
    pub stanza: usize,
    pub stamp: Option<f64>,
    pub unsung_prior: f32,
    pub script: ScriptLine,
    pub is_sung: bool,
    /// Whether it stands where the lyrics do not have it.
    pub is_inferred: bool,
    /// These number the line's words from 0.
    pub anchors: Vec<Anchor>,
    /// Where the last search found each word.
    pub words: Vec<Option<WordSpan>>,
    pub fit: Fit,
}

impl Slot {
    pub fn new(index: usize, line: &SongLine) -> Self {
        Self {
            line: index,
            stanza: line.stanza,
            stamp: line.stamp.filter(|stamp| stamp.is_finite()),
            unsung_prior: line.unsung_prior,
            script: ScriptLine { words: line.words.clone(), skip: None },
            is_sung: !line.words.is_empty(),
            is_inferred: false,
            anchors: Vec::new(),
            words: vec![None; line.words.len()],
            fit: Fit::default(),
        }
    }

    /// From the start of its first word to the end of its last; `None` if the search left it out.
    pub fn frames(&self) -> Option<Range<usize>> {
        let first = self.words.iter().flatten().next()?;
        let last = self.words.iter().flatten().next_back()?;
        Some(first.frames.start..last.frames.end)
    }

    pub fn is_found(&self) -> bool {
        self.words.iter().any(Option::is_some)
    }

    /// Whether it has words that must be sung, and the search left them out.
    pub fn is_left_out(&self) -> bool {
        self.is_sung && !self.is_found() && self.script.required_units() > 0
    }

    pub fn forget_words(&mut self) {
        self.words.fill(None);
        self.fit = Fit::default();
    }

    pub fn mark_unsung(&mut self) {
        self.is_sung = false;
        self.forget_words();
    }

    /// The words that were found, as a line in which none may be left out.
    pub fn found_script(&self) -> ScriptLine {
        let found = self.script.words.iter().zip(&self.words).filter(|(_, span)| span.is_some());
        ScriptLine { words: found.map(|(word, _)| word.clone()).collect(), skip: None }.mandatory()
    }

    /// Its units, which are the same for all renditions of a line.
    pub fn sounds(&self) -> Vec<usize> {
        self.script.words.iter().flat_map(|word| word.units()).copied().collect()
    }
}

/// The script of the sung lines, and their anchors with the words numbered through it.
pub(super) fn sung_script(slots: &[Slot]) -> (Script, Vec<Anchor>) {
    let mut script = Script::default();
    let mut anchors = Vec::new();
    let mut words_before = 0;
    for slot in slots.iter().filter(|slot| slot.is_sung) {
        anchors.extend(
            slot.anchors.iter().map(|anchor| Anchor { word: words_before + anchor.word, ..anchor.clone() }),
        );
        words_before += slot.script.words.len();
        script.lines.push(slot.script.clone());
    }
    (script, anchors)
}

/// The frames between the lines that were found on either side of `run`, in a recording of `frames` frames.
pub(super) fn room(slots: &[Slot], run: &Range<usize>, frames: usize) -> Range<usize> {
    let start = slots[..run.start].iter().rev().find_map(Slot::frames).map_or(0, |before| before.end);
    let end = slots[run.end..].iter().find_map(Slot::frames).map_or(frames, |after| after.start);
    start..end.max(start)
}

/// The runs of neighbouring items that `belongs` accepts.
pub(super) fn runs<T>(items: &[T], belongs: impl Fn(&T) -> bool) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut first = 0;
    for chunk in items.chunk_by(|before, after| belongs(before) == belongs(after)) {
        if belongs(&chunk[0]) {
            runs.push(first..first + chunk.len());
        }
        first += chunk.len();
    }
    runs
}

/// The middle value, or the upper of the middle two.
pub(super) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
