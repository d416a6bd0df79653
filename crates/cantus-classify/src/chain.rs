//! Preparation and any classifier, fitted and stored together.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, CowArray, Ix2};
use serde::{Deserialize, Serialize};

use crate::{
    Densities, Discriminant, Divergence, DivergenceParams, Error, Fit, Kernel, Knn, KnnParams,
    MixturesParams, Predict, Step, Svm, SvmParams, Transform,
};

/// A kind of classifier, with its settings.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// Gaussian mixtures.
    Mixtures(MixturesParams),
    /// A linear or quadratic discriminant.
    Discriminant(Discriminant),
    /// Nearest neighbours.
    Knn(KnnParams),
    /// A support vector machine.
    Svm(SvmParams),
    /// The nearest mixture, with one for each class.
    Divergence(DivergenceParams),
    /// The nearest mixture, with one for each group of [`ChainParams::fit_groups`].
    GroupDivergence(DivergenceParams),
}

impl Method {
    /// The names that `parse` takes.
    pub const NAMES: [&str; 9] =
        ["gmm", "gmm-map", "knn", "svm", "svm-linear", "lda", "qda", "kl", "kl-song"];
}

/// One of [`Method::NAMES`] with settings that suit cepstra: 16 components (64 if adapted, 8 for divergences), 15
/// neighbours, or balanced classes.
impl std::str::FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let svm = |kernel| {
            Self::Svm(SvmParams { class_weights: crate::ClassWeights::Balanced, ..SvmParams::new(kernel) })
        };
        let divergence = DivergenceParams {
            mixture: crate::GmmParams { variance_floor: 0.05, ..crate::GmmParams::new(8) },
        };
        Ok(match name.to_ascii_lowercase().as_str() {
            "gmm" => Self::Mixtures(MixturesParams::new(16)),
            "gmm-map" => Self::Mixtures(MixturesParams { relevance: Some(16.0), ..MixturesParams::new(64) }),
            "knn" => Self::Knn(KnnParams { neighbours: 15 }),
            "svm" => svm(Kernel::Rbf { gamma: None }),
            "svm-linear" => svm(Kernel::Linear),
            "lda" => Self::Discriminant(Discriminant::Linear),
            "qda" => Self::Discriminant(Discriminant::Quadratic),
            "kl" => Self::Divergence(divergence),
            "kl-song" => Self::GroupDivergence(divergence),
            _ => {
                return Err(Error::Parameter(
                    "the classifier must be gmm, gmm-map, knn, svm, svm-linear, lda, qda, kl or kl-song",
                ));
            }
        })
    }
}

/// Steps, and the classifier after them.
#[derive(Debug, Clone, PartialEq)]
pub struct ChainParams {
    /// In order.
    pub steps: Vec<Step>,
    /// The classifier.
    pub method: Method,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "T: Real + Serialize", deserialize = "T: Real + Deserialize<'de>"))]
enum Classifier<T> {
    Densities(Densities<T>),
    Knn(Knn<T>),
    Svm(Svm<T>),
    Divergence(Divergence<T>),
}

/// Fitted steps and their classifier.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "T: Real + Serialize", deserialize = "T: Real + Deserialize<'de>"))]
pub struct Chain<T> {
    transforms: Vec<Transform<T>>,
    classifier: Classifier<T>,
}

impl ChainParams {
    /// Fits with a group for each row, such as its song.
    pub fn fit_groups<T: Real>(
        &self,
        frames: ArrayView2<T>,
        labels: &[usize],
        groups: &[usize],
    ) -> Result<Chain<T>, Error> {
        let (mut frames, mut transforms) = (CowArray::from(frames), Vec::new());
        for step in &self.steps {
            let transform = step.fit(frames.view(), labels)?;
            frames = transform.apply(frames.view())?.into();
            transforms.push(transform);
        }
        let classifier = match &self.method {
            Method::Mixtures(params) => Classifier::Densities(params.fit(frames.view(), labels)?),
            Method::Discriminant(params) => Classifier::Densities(params.fit(frames.view(), labels)?),
            Method::Knn(params) => Classifier::Knn(params.fit(frames.view(), labels)?),
            Method::Svm(params) => Classifier::Svm(params.fit(frames.view(), labels)?),
            Method::Divergence(params) => Classifier::Divergence(params.fit(frames.view(), labels)?),
            Method::GroupDivergence(params) => {
                Classifier::Divergence(params.fit_groups(frames.view(), labels, groups)?)
            }
        };
        Ok(Chain { transforms, classifier })
    }
}

impl<T: Real> Fit<T> for ChainParams {
    type Model = Chain<T>;

    fn fit(&self, frames: ArrayView2<T>, labels: &[usize]) -> Result<Chain<T>, Error> {
        self.fit_groups(frames, labels, labels)
    }
}

impl<T: Real> Chain<T> {
    fn prepared<'a>(&self, frames: ArrayView2<'a, T>) -> Result<CowArray<'a, T, Ix2>, Error> {
        self.transforms
            .iter()
            .try_fold(CowArray::from(frames), |frames, transform| Ok(transform.apply(frames.view())?.into()))
    }

    fn classifier(&self) -> &dyn Predict<T> {
        match &self.classifier {
            Classifier::Densities(model) => model,
            Classifier::Knn(model) => model,
            Classifier::Svm(model) => model,
            Classifier::Divergence(model) => model,
        }
    }
}

impl<T: Real> Predict<T> for Chain<T> {
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        self.classifier().scores(self.prepared(frames)?.view())
    }

    fn predict(&self, frames: ArrayView2<T>) -> Result<Vec<usize>, Error> {
        self.classifier().predict(self.prepared(frames)?.view())
    }

    fn joint_scores(&self, frames: ArrayView2<T>) -> Result<Array1<T>, Error> {
        self.classifier().joint_scores(self.prepared(frames)?.view())
    }
}
