use cantus_math::Real;
use ndarray::{ArrayBase, Data, Ix2};

use crate::Error;

/// Keeps sums over many frames finite.
const LARGEST_SCORE: f32 = 1e20;

/// An acoustic model's view of a recording: a natural-log score for each frame and class. Higher is better,
/// and minus infinity rules a class out.
pub trait FrameScores {
    /// The number of frames.
    fn frames(&self) -> usize;
    /// The number of classes.
    fn classes(&self) -> usize;
    /// Writes the scores of one frame into `out`, which has a place for each class.
    fn fill(&self, frame: usize, out: &mut [f32]);
}

impl<T: Real, S: Data<Elem = T>> FrameScores for ArrayBase<S, Ix2> {
    fn frames(&self) -> usize {
        self.nrows()
    }

    fn classes(&self) -> usize {
        self.ncols()
    }

    fn fill(&self, frame: usize, out: &mut [f32]) {
        ndarray::aview_mut1(out).zip_mut_with(&self.row(frame), |out, score| *out = score.widen() as f32);
    }
}

/// Reads rows of scores and checks them.
pub struct Rows<'a> {
    scores: &'a dyn FrameScores,
    row: Vec<f32>,
}

impl<'a> Rows<'a> {
    pub fn new(scores: &'a dyn FrameScores, needed: usize) -> Result<Self, Error> {
        match (scores.frames(), scores.classes()) {
            (_, found) if found < needed => Err(Error::Columns { needed, found }),
            (0, _) => Err(Error::NoPath(0)),
            (_, columns) => Ok(Self { scores, row: vec![0.0; columns] }),
        }
    }

    pub fn get(&mut self, frame: usize) -> Result<&[f32], Error> {
        self.scores.fill(frame, &mut self.row);
        let valid = self.row.iter().fold(true, |valid, &score| valid & (score < LARGEST_SCORE));
        if valid { Ok(&self.row) } else { Err(Error::BadScore(frame)) }
    }
}
