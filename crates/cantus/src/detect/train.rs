//! Trains a detector on labelled recordings.

use cantus_classify::{ChainParams, Discriminant, Fit, Method, Step};
use cantus_hmm::Hmm;
use ndarray::Axis;

use super::{Detector, Features, Kind, Segments};
use crate::rows::{stacked, thinned};
use crate::{Error, Recording, parallel};

/// More rows than this are thinned evenly, which bounds the time of kNN and SVM.
const MOST_ROWS: usize = 20_000;
/// Each class needs this many seconds.
const LEAST_SECONDS: f64 = 5.0;

/// What is done to a classifier's probabilities.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Smoothing {
    /// The rows to each side in a median filter; 0 for none.
    pub median_reach: usize,
    /// Whether an HMM with the training labels' transitions follows.
    pub hmm: bool,
}

/// The settings of a detector that learns from your recordings.
#[derive(Debug, Clone)]
pub struct DetectorParams {
    features: Features,
    /// The preparation and the classifier.
    pub chain: ChainParams,
    /// The smoothing.
    pub smoothing: Smoothing,
}

impl DetectorParams {
    /// Builds on what a detector's network hears, which needs the fewest recordings and carries over best.
    pub fn on_top_of(detector: &Detector) -> Result<Self, Error> {
        let network = detector.network()?;
        let chain = ChainParams {
            steps: vec![Step::Standardise, Step::Irmfsp(4)],
            method: Method::Discriminant(Discriminant::Linear),
        };
        Ok(Self {
            features: Features::WithNetwork(network.clone()),
            chain,
            smoothing: Smoothing { median_reach: 0, hmm: true },
        })
    }

    /// The paper's chain: descriptors and MFCCs of 50 ms frames over 2 s, Box-Cox, IRMFSP, PCA, a GMM, a median
    /// filter and an HMM.
    pub fn paper() -> Self {
        let steps = vec![Step::BoxCox, Step::Standardise, Step::Irmfsp(30), Step::Pca(20)];
        let chain = ChainParams { steps, method: Method::Mixtures(cantus_classify::MixturesParams::new(8)) };
        Self { features: Features::Textures, chain, smoothing: Smoothing { median_reach: 1, hmm: true } }
    }

    /// Trains on recordings and where they have singing.
    pub fn fit(&self, recordings: &[(Recording, Segments)]) -> Result<Detector, Error> {
        let step = self.features.seconds();
        let prepared = parallel::map_stream(recordings.iter().map(Ok), |(recording, segments)| {
            let (rows, duration) = recording.read(|input| input.run(self.features.stage()?))?;
            if segments.0.iter().any(|segment| segment.start > duration + 1.0) {
                let problem =
                    format!("a label begins after the audio ends at {duration:.1} s; give times in seconds");
                return Err(recording.blamed(Error::Training(problem)));
            }
            let labels: Vec<usize> =
                segments.sampled(step / 2.0, step, rows.nrows()).into_iter().map(usize::from).collect();
            Ok((rows, labels))
        })?;
        let (rows, sequences): (Vec<_>, Vec<_>) = prepared.into_iter().unzip();
        let labels = sequences.concat();
        for (class, name) in ["instrumental", "vocal"].into_iter().enumerate() {
            let seconds = labels.iter().filter(|&&label| label == class).count() as f64 * step;
            if seconds < LEAST_SECONDS {
                return Err(Error::Training(format!(
                    "the class {name} has {seconds:.1} s; give at least {LEAST_SECONDS} s of it"
                )));
            }
        }
        let kept = thinned(&labels, MOST_ROWS / 2);
        let kept_labels: Vec<usize> = kept.iter().map(|&row| labels[row]).collect();
        let chain =
            self.chain.fit(stacked(Axis(0), &rows)?.select(Axis(0), &kept).view(), &kept_labels)?.into();
        // Whole clips show no changes, so singing is taken to start or end every few seconds at least.
        let usual: Vec<usize> = (0..labels.len()).map(|row| (row as f64 * step / 8.0) as usize % 2).collect();
        let hmm = Hmm::from_sequences(2, sequences.iter().chain([&usual]).map(Vec::as_slice))?;
        let Smoothing { median_reach, hmm: wanted } = self.smoothing;
        Ok(Detector(Kind::Trained {
            features: self.features.clone(),
            chain,
            median_reach,
            hmm: wanted.then_some(hmm),
        }))
    }
}
