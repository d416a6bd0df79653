use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use super::{Covariance, Gmm};
use crate::{BLOCK, Error, require};

/// A component with fewer frames than this keeps its mean and covariance.
const STARVED: f64 = 1e-3;

/// The sums that one EM step needs. They belong to the model that they were gathered with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GmmStats {
    /// Components by terms.
    sums: Array2<f64>,
    log_likelihood: f64,
}

impl GmmStats {
    /// Empty sums for `model`.
    pub fn new<T: Real>(model: &Gmm<T>) -> Self {
        Self { sums: Array2::zeros(model.coefficients.t().dim()), log_likelihood: 0.0 }
    }

    fn check_shape(&self, shape: (usize, usize)) -> Result<(), Error> {
        require(self.sums.dim() == shape, "the statistics belong to another model")
    }

    /// Adds frames, each with weight 1 or the one given.
    pub fn add<T: Real>(
        &mut self,
        model: &Gmm<T>,
        frames: ArrayView2<T>,
        weights: Option<ArrayView1<T>>,
    ) -> Result<(), Error> {
        self.check_shape(model.coefficients.t().dim())?;
        let valid = |all: ArrayView1<T>| {
            all.len() == frames.nrows() && all.iter().all(|w| w.is_finite() && *w >= T::zero())
        };
        require(weights.is_none_or(valid), "each frame needs a finite weight of at least 0")?;
        let mut weights = weights.as_ref().map(|weights| weights.axis_chunks_iter(Axis(0), BLOCK));
        model.for_each_block(frames, |terms, shares, scores| {
            let scores = ndarray::aview1(scores);
            self.log_likelihood += match weights.as_mut().and_then(Iterator::next) {
                Some(weights) => {
                    *shares *= &weights.insert_axis(Axis(1));
                    scores.dot(&weights).widen()
                }
                None => scores.sum().widen(),
            };
            self.add_shares(terms.view(), shares.view())
        })
    }

    pub(super) fn add_shares<T: Real>(
        &mut self,
        terms: ArrayView2<T>,
        shares: ArrayView2<T>,
    ) -> Result<(), Error> {
        self.sums.zip_mut_with(&cantus_math::product(shares.t(), terms)?, |sum, block| *sum += block.widen());
        Ok(())
    }

    /// Adds sums gathered elsewhere with the same model.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.check_shape(other.sums.dim())?;
        self.sums += &other.sums;
        self.log_likelihood += other.log_likelihood;
        Ok(())
    }

    /// The total weight of the frames.
    pub fn frames(&self) -> f64 {
        self.sums.rows().into_iter().filter_map(|row| row.first().copied()).sum()
    }

    /// The frames' weighted log likelihood under the model that gathered them.
    pub fn log_likelihood(&self) -> f64 {
        self.log_likelihood
    }

    /// The model with adapted means, as [`Gmm::adapted`] gives it.
    pub fn adapt<T: Real>(&self, model: &Gmm<T>, relevance: f64) -> Result<Gmm<T>, Error> {
        self.check_shape(model.coefficients.t().dim())?;
        require(relevance > 0.0 && relevance.is_finite(), "the relevance must be positive")?;
        let old = (&model.means() - &model.terms.origin).mapv(Real::widen);
        let sums = old * relevance + self.sums.slice(s![.., 1..=model.dimensions()]);
        model.with_means(
            (sums / (&self.sums.slice(s![.., ..1]) + relevance)).mapv(T::of) + &model.terms.origin,
        )
    }

    /// The re-estimated model. No variance falls below its dimension's `floor`.
    pub fn update<T: Real>(&self, model: &Gmm<T>, floor: ArrayView1<f64>) -> Result<Gmm<T>, Error> {
        self.check_shape(model.coefficients.t().dim())?;
        let dimensions = model.dimensions();
        require(
            floor.len() == dimensions && floor.iter().all(|&v| v > 0.0),
            "each dimension needs a positive floor",
        )?;
        if self.frames() < STARVED {
            return Ok(model.clone());
        }
        let mut next = model.parameters.clone();
        let counts = self.sums.column(0).mapv(|count| count.max(STARVED));
        next.weights = (&counts / counts.sum()).mapv(T::of);
        for (component, sums) in
            self.sums.rows().into_iter().enumerate().filter(|(_, sums)| sums[0] >= STARVED)
        {
            let mean = &sums.slice(s![1..=dimensions]) / sums[0];
            let second = model.terms.pairs().zip(sums.slice_move(s![1 + dimensions..]));
            let spread = second.map(|((i, j), sum)| (i, j, sum / sums[0] - mean[i] * mean[j]));
            let covariance: Array1<f64> = match next.covariance {
                Covariance::Diagonal => spread.map(|(i, _, variance)| variance.max(floor[i])).collect(),
                Covariance::Full => {
                    floored_matrix(spread, floor, T::epsilon().widen())?.into_iter().collect()
                }
            };
            next.means.row_mut(component).assign(&(mean.mapv(T::of) + &model.terms.origin));
            next.covariances.row_mut(component).assign(&covariance.mapv(T::of));
        }
        next.try_into()
    }
}

/// Raises the variance along every direction to the floor, and to what survives rounding by `epsilon`.
fn floored_matrix(
    upper: impl Iterator<Item = (usize, usize, f64)>,
    floor: ArrayView1<f64>,
    epsilon: f64,
) -> Result<Array2<f64>, Error> {
    let scale = Array2::from_shape_fn((floor.len(), floor.len()), |(i, j)| (floor[i] * floor[j]).sqrt());
    let mut matrix = Array2::zeros(scale.dim());
    upper.for_each(|(i, j, value)| (matrix[[i, j]], matrix[[j, i]]) = (value, value));
    let (values, vectors) = cantus_math::symmetric_eigen((matrix / &scale).view())?;
    let least = (values[0] * epsilon * 16.0).max(1.0);
    Ok(cantus_math::product((&vectors * &values.mapv(|value| value.max(least))).view(), vectors.t())? * scale)
}
