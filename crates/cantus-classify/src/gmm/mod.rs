//! Gaussian mixtures. A component's log density is linear in `[1, x, x²]` (or in all products of two
//! dimensions, for full covariances), so scoring and accumulating are each one matrix product.

mod bank;
mod fit;
mod stats;
mod terms;

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, concatenate};
use serde::{Deserialize, Serialize};

use self::terms::Terms;
pub use self::{bank::GmmBank, fit::GmmParams, stats::GmmStats};
use crate::{BLOCK, Error, check_frames, require};

/// The shape of each component's covariance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Covariance {
    /// A variance for each dimension.
    Diagonal,
    /// A whole matrix.
    Full,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Parameters<T> {
    covariance: Covariance,
    weights: Array1<T>,
    means: Array2<T>,
    covariances: Array2<T>,
}

/// A mixture of Gaussians.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parameters<T>", into = "Parameters<T>")]
#[serde(bound(serialize = "T: Real + Serialize", deserialize = "T: Real + Deserialize<'de>"))]
pub struct Gmm<T> {
    parameters: Parameters<T>,
    terms: Terms<T>,
    /// Terms by components.
    coefficients: Array2<T>,
}

impl<T: Real> TryFrom<Parameters<T>> for Gmm<T> {
    type Error = Error;

    fn try_from(parameters: Parameters<T>) -> Result<Self, Error> {
        let Parameters { covariance, weights, means, covariances } = &parameters;
        require(!means.is_empty(), "a mixture needs components and dimensions")?;
        let width = if *covariance == Covariance::Full { means.ncols().pow(2) } else { means.ncols() };
        require(
            weights.len() == means.nrows() && covariances.dim() == (means.nrows(), width),
            "the shapes differ",
        )?;
        let total = weights.iter().map(|weight| weight.widen()).sum::<f64>();
        require(
            weights.iter().all(|&weight| weight > T::zero()) && (total - 1.0).abs() < 1e-3,
            "weights must be positive and sum to 1",
        )?;
        check_frames(means.view(), means.ncols())?;
        let terms = Terms { covariance: *covariance, origin: weights.dot(means) };
        Ok(Self { coefficients: terms.coefficients(&parameters)?, terms, parameters })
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
    pub fn log_likelihoods(&self, frames: ArrayView2<T>) -> Result<Array1<T>, Error> {
        let mut scores = Vec::with_capacity(frames.nrows());
        self.for_each_block(frames, |_, _, block_scores| {
            scores.extend_from_slice(block_scores);
            Ok(())
        })?;
        Ok(scores.into())
    }

    /// Each component's share of each row, frames by components.
    pub fn responsibilities(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        let mut all = Array2::zeros((frames.nrows(), self.components()));
        let mut blocks = all.axis_chunks_iter_mut(Axis(0), BLOCK);
        self.for_each_block(frames, |_, shares, _| {
            blocks.next().into_iter().for_each(|mut block| block.assign(shares));
            Ok(())
        })?;
        Ok(all)
    }

    /// Calls `visit` with each block's terms, responsibilities and log likelihoods.
    fn for_each_block(
        &self,
        frames: ArrayView2<T>,
        mut visit: impl FnMut(&Array2<T>, &mut Array2<T>, &[T]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        check_frames(frames, self.dimensions())?;
        for block in frames.axis_chunks_iter(Axis(0), BLOCK) {
            let terms = self.terms.expand(block);
            let mut shares = cantus_math::product(terms.view(), self.coefficients.view())?;
            let scores =
                cantus_math::softmax_rows(shares.as_slice_mut().unwrap_or_default(), self.components());
            if !cantus_math::all_finite(&scores) {
                return Err(Error::NotFinite);
            }
            visit(&terms, &mut shares, &scores)?;
        }
        Ok(())
    }

    /// The same mixture around other means.
    pub fn with_means(&self, means: Array2<T>) -> Result<Self, Error> {
        Parameters { means, ..self.parameters.clone() }.try_into()
    }

    /// Moves each mean towards its share of `frames`, as far as they outweigh `relevance` frames at the old mean
    /// (maximum a posteriori; Reynolds, Quatieri and Dunn, 2000).
    pub fn adapted(&self, frames: ArrayView2<T>, relevance: f64) -> Result<Self, Error> {
        let mut stats = GmmStats::new(self);
        stats.add(self, frames, None)?;
        stats.adapt(self, relevance)
    }

    /// Grows the mixture to `components` by halving the heaviest component again and again, with the halves'
    /// means 0.2 standard deviations to each side, as HTK does.
    pub fn split(&self, components: usize) -> Result<Self, Error> {
        require(components <= 1 << 16, "there must be at most 65536 components")?;
        let Parameters { covariance, mut weights, mut means, mut covariances } = self.parameters.clone();
        let variance_step = if covariance == Covariance::Full { self.dimensions() + 1 } else { 1 };
        while weights.len() < components {
            let heaviest = (0..weights.len())
                .fold(0, |best, index| if weights[index] > weights[best] { index } else { best });
            let with_copy =
                |rows: &Array2<T>| concatenate![Axis(0), *rows, rows.select(Axis(0), &[heaviest])];
            weights[heaviest] *= T::of(0.5);
            weights = weights.iter().copied().chain([weights[heaviest]]).collect();
            (means, covariances) = (with_copy(&means), with_copy(&covariances));
            let deviations: Array1<T> =
                covariances.row(heaviest).iter().step_by(variance_step).map(|v| v.sqrt()).collect();
            means.row_mut(heaviest).scaled_add(T::of(0.2), &deviations);
            means.row_mut(weights.len() - 1).scaled_add(T::of(-0.2), &deviations);
        }
        Self::new(covariance, weights, means, covariances)
    }
}
