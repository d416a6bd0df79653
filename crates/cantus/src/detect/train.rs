//! Trains a detector on labelled recordings.

use cantus_audio::Damage;
use cantus_classify::{ChainParams, Discriminant, Method, MixturesParams, Step};
use cantus_hmm::Hmm;
use cantus_math::parallel;
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::classifier::{FrameClassifier, INSTRUMENTAL, VOCAL};
use super::detector::{Detector, Kind};
use super::features::Features;
use super::segments::Segments;
use crate::training::{analyse, check_frame_seconds};
use crate::{Error, Recording, TrainingError};

/// More rows than this for each class are thinned evenly, which bounds the time of kNN and SVM.
const ROWS_PER_CLASS: usize = 10_000;
/// Each class needs this many seconds.
const LEAST_SECONDS: f64 = 5.0;
/// The seconds by which a label may begin after its recording ends, since decoders differ on the padding.
const END_TOLERANCE_SECONDS: f64 = 1.0;
/// The seconds of each state in the sequence that serves as the HMM's prior: about a sung line and its pause.
const PRIOR_RUN_SECONDS: f64 = 8.0;

/// What is done to a classifier's probabilities. The default is nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Smoothing {
    /// The rows to each side in a median filter; 0 for none.
    pub median_radius: usize,
    /// Whether an HMM with the training labels' transitions follows.
    pub hmm: bool,
}

/// The settings of a detector that learns from your recordings.
///
/// ```no_run
/// use cantus::detect::{DetectorParams, Segment, Segments};
/// use cantus::{Detector, Stored};
///
/// let song = cantus::audio::read("song.mp3")?;
/// let sung = Segments(vec![Segment { start: 12.0, end: 95.5, vocal: true }]);
/// let detector = DetectorParams::on_top_of(&Detector::new()?)?.fit(&[((&song).into(), sung)])?;
/// detector.save("mine.model")?;
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct DetectorParams {
    features: Features,
    /// The preparation and the classifier.
    pub chain: ChainParams,
    /// The smoothing.
    pub smoothing: Smoothing,
}

/// A recording's rows, and the class of each.
type LabelledRows<'a> = (ArrayView2<'a, f32>, Vec<usize>);

impl DetectorParams {
    /// Adds a detector's network to the features. This needs the fewest recordings, and does best on other music.
    ///
    /// # Errors
    ///
    /// [`AcousticError::NoVadNetwork`](crate::AcousticError::NoVadNetwork) if the detector has none.
    pub fn on_top_of(detector: &Detector) -> Result<Self, Error> {
        Ok(Self {
            features: Features::WithNetwork(detector.network()?.clone()),
            chain: ChainParams {
                steps: vec![Step::Standardise, Step::Irmfsp(4)],
                method: Method::Discriminant(Discriminant::Linear),
            },
            smoothing: Smoothing { median_radius: 0, hmm: true },
        })
    }

    /// The paper's chain: descriptors and MFCCs of 50 ms frames over 2 s, Box-Cox, IRMFSP, PCA, a GMM, a median
    /// filter and an HMM.
    pub fn paper() -> Self {
        Self {
            features: Features::Textures,
            chain: ChainParams {
                steps: vec![Step::BoxCox, Step::Standardise, Step::Irmfsp(30), Step::Pca(20)],
                method: Method::Mixtures(MixturesParams::new(8)),
            },
            smoothing: Smoothing { median_radius: 1, hmm: true },
        }
    }

    /// Trains on recordings and where they have singing, on all threads.
    ///
    /// # Errors
    ///
    /// [`TrainingError::TooLittleOfClass`] unless both classes have 5 s, [`TrainingError::LabelAfterEnd`], and the
    /// errors of decoding, each with its file.
    pub fn fit(&self, recordings: &[(Recording, Segments)]) -> Result<Detector, Error> {
        self.fit_noting_damage(recordings, |_, _| {})
    }

    /// The same, and tells `on_damage` of each recording of which parts were lost.
    ///
    /// # Errors
    ///
    /// As [`Self::fit`].
    pub fn fit_noting_damage(
        &self,
        recordings: &[(Recording, Segments)],
        on_damage: impl Fn(&Recording, &[Damage]) + Sync,
    ) -> Result<Detector, Error> {
        let frame_seconds = self.features.frame_seconds();
        let described = parallel::map_stream(recordings.iter().map(Ok), |(recording, segments)| {
            let described = analyse(recording, self.features.stage()?, &on_damage)?;
            check_labels(segments, described.duration).map_err(|error| recording.blamed(error))?;
            Ok::<_, Error>(described)
        })?;
        let mut labelled = Vec::new();
        for (described, (_, segments)) in described.iter().zip(recordings) {
            labelled.push(label_rows(described.rows.view(), segments, frame_seconds));
        }
        let classifier = self.fit_classifier(&labelled, frame_seconds)?;
        Ok(Detector(Kind::Trained { features: self.features.clone(), classifier }))
    }

    /// Trains the chain and the smoothing on your own features of each recording, frames by dimensions. Row `i`
    /// begins at `i * frame_seconds`. The result takes such features in [`Detector::detect_features`].
    ///
    /// ```
    /// use cantus::detect::{DetectorParams, Segment, Segments};
    /// use cantus::ndarray::Array2;
    ///
    /// // A feature with ten rows a second, which is high from the given second on.
    /// let feature = |onset: usize| {
    ///     Array2::from_shape_fn((200, 1), |(row, _)| (row as f32).sin() + if row < 10 * onset { 0.0 } else { 5.0 })
    /// };
    /// let sung = Segments(vec![Segment { start: 10.0, end: 20.0, vocal: true }]);
    /// let detector = DetectorParams::paper().fit_features(&[(feature(10).view(), sung)], 0.1)?;
    /// let found = detector.detect_features(feature(4).view())?;
    /// assert_eq!(found.to_labels(), "0.000\t4.000\tinstrumental\n4.000\t20.000\tvocal\n");
    /// # Ok::<(), cantus::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Self::fit`], [`TrainingError::FrameSeconds`], and [`Error::Classifier`] if the features differ in width
    /// or are not finite.
    pub fn fit_features(
        &self,
        recordings: &[(ArrayView2<f32>, Segments)],
        frame_seconds: f64,
    ) -> Result<Detector, Error> {
        check_frame_seconds(frame_seconds)?;
        let mut labelled = Vec::new();
        for (rows, segments) in recordings {
            check_labels(segments, rows.nrows() as f64 * frame_seconds)?;
            labelled.push(label_rows(*rows, segments, frame_seconds));
        }
        let classifier = self.fit_classifier(&labelled, frame_seconds)?;
        Ok(Detector(Kind::OwnFeatures { frame_seconds, classifier }))
    }

    fn fit_classifier(
        &self,
        recordings: &[LabelledRows],
        frame_seconds: f64,
    ) -> Result<FrameClassifier, Error> {
        let sequences: Vec<&[usize]> = recordings.iter().map(|(_, classes)| &classes[..]).collect();
        require_both_classes(&sequences, frame_seconds)?;
        let chain = self.chain.fit_recordings(recordings, ROWS_PER_CLASS)?.into_model();
        let hmm = if self.smoothing.hmm { Some(transitions(&sequences, frame_seconds)?) } else { None };
        Ok(FrameClassifier { chain: Box::new(chain), median_radius: self.smoothing.median_radius, hmm })
    }
}

/// Refuses times that cannot be seconds of this recording.
fn check_labels(segments: &Segments, duration: f64) -> Result<(), Error> {
    if segments.0.iter().any(|segment| segment.start > duration + END_TOLERANCE_SECONDS) {
        return Err(TrainingError::LabelAfterEnd { duration }.into());
    }
    Ok(())
}

/// Gives each row the class at its centre.
fn label_rows<'a>(rows: ArrayView2<'a, f32>, segments: &Segments, frame_seconds: f64) -> LabelledRows<'a> {
    let is_sung = segments.sampled(frame_seconds / 2.0, frame_seconds, rows.nrows());
    (rows, is_sung.into_iter().map(|is_sung| if is_sung { VOCAL } else { INSTRUMENTAL }).collect())
}

fn require_both_classes(sequences: &[&[usize]], frame_seconds: f64) -> Result<(), TrainingError> {
    for (class, name) in [(INSTRUMENTAL, "instrumental"), (VOCAL, "vocal")] {
        let rows = sequences.iter().copied().flatten().filter(|&&own| own == class).count();
        let seconds = rows as f64 * frame_seconds;
        if seconds < LEAST_SECONDS {
            return Err(TrainingError::TooLittleOfClass { class: name, seconds, least: LEAST_SECONDS });
        }
    }
    Ok(())
}

/// An HMM with the transitions of the labels. Clips that are wholly vocal or instrumental show none, so a sequence
/// as long as all of them, which changes class every few seconds, is counted too.
fn transitions(sequences: &[&[usize]], frame_seconds: f64) -> Result<Hmm, Error> {
    let rows: usize = sequences.iter().map(|sequence| sequence.len()).sum();
    let class_at = |row: usize| (row as f64 * frame_seconds / PRIOR_RUN_SECONDS) as usize % 2;
    let prior: Vec<usize> = (0..rows).map(class_at).collect();
    Ok(Hmm::from_sequences(2, sequences.iter().copied().chain([&prior[..]]))?)
}
