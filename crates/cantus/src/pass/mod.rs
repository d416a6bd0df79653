//! One pass over the audio, which every pipeline is a use of.
//!
//! The audio is decoded once and cut into overlapping [`Piece`]s. A [`Stage`] says what it needs of them, analyses
//! each on whichever thread is free, gathers its parts in order, and turns them into a result at the end. Stages
//! can be joined, and what one computes of a piece, such as a network's output, is kept for the others.
//!
//! The pieces' borders are fixed, and a stage sees only the context that it asked for. So its result depends
//! neither on the threads nor on the stages beside it.

mod cutter;
mod piece;
mod stage;

use cantus_audio::Damage;
use cantus_math::parallel;

use self::cutter::Cutter;
#[cfg(feature = "separate")]
pub(crate) use self::cutter::NATIVE_CONTEXT_SECONDS;
pub(crate) use self::cutter::PIECE_SAMPLES;
pub(crate) use self::piece::{Piece, Window};
pub(crate) use self::stage::{Gather, Needs, Stage};
use crate::{Error, Input};

/// A stage's result, and what the pass learned about the audio.
pub(crate) struct Outcome<T> {
    pub result: T,
    /// The seconds that were read.
    pub seconds: f64,
    pub damage: Vec<Damage>,
}

impl Input<'_> {
    /// The result of `stage` on this audio.
    pub(crate) fn run<T>(self, stage: Stage<T>) -> Result<T, Error> {
        Ok(self.run_with_outcome(stage)?.result)
    }

    /// The same, with the audio's length and damage.
    pub(crate) fn run_with_outcome<T>(self, stage: Stage<T>) -> Result<Outcome<T>, Error> {
        let reading_share = stage.reading_share();
        let reading = self.progress.part(0.0..reading_share);
        let finishing = self.progress.part(reading_share..1.0);
        let mut cutter = Cutter::new(self, stage.needs)?;

        let mut failure = None;
        let next_piece = || {
            if stage.has_enough() {
                return None;
            }
            let piece = reading.report(cutter.share_read()).and_then(|()| cutter.next_piece());
            piece.map_err(|error| failure = Some(error)).ok()?
        };
        let pieces = std::iter::from_fn(next_piece).fuse().map(Ok);
        parallel::map_stream(pieces, |piece| stage.analyse(&piece))?;
        // A thread may have read on, into bad audio that no stage needs. That must not change the result.
        match failure {
            Some(error) if matches!(error, Error::Cancelled) || !stage.has_enough() => return Err(error),
            _ => {}
        }

        let seconds = cutter.seconds_read();
        let damage = cutter.into_damage();
        finishing.report(0.0)?;
        let result = stage.finish(finishing)?;
        finishing.report(1.0)?;
        Ok(Outcome { result, seconds, damage })
    }
}
