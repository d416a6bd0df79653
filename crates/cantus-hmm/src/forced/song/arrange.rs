//! The first step: which lines are sung, and in what order.

use super::order::Order;
use super::progress::part;
use super::search::SongSearch;
use super::slot::{Slot, SongLine};
use crate::Error;
use crate::error::require;

/// The lines of a result in their order, with a first estimate of their times.
#[derive(Debug, Clone)]
pub struct Arrangement {
    pub(super) slots: Vec<Slot>,
    pub(super) is_mismatch: bool,
}

impl Arrangement {
    /// The index of each line among the written ones. Each of those is there once, or more often if it is repeated.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = usize> {
        self.slots.iter().map(|slot| slot.line)
    }
}

impl SongSearch<'_> {
    /// Decides which lines are sung. If `may_infer`, lines are also repeated and reordered where the audio clearly
    /// asks for it. `progress` hears the share of the work done, and cancels by returning `false`.
    ///
    /// # Errors
    /// [`Error::NoPath`] if the frames are too few for the lines that are probably sung; also if no line has words,
    /// a word names no unit, or the caller cancels.
    pub fn arrange(
        &self,
        lines: &[SongLine],
        may_infer: bool,
        progress: &(dyn Fn(f32) -> bool + Sync),
    ) -> Result<Arrangement, Error> {
        let mut slots: Vec<Slot> =
            lines.iter().enumerate().map(|(index, line)| Slot::new(index, line)).collect();
        require(slots.iter().any(|slot| slot.is_sung), "no line has words")?;
        let expected = slots.iter().filter(|slot| slot.is_expected());
        if expected.map(|slot| slot.script.least_frames(&self.units, &self.grammar)).sum::<usize>()
            > self.frames()
        {
            return Err(Error::NoPath(self.frames()));
        }
        for slot in &mut slots {
            slot.allow_skip(slot.unsung_prior, &self.weights);
        }

        let mut score = self.find(&mut slots, &part(progress, 0.0..0.4))?;
        let has_unsung = self.settle_suspects(&mut slots);
        // From here on, the search is the same as for lyrics without the unsung text.
        for slot in &mut slots {
            slot.allow_skip(0.0, &self.weights);
        }
        if has_unsung {
            score = self.find(&mut slots, &part(progress, 0.4..0.5))?;
        }
        let is_mismatch = self.is_mismatch(&slots, score, &part(progress, 0.5..0.6))?;
        let written = Order { slots, score };
        Ok(match self.better_order(&written, may_infer, &part(progress, 0.6..1.0))? {
            // Some lines of any lyrics fit somewhere, so only a clear fit can overturn a mismatch.
            Some(better) if !is_mismatch || self.beats_garbage(&better.slots) => {
                Arrangement { slots: better.slots, is_mismatch: false }
            }
            _ => Arrangement { slots: written.slots, is_mismatch },
        })
    }
}
