//! Gives the words that the search left out the best place between their neighbours, where there is room.

use std::ops::Range;

use super::search::{REACH, SongSearch};
use super::slot::{Slot, runs};
use crate::{Error, Script, ScriptLine, Search, WordSpan};

/// A word of a sung line.
struct Place {
    slot: usize,
    word: usize,
    frames: Option<Range<usize>>,
}

fn script_of(slots: &[Slot], places: &[Place]) -> Script {
    let line = |places: &[Place]| {
        let words = places.iter().map(|place| slots[place.slot].script.words[place.word].clone()).collect();
        ScriptLine { words, skip: None }.mandatory()
    };
    Script { lines: places.chunk_by(|before, after| before.slot == after.slot).map(line).collect() }
}

impl SongSearch<'_> {
    /// Every word of `script` within `frames`, if they have room.
    fn squeeze(&self, script: &Script, frames: Range<usize>) -> Result<Vec<WordSpan>, Error> {
        if script.least_frames(&self.units, &self.grammar) > frames.len() {
            return Ok(Vec::new());
        }
        let graph = self.graph(script)?;
        let options = Search { reach: Some(REACH), ..Search::default() };
        let path = match graph.search(&self.scores.excerpt(frames.clone()), options) {
            Err(Error::NoPath(_)) => return Ok(Vec::new()),
            result => result?,
        };
        Ok(graph.sung_words(&path).into_iter().map(|(_, span)| span.delayed(frames.start)).collect())
    }

    pub(super) fn fit_left_out(&self, slots: &mut [Slot]) -> Result<(), Error> {
        let mut places = Vec::new();
        for (index, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.is_sung) {
            for (word, span) in slot.words.iter().enumerate() {
                places.push(Place {
                    slot: index,
                    word,
                    frames: span.as_ref().map(|span| span.frames.clone()),
                });
            }
        }
        for run in runs(&places, |place| place.frames.is_none()) {
            let before = places[..run.start].last().and_then(|place| place.frames.as_ref());
            let after = places.get(run.end).and_then(|place| place.frames.as_ref());
            let room =
                before.map_or(0, |frames| frames.end)..after.map_or(self.frames(), |frames| frames.start);
            let spans = self.squeeze(&script_of(slots, &places[run.clone()]), room)?;
            for (place, span) in places[run].iter().zip(spans) {
                slots[place.slot].words[place.word] = Some(span);
            }
        }
        Ok(())
    }
}
