//! The second step: when each word is sung, and how far that can be trusted.

use super::arrange::Arrangement;
use super::confidence::Evidence;
use super::pins::{SongPin, anchor_to_pins};
use super::progress::{Progress, part, report};
use super::search::SongSearch;
use super::slot::Slot;
use super::stamps::anchor_to_stamps;
use super::tempo::{Tempo, keep_lines_together};
use crate::{Error, WordSpan};

/// The confidence of a word that the search left out, and that was fitted between its neighbours afterwards.
const LEFT_OUT_CONFIDENCE: f64 = 0.2;
/// The factor on all confidences in a mismatch, which makes every word doubtful.
const MISMATCH_FACTOR: f64 = 0.3;

/// Where a word is sung.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PlacedWord {
    /// Its frames and units.
    pub span: WordSpan,
    /// The estimated chance that it begins within 0.3 s of its first frame.
    pub confidence: f64,
    /// What that estimate rests on; `None` for a word that was not heard, but fitted between its neighbours.
    pub evidence: Option<Evidence>,
}

/// A line of a [`Placement`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PlacedLine {
    /// Its index among the written lines.
    pub line: usize,
    /// Whether anybody sings it.
    pub is_sung: bool,
    /// Whether it stands where the lyrics do not have it, as a repeat or out of order.
    pub is_inferred: bool,
    /// Each of its words; `None` where there is no room for it, and in a line that is not sung.
    pub words: Vec<Option<PlacedWord>>,
}

/// Lyrics with their frames.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The lines of the [`Arrangement`].
    pub lines: Vec<PlacedLine>,
    /// Whether the lyrics seem not to be what is sung.
    pub is_mismatch: bool,
}

/// `heard` is the line before its left-out words were fitted in, and `evidence` has an item for each word found then.
fn placed_line(
    slot: Slot,
    heard: &[bool],
    evidence: &mut impl Iterator<Item = Evidence>,
    factor: f64,
) -> PlacedLine {
    let mut words = Vec::new();
    for (span, &is_heard) in slot.words.into_iter().zip(heard) {
        let evidence = if is_heard { evidence.next() } else { None };
        let confidence = factor * evidence.as_ref().map_or(LEFT_OUT_CONFIDENCE, Evidence::confidence);
        words.push(span.map(|span| PlacedWord { span, confidence, evidence }));
    }
    PlacedLine { line: slot.line, is_sung: slot.is_sung, is_inferred: slot.is_inferred, words }
}

impl SongSearch<'_> {
    /// The index of a pin that leaves too few frames for the words between it and the pin before it, or an end of
    /// the recording.
    ///
    /// # Errors
    /// [`Error::Index`] if a pin names no word of the arrangement.
    pub fn crowded_pin(&self, arrangement: &Arrangement, pins: &[SongPin]) -> Result<Option<usize>, Error> {
        if pins.is_empty() {
            return Ok(None);
        }
        let mut slots = arrangement.slots.clone();
        anchor_to_pins(&mut slots, pins)?;
        Ok(self.first_crowded(&slots, pins))
    }

    /// Searches again for as long as there is more to go by.
    fn find_with_anchors(
        &self,
        slots: &mut [Slot],
        pins: &[SongPin],
        progress: Progress,
    ) -> Result<(), Error> {
        let has_stamps = anchor_to_stamps(slots, &self.model);
        anchor_to_pins(slots, pins)?;
        if has_stamps || !pins.is_empty() {
            self.find(slots, &part(progress, 0.0..0.5))?;
        }
        if keep_lines_together(slots, &self.model) {
            self.find(slots, &part(progress, 0.5..1.0))?;
        }
        Ok(())
    }

    /// Times the words of an arrangement. A pin makes its line sung. `progress` is as for [`Self::arrange`].
    ///
    /// # Errors
    /// [`Error::Index`] if a pin names no word, [`Error::NoPath`] if the pins cannot all be kept, and
    /// [`Error::Cancelled`].
    pub fn place(
        &self,
        arrangement: Arrangement,
        pins: &[SongPin],
        progress: &(dyn Fn(f32) -> bool + Sync),
    ) -> Result<Placement, Error> {
        let Arrangement { mut slots, is_mismatch } = arrangement;
        self.find_with_anchors(&mut slots, pins, &part(progress, 0.0..0.1))?;
        if !is_mismatch {
            let tempo = Tempo::of(&slots, &self.model);
            self.settle_left_out(&mut slots, tempo);
        }

        let firmness = self.refine(&mut slots, &part(progress, 0.1..0.9))?;
        report(progress, 0.9)?;
        let mut evidence = self.evidence(&slots, &firmness)?.into_iter();
        let heard: Vec<Vec<bool>> =
            slots.iter().map(|slot| slot.words.iter().map(Option::is_some).collect()).collect();
        self.fit_left_out(&mut slots)?;
        let factor = if is_mismatch { MISMATCH_FACTOR } else { 1.0 };
        let lines = slots
            .into_iter()
            .zip(&heard)
            .map(|(slot, heard)| placed_line(slot, heard, &mut evidence, factor));
        let placement = Placement { lines: lines.collect(), is_mismatch };
        report(progress, 1.0)?;
        Ok(placement)
    }
}
