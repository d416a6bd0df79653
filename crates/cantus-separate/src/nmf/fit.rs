//! Checks and scales the data, and runs the solver from a random start.

use cantus_math::{Real, all_finite, flat};
use ndarray::{Array2, ArrayView2, s};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::factors::Nmf;
use super::params::{Cost, NmfParams};
use super::solver::Solver;
use crate::error::{Error, require, require_shape};

/// Bounds the memory that a setting can ask for.
const MAX_BASES: usize = 4096;
/// The values in the widest vector register.
const LANES: usize = 16;
/// Keeps the scaling of silence finite.
const MIN_MEAN: f64 = 1e-30;

impl NmfParams {
    /// Factorises `frames`, frames by bins. `weights`, of the same shape, say how much each value counts.
    ///
    /// # Errors
    /// [`Error::Config`] for a setting out of range, [`Error::Shape`] if the shapes differ, [`Error::Values`] for no
    /// data or for negative or infinite values, and [`Error::Overflow`].
    pub fn fit<T: Real>(
        &self,
        frames: ArrayView2<T>,
        weights: Option<ArrayView2<T>>,
    ) -> Result<Nmf<T>, Error> {
        self.fit_with_bases(frames, weights, Array2::zeros((0, frames.ncols())).view())
    }

    /// Factorises `frames` over the `fixed` bases, which stay as they are, and any that are learned beside them
    /// (supervised or semi-supervised NMF).
    ///
    /// ```
    /// use ndarray::array;
    ///
    /// let bases = array![[1.0_f64, 0.0], [0.0, 2.0]];
    /// let nmf = cantus_separate::NmfParams::new(0).fit_with_bases(array![[3.0, 8.0]].view(), None, bases.view())?;
    /// assert!((nmf.activations[[0, 1]] - 4.0).abs() < 1e-6);
    /// # Ok::<(), cantus_separate::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`NmfParams::fit`].
    pub fn fit_with_bases<T: Real>(
        &self,
        frames: ArrayView2<T>,
        weights: Option<ArrayView2<T>>,
        fixed: ArrayView2<T>,
    ) -> Result<Nmf<T>, Error> {
        self.check(frames, weights, fixed)?;
        let bins = frames.ncols();
        // Rows of whole vectors are faster, and columns of zeros add nothing to the unweighted Kullback-Leibler cost.
        let can_pad = self.cost == Cost::KullbackLeibler && weights.is_none();
        let width = if can_pad { bins.next_multiple_of(LANES) } else { bins };
        // At a mean of 1, one random start and one floor suit data of any level.
        let mean = frames.fold(0.0, |sum, value| sum + value.widen()) / frames.len() as f64;
        let level = T::of(mean.max(MIN_MEAN));
        let mut data = Array2::zeros((frames.nrows(), width));
        data.slice_mut(s![.., ..bins]).zip_mut_with(&frames, |scaled, &value| *scaled = value / level);

        let start = self.random_start(data.dim(), fixed);
        let weights = weights.map(flat);
        let mut nmf = Solver::new(*self, start).run(&flat(&data), weights.as_deref())?;

        nmf.activations *= level;
        nmf.bases = nmf.bases.slice(s![.., ..bins]).as_standard_layout().into_owned();
        require(all_finite(&flat(&nmf.activations)) && all_finite(&flat(&nmf.bases)), Error::Overflow)?;
        Ok(nmf)
    }

    fn check<T: Real>(
        &self,
        frames: ArrayView2<T>,
        weights: Option<ArrayView2<T>>,
        fixed: ArrayView2<T>,
    ) -> Result<(), Error> {
        let bases = fixed.nrows().saturating_add(self.components);
        require((1..=MAX_BASES).contains(&bases), Error::Config("NMF needs 1 to 4096 bases"))?;
        require((0.0..=1.0).contains(&self.momentum), Error::Config("the momentum must be from 0 to 1"))?;
        require(!frames.is_empty(), Error::Values("NMF needs at least one frame and one bin"))?;
        require_shape((fixed.nrows(), frames.ncols()), fixed.dim())?;
        if let Some(weights) = weights {
            require_shape(frames.dim(), weights.dim())?;
        }
        // Unlike `all`, a fold has no early exit, so it vectorises.
        let is_valid = |array: ArrayView2<T>| {
            array.fold(true, |valid, &value| valid & (value >= T::zero()) & value.is_finite())
        };
        let all_valid = is_valid(frames) && is_valid(fixed) && weights.is_none_or(is_valid);
        require(all_valid, Error::Values("NMF needs finite values of at least 0"))
    }

    /// Factors whose product has a mean of about 1, for data that is padded to `width` columns.
    fn random_start<T: Real>(&self, (frames, width): (usize, usize), fixed: ArrayView2<T>) -> Nmf<T> {
        let count = fixed.nrows() + self.components;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut draw = |_| T::of(rng.random_range(0.1..1.9) / (count as f64).sqrt());
        let activations = Array2::from_shape_fn((frames, count), &mut draw);
        let mut bases = Array2::from_shape_fn((count, width), draw);
        bases.slice_mut(s![..fixed.nrows(), ..fixed.ncols()]).assign(&fixed);
        bases.slice_mut(s![.., fixed.ncols()..]).fill(T::zero());
        Nmf { activations, bases }
    }
}
