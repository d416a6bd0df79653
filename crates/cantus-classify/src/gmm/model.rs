//! A fitted mixture, and its scores.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::parameters::{Covariance, Parameters};
use super::terms::Terms;
use crate::error::{Error, check_setting};
use crate::frames::{BLOCK, check_frames};
use crate::kmeans::MAX_CLUSTERS;

/// A mixture of Gaussians. [`GmmParams`](crate::GmmParams) fits one.
///
/// ```
/// use cantus_classify::{Covariance, Gmm};
/// use ndarray::array;
///
/// let mixture = Gmm::new(Covariance::Diagonal, array![0.5, 0.5], array![[-1.0], [1.0]], array![[1.0], [1.0]])?;
/// assert_eq!(mixture.responsibilities(array![[0.0]].view())?, array![[0.5, 0.5]]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parameters<T>", into = "Parameters<T>")]
#[serde(bound(serialize = "T: Real + Serialize", deserialize = "T: Real + Deserialize<'de>"))]
pub struct Gmm<T> {
    pub(super) parameters: Parameters<T>,
    pub(super) terms: Terms<T>,
    /// Terms by components.
    coefficients: Array2<T>,
}

/// What a mixture makes of a block of frames.
pub(super) struct ScoredBlock<T> {
    /// Frames by terms.
    pub terms: Array2<T>,
    /// Frames by components.
    pub responsibilities: Array2<T>,
    pub log_likelihoods: Vec<T>,
}

impl<T: Real> TryFrom<Parameters<T>> for Gmm<T> {
    type Error = Error;

    fn try_from(parameters: Parameters<T>) -> Result<Self, Error> {
        parameters.check()?;
        let origin = parameters.weights.dot(&parameters.means);
        let terms = Terms { covariance: parameters.covariance, origin };
        let coefficients = terms.coefficients(&parameters)?;
        Ok(Self { parameters, terms, coefficients })
    }
}

impl<T> From<Gmm<T>> for Parameters<T> {
    fn from(model: Gmm<T>) -> Self {
        model.parameters
    }
}

impl<T: Real> Gmm<T> {
    /// Builds a mixture. `means` and `covariances` have a row for each component; a full covariance is its
    /// matrix, row after row.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidModel`] if the shapes differ, the weights do not sum to 1 or a variance is not positive, and
    /// [`Error::Math`] if a matrix is not positive definite.
    pub fn new(
        covariance: Covariance,
        weights: Array1<T>,
        means: Array2<T>,
        covariances: Array2<T>,
    ) -> Result<Self, Error> {
        Parameters { covariance, weights, means, covariances }.try_into()
    }

    /// The components' weights.
    pub fn weights(&self) -> ArrayView1<'_, T> {
        self.parameters.weights.view()
    }

    /// The means, components by dimensions.
    pub fn means(&self) -> ArrayView2<'_, T> {
        self.parameters.means.view()
    }

    /// A row for each component: its variances, or its flattened covariance matrix.
    pub fn covariances(&self) -> ArrayView2<'_, T> {
        self.parameters.covariances.view()
    }

    /// The number of components.
    pub fn components(&self) -> usize {
        self.parameters.weights.len()
    }

    /// The number of dimensions.
    pub fn dimensions(&self) -> usize {
        self.parameters.means.ncols()
    }

    /// The natural log of the density at each row.
    ///
    /// # Errors
    ///
    /// [`Error::Dimensions`] for frames of another width, [`Error::BadRow`] for values that are not finite, and
    /// [`Error::NotFinite`] if a score overflows.
    #[doc(alias = "score_samples")]
    pub fn log_likelihoods(&self, frames: ArrayView2<T>) -> Result<Array1<T>, Error> {
        check_frames(frames, self.dimensions())?;
        let mut scores = Vec::with_capacity(frames.nrows());
        for block in frames.axis_chunks_iter(Axis(0), BLOCK) {
            scores.extend(self.score_block(block)?.log_likelihoods);
        }
        Ok(scores.into())
    }

    /// Each component's posterior probability for each row, frames by components.
    ///
    /// # Errors
    ///
    /// As [`Self::log_likelihoods`].
    pub fn responsibilities(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        check_frames(frames, self.dimensions())?;
        let mut responsibilities = Array2::zeros((frames.nrows(), self.components()));
        let outputs = responsibilities.axis_chunks_iter_mut(Axis(0), BLOCK);
        for (block, mut output) in frames.axis_chunks_iter(Axis(0), BLOCK).zip(outputs) {
            output.assign(&self.score_block(block)?.responsibilities);
        }
        Ok(responsibilities)
    }

    /// Scores frames that have been checked.
    pub(super) fn score_block(&self, frames: ArrayView2<T>) -> Result<ScoredBlock<T>, Error> {
        let terms = self.terms.expand(frames);
        let mut responsibilities = cantus_math::product(terms.view(), self.coefficients.view())?;
        let log_likelihoods =
            cantus_math::softmax_rows(cantus_math::flat_mut(&mut responsibilities), self.components());
        if !cantus_math::all_finite(&log_likelihoods) {
            return Err(Error::NotFinite);
        }
        Ok(ScoredBlock { terms, responsibilities, log_likelihoods })
    }

    /// The mean negative log likelihood, in nats, of frames that the mixture itself draws, if each is scored by its
    /// own component alone. That is an upper bound on the entropy, and close to it where components overlap little.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] if it overflows.
    pub fn entropy_bound(&self) -> Result<T, Error> {
        // A Gaussian's own frames score half a nat for each dimension below its peak.
        let below_peak = T::of(0.5 * self.dimensions() as f64);
        let terms_of_means = self.terms.expand(self.means());
        let mut bound = T::zero();
        for (component, &weight) in self.weights().iter().enumerate() {
            let peak = terms_of_means.row(component).dot(&self.coefficients.column(component));
            bound += weight * (below_peak - peak);
        }
        if bound.is_finite() { Ok(bound) } else { Err(Error::NotFinite) }
    }

    /// The same mixture around other means.
    ///
    /// # Errors
    ///
    /// As [`Self::new`].
    pub fn with_means(&self, means: Array2<T>) -> Result<Self, Error> {
        Parameters { means, ..self.parameters.clone() }.try_into()
    }

    /// Grows the mixture to `components` by halving the heaviest component again and again, with the halves'
    /// means 0.2 standard deviations to each side, as HTK does.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] for more than 65536 components.
    #[doc(alias = "mix up")]
    pub fn split(&self, components: usize) -> Result<Self, Error> {
        check_setting(components <= MAX_CLUSTERS, "components", "at most 65536")?;
        let mut parameters = self.parameters.clone();
        while parameters.weights.len() < components {
            parameters.split_heaviest();
        }
        parameters.try_into()
    }
}
