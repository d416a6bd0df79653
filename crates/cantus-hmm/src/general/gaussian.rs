//! HMMs with Gaussian densities, fitted in one call.

use cantus_classify::{Covariance, Gmm, GmmBank, GmmParams};
use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, array};
use serde::{Deserialize, Serialize};

use super::model::Hmm;
use crate::error::{check_setting, check_size};
use crate::{Error, Path};

/// The variance given to a dimension that never changes.
const MIN_VARIANCE: f64 = 1e-10;

/// The settings of a fit by Baum-Welch. The densities start from k-means, and the transitions uniform.
///
/// ```
/// use cantus_hmm::GaussianHmmParams;
/// use ndarray::Array2;
///
/// // A level that jumps between 0 and 5 every 50 frames.
/// let level = |frame: usize| (frame / 50 % 2 * 5) as f64 + (frame as f64).sin();
/// let frames = Array2::from_shape_fn((400, 1), |(frame, _)| level(frame));
///
/// let model = GaussianHmmParams::new(2).fit(&[frames.view()])?;
/// let states = model.predict(frames.view())?;
/// assert!(states[0] == states[49] && states[49] != states[50]);
/// assert!(model.hmm().transitions()[[0, 0]] > 0.95);
/// assert!(model.posteriors(frames.view())?[[10, states[10]]] > 0.99);
/// assert!(model.score(frames.view())? < 0.0);
/// # Ok::<(), cantus_hmm::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GaussianHmmParams {
    /// The number of states.
    #[doc(alias = "n_components")]
    pub states: usize,
    /// The Gaussians in each state's mixture.
    #[doc(alias = "n_mix")]
    pub components: usize,
    /// Their covariances' shape.
    pub covariance: Covariance,
    /// The most Baum-Welch steps; reaching the limit is no error.
    pub iterations: usize,
    /// The fit ends when a step gains less natural-log likelihood a frame than this.
    pub tolerance: f64,
    /// The least variance, as a share of the data's own in each dimension.
    pub variance_floor: f64,
    /// The fits from different starts, of which the likeliest is kept.
    pub starts: usize,
    /// The seed of the first start. Equal seeds give equal models.
    pub seed: u64,
}

impl GaussianHmmParams {
    /// `states` states of one diagonal Gaussian each, one start, up to 100 steps, and a tolerance and floor of 0.0001.
    pub const fn new(states: usize) -> Self {
        Self {
            states,
            components: 1,
            covariance: Covariance::Diagonal,
            iterations: 100,
            tolerance: 1e-4,
            variance_floor: 1e-4,
            starts: 1,
            seed: 0,
        }
    }

    /// The same settings with another shape of covariance.
    #[must_use]
    pub const fn with_covariance(self, covariance: Covariance) -> Self {
        Self { covariance, ..self }
    }

    /// The same settings with another seed.
    #[must_use]
    pub const fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Fits a model to one or more sequences, each frames by dimensions. Empty sequences are passed over.
    ///
    /// # Errors
    /// If a setting is out of its range, the sequences differ in width or hold values that are not finite, or there
    /// are fewer frames than states.
    pub fn fit<T: Real>(&self, sequences: &[ArrayView2<T>]) -> Result<GaussianHmm<T>, Error> {
        check_setting(self.components > 0, "the number of components", "at least 1")?;
        check_setting(self.starts > 0, "the number of starts", "at least 1")?;
        check_setting(self.tolerance >= 0.0, "the tolerance", "at least 0")?;
        let uniform = Hmm::uniform(self.states)?;
        let sequences: Vec<_> = sequences.iter().copied().filter(|frames| frames.nrows() > 0).collect();
        let frames = joined(&sequences)?;
        if frames.nrows() < self.states {
            return Err(Error::TooLittleData);
        }
        let variances = frames.mapv(Real::widen).var_axis(Axis(0), 0.0);
        let floor = variances.mapv(|variance| (variance * self.variance_floor).max(MIN_VARIANCE));

        let fit_from = |seed: u64| -> Result<_, Error> {
            let model = GaussianHmm::new(uniform.clone(), self.first_mixtures(frames.view(), seed)?)?;
            let model = self.converge(model, &sequences, floor.view())?;
            let score: Result<f64, Error> = sequences.iter().map(|&frames| model.score(frames)).sum();
            Ok((model, score?))
        };
        let (mut best, mut best_score) = fit_from(self.seed)?;
        for start in 1..self.starts {
            let (model, score) = fit_from(self.seed.wrapping_add(start as u64))?;
            if score > best_score {
                best = model;
                best_score = score;
            }
        }
        Ok(best)
    }

    /// For each state, the Gaussian of a k-means cluster, split into the wanted components.
    fn first_mixtures<T: Real>(&self, frames: ArrayView2<T>, seed: u64) -> Result<Vec<Gmm<T>>, Error> {
        let mut params = GmmParams::new(self.states);
        params.covariance = self.covariance;
        params.variance_floor = self.variance_floor;
        params.seed = seed;
        params.iterations = 0;
        let clusters = params.fit(frames)?;
        let mixture = |state: usize| {
            let mean = clusters.means().select(Axis(0), &[state]);
            let covariance = clusters.covariances().select(Axis(0), &[state]);
            Ok(Gmm::new(self.covariance, array![T::one()], mean, covariance)?.split(self.components)?)
        };
        (0..self.states).map(mixture).collect()
    }

    fn converge<T: Real>(
        &self,
        mut model: GaussianHmm<T>,
        sequences: &[ArrayView2<T>],
        floor: ArrayView1<f64>,
    ) -> Result<GaussianHmm<T>, Error> {
        let frames: usize = sequences.iter().map(|frames| frames.nrows()).sum();
        let mut previous = f64::NEG_INFINITY;
        for _ in 0..self.iterations {
            let (hmm, mixtures, log_likelihood) = model.hmm.baum_welch(&model.mixtures, sequences, floor)?;
            model = GaussianHmm { hmm, mixtures };
            if log_likelihood - previous < self.tolerance * frames as f64 {
                break;
            }
            previous = log_likelihood;
        }
        Ok(model)
    }
}

/// All frames in one matrix.
fn joined<T: Real>(sequences: &[ArrayView2<T>]) -> Result<Array2<T>, Error> {
    let expected = sequences.first().ok_or(Error::TooLittleData)?.ncols();
    let mut all = Array2::zeros((0, expected));
    for &frames in sequences {
        let wrong_width = Error::Size { what: "dimensions", expected, found: frames.ncols() };
        all.append(Axis(0), frames).map_err(|_| wrong_width)?;
    }
    Ok(all)
}

/// A hidden Markov model with a Gaussian, or a mixture of them, in each state. See [`GaussianHmmParams`] for an example.
///
/// Its methods take one sequence of frames by dimensions.
#[doc(alias = "GaussianHMM", alias = "GMMHMM")]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Hmm, Vec<Gmm<T>>)", into = "(Hmm, Vec<Gmm<T>>)")]
#[serde(bound(serialize = "T: Real + Serialize", deserialize = "T: Real + Deserialize<'de>"))]
pub struct GaussianHmm<T> {
    hmm: Hmm,
    mixtures: Vec<Gmm<T>>,
}

impl<T: Real> TryFrom<(Hmm, Vec<Gmm<T>>)> for GaussianHmm<T> {
    type Error = Error;

    fn try_from((hmm, mixtures): (Hmm, Vec<Gmm<T>>)) -> Result<Self, Error> {
        Self::new(hmm, mixtures)
    }
}

impl<T> From<GaussianHmm<T>> for (Hmm, Vec<Gmm<T>>) {
    fn from(model: GaussianHmm<T>) -> Self {
        (model.hmm, model.mixtures)
    }
}

impl<T: Real> GaussianHmm<T> {
    /// A model from known parts.
    ///
    /// # Errors
    /// Unless each state has a mixture, and all have the same dimensions and shape of covariance.
    pub fn new(hmm: Hmm, mixtures: Vec<Gmm<T>>) -> Result<Self, Error> {
        check_size("mixtures", hmm.states(), mixtures.len())?;
        GmmBank::new(&mixtures)?;
        Ok(Self { hmm, mixtures })
    }

    /// The start and transition probabilities.
    pub fn hmm(&self) -> &Hmm {
        &self.hmm
    }

    /// Each state's density, with its means and covariances.
    pub fn mixtures(&self) -> &[Gmm<T>] {
        &self.mixtures
    }

    /// Each state's mean, states by dimensions.
    pub fn means(&self) -> Array2<T> {
        let mut means = Array2::zeros((self.mixtures.len(), self.mixtures[0].dimensions()));
        for (mut out, mixture) in means.rows_mut().into_iter().zip(&self.mixtures) {
            let mean: Array1<T> = mixture.weights().dot(&mixture.means());
            out.assign(&mean);
        }
        means
    }

    fn emissions(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        Ok(GmmBank::new(&self.mixtures)?.log_likelihoods(frames)?)
    }

    /// The most probable path and its natural-log probability, by Viterbi.
    ///
    /// # Errors
    /// If there are no frames, or they have other dimensions than the model or values that are not finite.
    pub fn decode(&self, frames: ArrayView2<T>) -> Result<Path, Error> {
        self.hmm.viterbi(&self.emissions(frames)?)
    }

    /// The state of each frame on the most probable path.
    ///
    /// # Errors
    /// As for [`Self::decode`].
    pub fn predict(&self, frames: ArrayView2<T>) -> Result<Vec<usize>, Error> {
        Ok(self.decode(frames)?.states)
    }

    /// The natural log of the sequence's likelihood.
    ///
    /// # Errors
    /// As for [`Self::decode`].
    pub fn score(&self, frames: ArrayView2<T>) -> Result<f64, Error> {
        self.hmm.log_likelihood(&self.emissions(frames)?)
    }

    /// The probability of each state given the whole sequence, frames by states.
    ///
    /// # Errors
    /// As for [`Self::decode`].
    #[doc(alias = "predict_proba")]
    pub fn posteriors(&self, frames: ArrayView2<T>) -> Result<Array2<f64>, Error> {
        Ok(self.hmm.forward_backward(&self.emissions(frames)?)?.states)
    }
}
