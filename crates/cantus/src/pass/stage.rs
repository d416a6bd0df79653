//! The work of one pipeline in a pass, and ways to join such work.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use cantus_features::song::RATE;

use super::piece::Piece;
use crate::Error;
use crate::progress::Progress;

/// What a stage needs of each piece.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Needs {
    /// The samples of context on each side, at the models' rate.
    pub context: usize,
    /// Whether it reads [`Piece::native`].
    pub native: bool,
    /// Roughly its milliseconds of work for a second of audio. Only the ratios count: they keep progress even.
    pub cost: f32,
}

impl Needs {
    /// Only audio at the models' rate.
    pub fn new(context: usize, cost: f32) -> Self {
        Self { context, native: false, cost }
    }

    /// Those of both.
    pub fn and(self, other: Self) -> Self {
        Self {
            context: self.context.max(other.context),
            native: self.native || other.native,
            cost: self.cost + other.cost,
        }
    }
}

/// Takes the parts that a stage makes of the pieces, in the pieces' order.
pub(crate) trait Gather: Send {
    type Part: Send;

    fn push(&mut self, part: Self::Part) -> Result<(), Error>;

    /// Whether later pieces would not change the result.
    fn has_enough(&self) -> bool {
        false
    }
}

impl<T: Send> Gather for Vec<T> {
    type Part = T;

    fn push(&mut self, part: T) -> Result<(), Error> {
        Vec::push(self, part);
        Ok(())
    }
}

/// What was gathered, and the seconds of audio that it covers.
pub(crate) struct Gathered<G> {
    pub parts: G,
    pub seconds: f64,
}

trait Work<T>: Sync {
    fn analyse(&self, piece: &Piece) -> Result<(), Error>;
    fn has_enough(&self) -> bool;
    fn finish(self: Box<Self>, progress: Progress) -> Result<T, Error>;
}

/// Work that gives a `T` once it has seen the pieces.
pub(crate) struct Stage<'a, T> {
    pub(super) needs: Needs,
    /// The work after the last piece, on the scale of [`Needs::cost`].
    finishing_cost: f32,
    work: Box<dyn Work<T> + 'a>,
}

impl<'a, G: Gather + 'a> Stage<'a, Gathered<G>> {
    /// Makes a part of each piece with `analyse`, and hands the parts to `gather`.
    pub fn new(
        needs: Needs,
        gather: G,
        analyse: impl Fn(&Piece) -> Result<G::Part, Error> + Sync + 'a,
    ) -> Self {
        let queue = Mutex::new(Reordering { gather, early: BTreeMap::new(), pieces: 0, samples: 0 });
        Self { needs, finishing_cost: 0.0, work: Box::new(Gathering { analyse, queue }) }
    }
}

impl<'a, T: 'a> Stage<'a, T> {
    /// Passes the result through `finish`, whose work is `cost` on the scale of [`Needs::cost`].
    pub fn then<U>(
        self,
        cost: f32,
        finish: impl FnOnce(T, Progress) -> Result<U, Error> + Sync + 'a,
    ) -> Stage<'a, U> {
        let finishing_cost = self.finishing_cost + cost;
        let earlier_share = share(self.finishing_cost, finishing_cost);
        let work = Box::new(Then { earlier: self.work, earlier_share, finish });
        Stage { needs: self.needs, finishing_cost, work }
    }

    /// Passes the result through a quick function.
    pub fn map<U>(self, map: impl FnOnce(T) -> Result<U, Error> + Sync + 'a) -> Stage<'a, U> {
        self.then(0.0, |result, _| map(result))
    }

    /// Runs all the stages in one pass.
    pub fn all(stages: Vec<Self>) -> Stage<'a, Vec<T>> {
        let needs = stages.iter().map(|stage| stage.needs).fold(Needs::new(0, 0.0), Needs::and);
        let finishing_cost = stages.iter().map(|stage| stage.finishing_cost).sum();
        Stage { needs, finishing_cost, work: Box::new(stages) }
    }
}

impl<T> Stage<'_, T> {
    /// The share of its work that is done piece by piece.
    pub(super) fn reading_share(&self) -> f32 {
        share(self.needs.cost, self.needs.cost + self.finishing_cost)
    }

    pub(super) fn analyse(&self, piece: &Piece) -> Result<(), Error> {
        self.work.analyse(piece)
    }

    pub(super) fn has_enough(&self) -> bool {
        self.work.has_enough()
    }

    pub(super) fn finish(self, progress: Progress) -> Result<T, Error> {
        self.work.finish(progress)
    }
}

fn share(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { part / whole } else { 1.0 }
}

/// Holds back the parts that a thread finished before those of earlier pieces.
struct Reordering<G: Gather> {
    gather: G,
    /// By the piece's index: its part and its length.
    early: BTreeMap<usize, (G::Part, usize)>,
    pieces: usize,
    samples: usize,
}

struct Gathering<G: Gather, F> {
    analyse: F,
    queue: Mutex<Reordering<G>>,
}

impl<G: Gather, F: Fn(&Piece) -> Result<G::Part, Error> + Sync> Work<Gathered<G>> for Gathering<G, F> {
    fn analyse(&self, piece: &Piece) -> Result<(), Error> {
        if self.has_enough() {
            return Ok(());
        }
        let part = (self.analyse)(piece)?;
        let queue = &mut *self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        queue.early.insert(piece.index, (part, piece.length()));
        while !queue.gather.has_enough()
            && let Some((part, length)) = queue.early.remove(&queue.pieces)
        {
            queue.gather.push(part)?;
            queue.pieces += 1;
            queue.samples += length;
        }
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner).gather.has_enough()
    }

    fn finish(self: Box<Self>, _: Progress) -> Result<Gathered<G>, Error> {
        let queue = self.queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Gathered { parts: queue.gather, seconds: queue.samples as f64 / f64::from(RATE) })
    }
}

struct Then<'a, T, F> {
    earlier: Box<dyn Work<T> + 'a>,
    /// The earlier work's share of the finishing.
    earlier_share: f32,
    finish: F,
}

impl<T, U, F: FnOnce(T, Progress) -> Result<U, Error> + Sync> Work<U> for Then<'_, T, F> {
    fn analyse(&self, piece: &Piece) -> Result<(), Error> {
        self.earlier.analyse(piece)
    }

    fn has_enough(&self) -> bool {
        self.earlier.has_enough()
    }

    fn finish(self: Box<Self>, progress: Progress) -> Result<U, Error> {
        let result = self.earlier.finish(progress.part(0.0..self.earlier_share))?;
        (self.finish)(result, progress.part(self.earlier_share..1.0))
    }
}

impl<T> Work<Vec<T>> for Vec<Stage<'_, T>> {
    fn analyse(&self, piece: &Piece) -> Result<(), Error> {
        self.iter().try_for_each(|stage| stage.analyse(piece))
    }

    /// With no stage at all, the audio is still read to its end for its length and its damage.
    fn has_enough(&self) -> bool {
        !self.is_empty() && self.iter().all(Stage::has_enough)
    }

    fn finish(self: Box<Self>, progress: Progress) -> Result<Vec<T>, Error> {
        let whole = self.iter().map(|stage| stage.finishing_cost).sum();
        let mut spent = 0.0;
        let mut results = Vec::new();
        for stage in *self {
            let start = share(spent, whole);
            spent += stage.finishing_cost;
            results.push(stage.finish(progress.part(start..share(spent, whole)))?);
        }
        Ok(results)
    }
}
