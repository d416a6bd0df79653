//! The classifiers by name.

use serde::{Deserialize, Serialize};

use crate::divergence::DivergenceParams;
use crate::error::Error;
use crate::gaussian::{Discriminant, MixturesParams};
use crate::gmm::GmmParams;
use crate::knn::KnnParams;
use crate::svm::{ClassWeights, Kernel, SvmParams};

/// A kind of classifier, with its settings.
///
/// ```
/// use cantus_classify::{KnnParams, Method};
///
/// assert_eq!("knn".parse::<Method>()?, Method::Knn(KnnParams::new(15)));
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
    /// The nearest mixture, with one for each group or recording.
    GroupDivergence(DivergenceParams),
}

impl Method {
    /// The names that `parse` takes.
    pub const NAMES: [&str; 9] =
        ["gmm", "gmm-map", "knn", "svm", "svm-linear", "lda", "qda", "kl", "kl-song"];

    fn balanced_svm(kernel: Kernel) -> Self {
        Self::Svm(SvmParams { class_weights: ClassWeights::Balanced, ..SvmParams::new(kernel) })
    }
}

/// One of [`Method::NAMES`] with settings that suit cepstra: 16 components (64 if adapted, 8 for divergences), 15
/// neighbours, or balanced classes.
impl std::str::FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let divergence = DivergenceParams::new(GmmParams { variance_floor: 0.05, ..GmmParams::new(8) });
        Ok(match name.to_ascii_lowercase().as_str() {
            "gmm" => Self::Mixtures(MixturesParams::new(16)),
            "gmm-map" => Self::Mixtures(MixturesParams { relevance: Some(16.0), ..MixturesParams::new(64) }),
            "knn" => Self::Knn(KnnParams::new(15)),
            "svm" => Self::balanced_svm(Kernel::Rbf { gamma: None }),
            "svm-linear" => Self::balanced_svm(Kernel::Linear),
            "lda" => Self::Discriminant(Discriminant::Linear),
            "qda" => Self::Discriminant(Discriminant::Quadratic),
            "kl" => Self::Divergence(divergence),
            "kl-song" => Self::GroupDivergence(divergence),
            _ => return Err(Error::UnknownMethod(name.into())),
        })
    }
}
