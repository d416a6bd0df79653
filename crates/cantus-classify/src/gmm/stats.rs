//! Training as accumulate, merge, update.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use super::model::Gmm;
use super::parameters::Covariance;
use crate::error::{Error, check_setting};
use crate::frames::{BLOCK, check_frames};

/// A component that is responsible for fewer frames than this keeps its mean and covariance.
const LEAST_OCCUPANCY: f64 = 1e-3;

/// The sufficient statistics of one EM step. They belong to the model that they were gathered with.
///
/// ```
/// use cantus_classify::{GmmParams, GmmStats};
/// use ndarray::array;
///
/// let model = GmmParams::new(1).fit(array![[0.0], [1.0]].view())?;
/// let mut here = GmmStats::new(&model);
/// here.add(&model, array![[2.0]].view(), None)?;
/// let mut elsewhere = GmmStats::new(&model);
/// elsewhere.add(&model, array![[4.0]].view(), None)?;
/// here.merge(&elsewhere)?;
/// assert_eq!(here.update(&model, array![1e-6].view())?.means(), array![[3.0]]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
///
/// # Errors
///
/// Every method gives [`Error::ForeignStatistics`] for a model or statistics of another shape.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[doc(alias = "accumulator")]
pub struct GmmStats {
    /// Components by terms: the occupancy, the first moments around the model's origin, then the second.
    sums: Array2<f64>,
    log_likelihood: f64,
}

fn shape_of_sums<T: Real>(model: &Gmm<T>) -> (usize, usize) {
    (model.components(), model.terms.count())
}

impl GmmStats {
    /// Empty sums for `model`.
    pub fn new<T: Real>(model: &Gmm<T>) -> Self {
        Self { sums: Array2::zeros(shape_of_sums(model)), log_likelihood: 0.0 }
    }

    fn check_shape(&self, shape: (usize, usize)) -> Result<(), Error> {
        if self.sums.dim() == shape { Ok(()) } else { Err(Error::ForeignStatistics) }
    }

    /// Adds frames, each with weight 1 or the one given.
    ///
    /// # Errors
    ///
    /// As [`Gmm::log_likelihoods`], and [`Error::Setting`] for unusable weights.
    pub fn add<T: Real>(
        &mut self,
        model: &Gmm<T>,
        frames: ArrayView2<T>,
        weights: Option<ArrayView1<T>>,
    ) -> Result<(), Error> {
        self.check_shape(shape_of_sums(model))?;
        if let Some(weights) = weights {
            let are_valid = weights.iter().all(|&weight| weight.is_finite() && weight >= T::zero());
            let rule = "finite, at least 0, and one for each frame";
            check_setting(are_valid && weights.len() == frames.nrows(), "weights", rule)?;
        }
        check_frames(frames, model.dimensions())?;
        for (index, block) in frames.axis_chunks_iter(Axis(0), BLOCK).enumerate() {
            let mut scored = model.score_block(block)?;
            let log_likelihoods = ndarray::aview1(&scored.log_likelihoods);
            if let Some(weights) = weights {
                let first = index * BLOCK;
                let weights = weights.slice_move(s![first..first + block.nrows()]);
                scored.responsibilities *= &weights.insert_axis(Axis(1));
                self.log_likelihood += log_likelihoods.dot(&weights).widen();
            } else {
                self.log_likelihood += log_likelihoods.sum().widen();
            }
            self.add_terms(scored.terms.view(), scored.responsibilities.view())?;
        }
        Ok(())
    }

    /// Adds each frame's terms to each component, weighted by its responsibility.
    pub(super) fn add_terms<T: Real>(
        &mut self,
        terms: ArrayView2<T>,
        responsibilities: ArrayView2<T>,
    ) -> Result<(), Error> {
        let block_sums = cantus_math::product(responsibilities.t(), terms)?;
        self.sums.zip_mut_with(&block_sums, |sum, block_sum| *sum += block_sum.widen());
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
        self.check_shape(shape_of_sums(model))?;
        check_setting(relevance > 0.0 && relevance.is_finite(), "relevance", "positive")?;
        let origin = &model.terms.origin;
        let occupancies = self.sums.slice(s![.., ..1]);
        let first_moments = self.sums.slice(s![.., 1..=model.dimensions()]);
        let old_means = (&model.means() - origin).mapv(Real::widen);
        let new_means = (old_means * relevance + first_moments) / (&occupancies + relevance);
        model.with_means(new_means.mapv(T::of) + origin)
    }

    /// The re-estimated model: the M step. No variance falls below its dimension's `floor`.
    pub fn update<T: Real>(&self, model: &Gmm<T>, floor: ArrayView1<f64>) -> Result<Gmm<T>, Error> {
        self.check_shape(shape_of_sums(model))?;
        let dimensions = model.dimensions();
        let is_valid = floor.len() == dimensions && floor.iter().all(|&variance| variance > 0.0);
        check_setting(is_valid, "floor", "a positive variance for each dimension")?;
        if self.frames() < LEAST_OCCUPANCY {
            return Ok(model.clone());
        }
        let mut next = model.parameters.clone();
        let occupancies = self.sums.column(0).mapv(|occupancy| occupancy.max(LEAST_OCCUPANCY));
        next.weights = (&occupancies / occupancies.sum()).mapv(T::of);
        for (component, sums) in self.sums.rows().into_iter().enumerate() {
            let occupancy = sums[0];
            if occupancy < LEAST_OCCUPANCY {
                continue;
            }
            let mean = &sums.slice(s![1..=dimensions]) / occupancy;
            let second_moments = &sums.slice(s![1 + dimensions..]) / occupancy;
            let covariance = floored_covariance(model, &mean, &second_moments, floor)?;
            next.means.row_mut(component).assign(&(mean.mapv(T::of) + &model.terms.origin));
            next.covariances.row_mut(component).assign(&covariance.mapv(T::of));
        }
        next.try_into()
    }
}

impl<T: Real> Gmm<T> {
    /// Moves each mean towards its share of `frames`, as far as they outweigh `relevance` frames at the old mean.
    /// This is the maximum a posteriori (MAP) adaptation of a universal background model (UBM) by Reynolds,
    /// Quatieri and Dunn (2000).
    ///
    /// ```
    /// use ndarray::array;
    ///
    /// let ubm = cantus_classify::GmmParams::new(1).fit(array![[-1.0], [1.0]].view())?;
    /// assert_eq!(ubm.adapted(array![[4.0]].view(), 3.0)?.means(), array![[1.0]]);
    /// # Ok::<(), cantus_classify::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Self::log_likelihoods`], and [`Error::Setting`] unless `relevance` is positive.
    #[doc(alias = "MAP")]
    pub fn adapted(&self, frames: ArrayView2<T>, relevance: f64) -> Result<Self, Error> {
        let mut stats = GmmStats::new(self);
        stats.add(self, frames, None)?;
        stats.adapt(self, relevance)
    }
}

/// A component's variances or flattened matrix, from its moments.
fn floored_covariance<T: Real>(
    model: &Gmm<T>,
    mean: &Array1<f64>,
    second_moments: &Array1<f64>,
    floor: ArrayView1<f64>,
) -> Result<Array1<f64>, Error> {
    if model.terms.covariance == Covariance::Diagonal {
        let variance = |at: usize| (second_moments[at] - mean[at] * mean[at]).max(floor[at]);
        return Ok(Array1::from_shape_fn(mean.len(), variance));
    }
    let mut matrix = Array2::zeros((mean.len(), mean.len()));
    for ((i, j), moment) in model.terms.pairs().zip(second_moments) {
        matrix[[i, j]] = moment - mean[i] * mean[j];
        matrix[[j, i]] = matrix[[i, j]];
    }
    Ok(floored_matrix::<T>(matrix, floor)?.into_iter().collect())
}

/// Raises the variance along every direction to the floor, and to what survives rounding to `T`.
fn floored_matrix<T: Real>(matrix: Array2<f64>, floor: ArrayView1<f64>) -> Result<Array2<f64>, Error> {
    // In these units the floor is 1 in every direction.
    let units = Array2::from_shape_fn(matrix.dim(), |(i, j)| (floor[i] * floor[j]).sqrt());
    let (eigenvalues, eigenvectors) = cantus_math::symmetric_eigen((matrix / &units).view())?;
    let least = (eigenvalues[0] * T::epsilon().widen() * 16.0).max(1.0);
    let scaled_vectors = &eigenvectors * &eigenvalues.mapv(|value| value.max(least));
    Ok(cantus_math::product(scaled_vectors.view(), eigenvectors.t())? * units)
}
