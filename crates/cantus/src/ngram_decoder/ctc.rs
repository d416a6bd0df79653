//! Decoding the scores of a CTC model (Graves and others, 2006).
//!
//! Such a model gives each label a spike of a frame or two, and blanks in between. Blanks are optional between
//! different labels, and needed between equal ones. They do not mean silence, so only a long run of them ends a line.

use cantus_hmm::{Entry, Unit};

use crate::Heard;

/// The seconds of blanks that it takes to end a line: about a breath.
const LINE_BREAK_SECONDS: f64 = 0.3;
/// The natural-log weight of a word that the model's separator does not follow: about one word in fifty.
const NO_SEPARATOR_WEIGHT: f32 = -4.0;
/// Below this share of the pooled blank, the blank's own is lost to rounding in 32 bits.
const MIN_BLANK_SHARE: f32 = 1e-6;

/// What may follow a label within its unit. Each label has a unit for each, in this order.
#[derive(Clone, Copy)]
enum Then {
    OptionalBlanks,
    Blanks,
    Nothing,
}

impl Then {
    const ALL: [Self; 3] = [Self::OptionalBlanks, Self::Blanks, Self::Nothing];

    fn unit(self, label: usize, blank: usize) -> Unit {
        match self {
            Self::OptionalBlanks => Unit::ctc(label, blank),
            Self::Blanks => {
                let mut unit = Unit::ctc(label, blank);
                unit.states[1].skip = None;
                unit
            }
            Self::Nothing => Unit::free(label),
        }
    }

    /// The index of a label's unit. A CTC model's labels are both its classes and its units.
    fn index(self, label: usize) -> usize {
        label * Self::ALL.len() + self as usize
    }
}

/// The units of a CTC model for the beam search.
pub(super) struct Ctc {
    units: Vec<Unit>,
    blank: usize,
    separator: Option<usize>,
    acoustic_scale: f32,
    line_break_frames: usize,
}

impl Ctc {
    /// `None` for any other kind of scores.
    pub fn new(heard: &Heard) -> Option<Self> {
        let classes = heard.classes();
        let blank = classes.units()[classes.blank()?].states[0].column;
        let labels = 0..classes.labels().len();
        Some(Self {
            units: labels.flat_map(|label| Then::ALL.map(|then| then.unit(label, blank))).collect(),
            blank,
            separator: classes.separator(),
            acoustic_scale: classes.acoustic_scale(),
            line_break_frames: (LINE_BREAK_SECONDS / heard.emissions().frame_seconds()).ceil() as usize,
        })
    }

    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// Respells entries with the blanks between their labels. If they are words, the model's separator ends them.
    pub fn with_blanks(&self, entries: &[Entry], are_words: bool) -> Vec<Entry> {
        let separator = self.separator.filter(|_| are_words);
        let mut respelled = Vec::new();
        for Entry { word, units: labels, weight } in entries {
            let mut weight = *weight;
            if let Some(separator) = separator {
                let separated = [labels.as_slice(), &[separator]].concat();
                respelled.push(Entry { word: *word, units: units_of(&separated), weight });
                weight += NO_SEPARATOR_WEIGHT;
            }
            respelled.push(Entry { word: *word, units: units_of(labels), weight });
        }
        respelled
    }

    /// The units of each kind of pause between words.
    pub fn pauses(&self) -> impl Iterator<Item = Vec<usize>> {
        [self.blank].into_iter().chain(self.separator).map(|label| vec![Then::Nothing.index(label)])
    }

    /// The units of a pause that is long enough to end a line.
    pub fn line_break(&self) -> Vec<usize> {
        vec![Then::Nothing.index(self.blank); self.line_break_frames]
    }

    /// Takes the separator's probability out of a frame's blank, so that no word can reach across a separator.
    pub fn part_blank_from_separator(&self, row: &mut [f32]) {
        if let Some(separator) = self.separator {
            let separators_share = ((row[separator] - row[self.blank]) / self.acoustic_scale).exp();
            row[self.blank] += self.acoustic_scale * (1.0 - separators_share).max(MIN_BLANK_SHARE).ln();
        }
    }
}

/// The units of a sequence of labels. The blanks after the last belong to a pause.
fn units_of(labels: &[usize]) -> Vec<usize> {
    let unit = |(place, &label): (usize, &usize)| match labels.get(place + 1) {
        Some(&next) if next == label => Then::Blanks.index(label),
        Some(_) => Then::OptionalBlanks.index(label),
        None => Then::Nothing.index(label),
    };
    labels.iter().enumerate().map(unit).collect()
}
