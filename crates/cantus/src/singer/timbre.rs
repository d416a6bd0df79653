//! The frames that describe a voice.

use cantus_separate::Spectrogram;
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::training::check_frame_seconds;
use crate::{Error, Method, TrainingError};

/// What is done to a song before its frames are described. The default is neural separation, and selection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Preparation {
    /// How the voice is separated, if it is.
    pub separation: Option<Method>,
    /// Whether only clear, voiced frames count, with their pitch as one more dimension. Otherwise all frames do.
    pub selection: bool,
}

impl Default for Preparation {
    fn default() -> Self {
        Self { separation: Some(Method::Neural), selection: true }
    }
}

/// Where frames come from. A model takes only frames of the source that it learned from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Source {
    Extractor(Preparation),
    OwnFeatures,
}

/// The frames of a recording's voice: cepstra from a [`TimbreExtractor`](super::TimbreExtractor), or your own
/// features. There are none if nobody sings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Timbre {
    frames: Array2<f32>,
    frame_seconds: f64,
    source: Source,
}

impl Timbre {
    /// Wraps your own features, frames by dimensions, of which each row stands for `frame_seconds` of voice.
    ///
    /// ```
    /// use cantus::ndarray::Array2;
    /// use cantus::singer::{SingersParams, Timbre};
    ///
    /// let voice = |centre: f32| {
    ///     let features = Array2::from_shape_fn((500, 2), |(row, column)| centre + ((row << column) as f32).sin());
    ///     Timbre::from_features(features, 0.02)
    /// };
    /// let singers = SingersParams::default().fit(&[(&voice(0.0)?, "Ann"), (&voice(3.0)?, "Bo")])?;
    /// assert_eq!(singers.identify(&voice(2.9)?)?.label(), "Bo");
    /// assert_eq!(singers.identify(&voice(8.0)?)?.label(), "unknown");
    /// # Ok::<(), cantus::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`TrainingError::FrameSeconds`] unless that is 0.001 to 60.
    pub fn from_features(frames: Array2<f32>, frame_seconds: f64) -> Result<Self, Error> {
        check_frame_seconds(frame_seconds)?;
        Ok(Self { frames, frame_seconds, source: Source::OwnFeatures })
    }

    pub(super) fn extracted(frames: Array2<f32>, preparation: Preparation) -> Self {
        Self { frames, frame_seconds: Spectrogram::FRAME_SECONDS, source: Source::Extractor(preparation) }
    }

    /// Frames by dimensions. An extractor gives 13 cepstra for each 20 ms that it keeps, and with selection a pitch.
    pub fn frames(&self) -> ArrayView2<'_, f32> {
        self.frames.view()
    }

    /// The seconds of voice that the frames stand for.
    pub fn seconds(&self) -> f64 {
        self.frames.nrows() as f64 * self.frame_seconds
    }

    pub(super) fn source(&self) -> Source {
        self.source
    }

    pub(super) fn require_source(&self, expected: Source) -> Result<(), TrainingError> {
        match (expected, self.source) {
            _ if expected == self.source => Ok(()),
            (Source::OwnFeatures, _) => Err(TrainingError::NeedsFeatures),
            (_, Source::OwnFeatures) => Err(TrainingError::NeedsAudio),
            _ => Err(TrainingError::OtherPreparation),
        }
    }
}
