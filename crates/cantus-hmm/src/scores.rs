//! How a search reads its acoustic model. It asks for one frame at a time, so scores may be held in pieces or
//! computed on demand, and a Gaussian model, a network and a plain matrix all serve alike.

use cantus_math::Real;
use ndarray::{ArrayBase, Data, Ix2};

use crate::Error;

/// No score may reach this, so that sums over many frames stay finite.
const SCORE_LIMIT: f32 = 1e20;

/// An acoustic model's view of a recording: a natural-log score for each frame and class. Higher is better,
/// and minus infinity rules a class out. Any `ndarray` matrix of frames by classes is one.
///
/// ```
/// use cantus_hmm::{FrameScores, Hmm};
///
/// /// Scores that are computed when asked for: the first class wins early, and the second late.
/// struct Ramp;
///
/// impl FrameScores for Ramp {
///     fn frames(&self) -> usize { 4 }
///     fn classes(&self) -> usize { 2 }
///     fn fill(&self, frame: usize, out: &mut [f32]) {
///         out.copy_from_slice(&[1.5, frame as f32]);
///     }
/// }
///
/// assert_eq!(Hmm::uniform(2)?.viterbi(&Ramp)?.states, [0, 0, 1, 1]);
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
#[doc(alias = "emissions")]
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

/// Checks that `found` columns are enough.
pub(crate) fn check_columns(needed: usize, found: usize) -> Result<(), Error> {
    if found < needed { Err(Error::Columns { needed, found }) } else { Ok(()) }
}

/// Checks that no score of a frame is NaN or too large.
pub(crate) fn check_row(row: &[f32], frame: usize) -> Result<(), Error> {
    // A fold has no early exit, so it vectorises.
    let is_valid = row.iter().fold(true, |is_valid, &score| is_valid & (score < SCORE_LIMIT));
    if is_valid { Ok(()) } else { Err(Error::BadScore(frame)) }
}

/// Reads rows of scores and checks them.
pub struct Rows<'a> {
    scores: &'a dyn FrameScores,
    row: Vec<f32>,
}

impl<'a> Rows<'a> {
    /// Fails unless there are frames, and at least `needed` columns.
    pub fn new(scores: &'a dyn FrameScores, needed: usize) -> Result<Self, Error> {
        check_columns(needed, scores.classes())?;
        if scores.frames() == 0 {
            return Err(Error::NoPath(0));
        }
        Ok(Self { scores, row: vec![0.0; scores.classes()] })
    }

    pub fn get(&mut self, frame: usize) -> Result<&[f32], Error> {
        self.scores.fill(frame, &mut self.row);
        check_row(&self.row, frame)?;
        Ok(&self.row)
    }
}
