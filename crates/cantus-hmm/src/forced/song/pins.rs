//! Edges of words that the caller has fixed.

use super::search::SongSearch;
use super::slot::Slot;
use crate::error::check_index;
use crate::{Anchor, Edge, Error, ScriptLine};

/// A frame at which a word must begin or end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SongPin {
    /// The line, counted from 0 in the [`Arrangement`](crate::Arrangement).
    pub line: usize,
    /// The word in that line, counted from 0.
    pub word: usize,
    /// Which of its ends.
    pub edge: Edge,
    /// The word's first frame, or the one after its last.
    pub frame: usize,
}

impl SongPin {
    /// Its line, and the first word there that comes after it.
    fn boundary(self) -> (usize, usize) {
        (self.line, self.word + usize::from(self.edge == Edge::End))
    }
}

/// Makes the pinned words sung, and fixes their edges.
pub(super) fn anchor_to_pins(slots: &mut [Slot], pins: &[SongPin]) -> Result<(), Error> {
    for pin in pins {
        check_index("line", pin.line, slots.len())?;
        let slot = &mut slots[pin.line];
        check_index("word", pin.word, slot.words.len())?;
        slot.is_sung = true;
        slot.script.skip = None;
        slot.script.words[pin.word].optional = false;
        slot.anchors.push(Anchor::fixed(pin.word, pin.edge, pin.frame));
    }
    Ok(())
}

impl SongSearch<'_> {
    /// The fewest frames for the sung words from one boundary to another.
    fn least_frames_between(&self, slots: &[Slot], from: (usize, usize), to: (usize, usize)) -> usize {
        let mut frames = 0;
        for (index, slot) in slots.iter().enumerate().take(to.0 + 1).skip(from.0) {
            let first = if index == from.0 { from.1 } else { 0 };
            let end = if index == to.0 { to.1 } else { slot.words.len() };
            if slot.is_sung && first < end {
                let part = ScriptLine { words: slot.script.words[first..end].to_vec(), skip: None };
                frames += part.least_frames(&self.units, &self.grammar);
            }
        }
        frames
    }

    /// The index of the first of some anchored pins, in the order of their words, that leaves too few frames for the
    /// words beside it.
    pub(super) fn first_crowded(&self, slots: &[Slot], pins: &[SongPin]) -> Option<usize> {
        let mut order: Vec<usize> = (0..pins.len()).collect();
        order.sort_by_key(|&index| pins[index]);
        let mut boundary = (0, 0);
        let mut frame = 0;
        for &index in &order {
            let pin = pins[index];
            if frame + self.least_frames_between(slots, boundary, pin.boundary()) > pin.frame {
                return Some(index);
            }
            boundary = pin.boundary();
            frame = pin.frame;
        }
        let last = *order.last()?;
        (frame + self.least_frames_between(slots, boundary, (slots.len(), 0)) > self.frames()).then_some(last)
    }
}
