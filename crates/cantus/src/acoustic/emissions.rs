//! A model's scores for a whole recording.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::classes::{Classes, LEAST_SCORE};
use crate::{AcousticError, Error, Stored};

/// The seconds that a frame may last.
const FRAME_SECONDS: std::ops::RangeInclusive<f64> = 0.001..=1.0;

/// A score for each frame of a recording and each class of an acoustic model.
///
/// The scores are natural logs as the searches take them: relative to their frame's best, times the
/// [acoustic scale](Classes::acoustic_scale), and no lower than -50. Scoring is the slow half of most pipelines, so
/// emissions are worth keeping. They are [`Stored`], and work with any serde format.
///
/// ```
/// use cantus::acoustic::{Classes, Emissions};
/// use cantus::{Heard, Stored, ndarray::array};
///
/// let classes = Classes::from_labels(&["rest", "a", "e", "i", "o", "u"], 0)?;
/// let logits = array![[4.0, 1.0, 0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0, 3.0, 0.0]];
/// let emissions = Emissions::new(logits.view(), 0.02, classes)?;
/// assert_eq!(emissions.best_label(1), Some("o"));
///
/// let cached = Emissions::from_bytes(&emissions.to_bytes()?)?;
/// assert_eq!(Heard::new(cached).duration(), 0.04);
/// # Ok::<(), cantus::Error>(())
/// ```
#[doc(alias = "posteriorgram")]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Fields")]
pub struct Emissions {
    /// In row order.
    scores: Array2<f32>,
    classes: Arc<Classes>,
    frame_seconds: f64,
    /// When frame 0 begins.
    origin: f64,
    duration: f64,
}

/// Emissions before they are checked.
#[derive(Deserialize)]
struct Fields {
    scores: Array2<f32>,
    classes: Arc<Classes>,
    frame_seconds: f64,
    origin: f64,
    duration: f64,
}

impl TryFrom<Fields> for Emissions {
    type Error = Error;

    fn try_from(Fields { scores, classes, frame_seconds, origin, duration }: Fields) -> Result<Self, Error> {
        if scores.ncols() != classes.labels().len() {
            return Err(
                AcousticError::Columns { columns: scores.ncols(), labels: classes.labels().len() }.into()
            );
        }
        let span = scores.nrows() as f64 * frame_seconds;
        let is_timed = origin.abs() <= frame_seconds && (duration - span).abs() <= frame_seconds;
        if scores.is_empty() || !FRAME_SECONDS.contains(&frame_seconds) || !is_timed || duration <= 0.0 {
            return Err(AcousticError::FrameLength.into());
        }
        cantus_audio::check_seconds(duration)?;
        let is_normalised =
            |row: &[f32]| row.iter().fold(true, |all, score| all & (LEAST_SCORE..=0.0).contains(score));
        if let Some(frame) = cantus_math::rows(&scores).position(|row| !is_normalised(&row)) {
            return Err(cantus_hmm::Error::BadScore(frame).into());
        }
        Ok(Self { scores, classes, frame_seconds, origin, duration })
    }
}

impl Stored for Emissions {
    const KIND: [u8; 2] = *b"EM";
    const NAME: &str = "file of emissions";
    const VERSION: u32 = 1;
}

impl Emissions {
    /// Takes a model's output, frames by columns, in which frame `i` begins at `i * frame_seconds`.
    ///
    /// # Errors
    ///
    /// An [`AcousticError`] if the columns are not those of `classes`, or there are no frames of 0.001 to 1 s;
    /// [`Error::Search`] if a frame holds NaN or no finite score; [`Error::Audio`] past four hours.
    pub fn new(
        scores: ArrayView2<f32>,
        frame_seconds: f64,
        classes: impl Into<Arc<Classes>>,
    ) -> Result<Self, Error> {
        let classes = classes.into();
        let duration = scores.nrows() as f64 * frame_seconds;
        cantus_audio::check_seconds(duration)?;
        let scores = classes.normalise(scores)?;
        Fields { scores, classes, frame_seconds, origin: 0.0, duration }.try_into()
    }

    /// Takes normalised scores, in which frame `i` is centred on `i * frame_seconds`.
    pub(crate) fn centred(
        scores: Array2<f32>,
        frame_seconds: f64,
        duration: f64,
        classes: Arc<Classes>,
    ) -> Result<Self, Error> {
        Fields { scores, classes, frame_seconds, origin: -frame_seconds / 2.0, duration }.try_into()
    }

    /// The same classes and times with edited scores. Those above 0 or below -50 are brought into that range.
    ///
    /// # Errors
    ///
    /// As [`Emissions::new`], if the scores have another shape or hold NaN.
    pub fn with_scores(&self, mut scores: Array2<f32>) -> Result<Self, Error> {
        for score in cantus_math::flat_mut(&mut scores) {
            *score = score.clamp(LEAST_SCORE, 0.0);
        }
        let Self { frame_seconds, origin, duration, .. } = *self;
        Fields { scores, classes: self.classes.clone(), frame_seconds, origin, duration }.try_into()
    }

    /// Frames by classes.
    pub fn scores(&self) -> ArrayView2<'_, f32> {
        self.scores.view()
    }

    /// What the columns mean.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// The number of frames.
    pub fn frames(&self) -> usize {
        self.scores.nrows()
    }

    /// The seconds from one frame to the next.
    pub fn frame_seconds(&self) -> f64 {
        self.frame_seconds
    }

    /// The recording's duration in seconds.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// When a frame begins, within the recording.
    pub fn seconds(&self, frame: usize) -> f64 {
        (self.origin + frame as f64 * self.frame_seconds).clamp(0.0, self.duration)
    }

    /// The frame that begins nearest to a time.
    pub fn frame(&self, seconds: f64) -> usize {
        ((seconds - self.origin) / self.frame_seconds).round() as usize
    }

    /// The label of a frame's best class; `None` past the end.
    pub fn best_label(&self, frame: usize) -> Option<&str> {
        if frame >= self.frames() {
            return None;
        }
        let best = cantus_math::argmax(&self.scores.row(frame).to_vec())?;
        Some(&self.classes.labels()[best])
    }
}
