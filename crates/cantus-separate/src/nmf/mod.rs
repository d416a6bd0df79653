//! Non-negative matrix factorisation by multiplicative updates (Lee and Seung, 2001; Févotte and Idier, 2011), with
//! momentum.

mod gradient;

use cantus_math::{Real, add_product, set_product, vectorised};
use ndarray::{Array2, ArrayView2, Axis, s};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use serde::{Deserialize, Serialize};

use self::gradient::Gradient;
use crate::{Error, require, values, values_mut};

/// Frames updated together, so that their reconstruction never leaves the cache.
const BLOCK: usize = 144;
/// Keeps divisions finite and factors off slow subnormal numbers. The data is scaled to a mean of 1.
const LEAST: f64 = 1e-9;
/// Momentum carries on no larger growth or shrinkage than this share.
const MOST_GROWTH: f64 = 0.5;

/// What is minimised between the data `v` and its model `m`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cost {
    /// `(v - m)²`
    Euclidean,
    /// `v ln(v / m) - v + m`
    KullbackLeibler,
    /// `v / m - ln(v / m) - 1`
    ItakuraSaito,
}

/// The settings of a factorisation.
///
/// ```
/// use cantus_separate::NmfParams;
///
/// let frames = ndarray::array![[1.0_f32, 2.0], [3.0, 6.0]];
/// let model = NmfParams::new(1).fit(frames.view(), None)?.model()?;
/// assert!((model[[1, 1]] - 6.0).abs() < 1e-3);
/// # Ok::<(), cantus_separate::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NmfParams {
    /// The number of bases that are learned.
    pub components: usize,
    /// The cost.
    pub cost: Cost,
    /// The number of updates.
    pub iterations: usize,
    /// The share of its last growth that each value keeps, from 0 to 1. At 0.9 a cost is reached in half the updates;
    /// 0 gives the textbook's, which never raise it.
    pub momentum: f64,
    /// The seed of the random start.
    pub seed: u64,
}

/// Frames as non-negative sums of bases.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Nmf<T> {
    /// Frames by components.
    pub activations: Array2<T>,
    /// Components by bins; fixed ones first.
    pub bases: Array2<T>,
}

impl<T: Real> Nmf<T> {
    /// The frames as the factors give them.
    pub fn model(&self) -> Result<Array2<T>, Error> {
        Ok(cantus_math::product(self.activations.view(), self.bases.view())?)
    }
}

impl NmfParams {
    /// `components` bases, the Kullback-Leibler cost, and 60 updates with a momentum of 0.9.
    pub fn new(components: usize) -> Self {
        Self { components, cost: Cost::KullbackLeibler, iterations: 60, momentum: 0.9, seed: 0 }
    }

    /// Factorises `frames`, frames by bins. `weights`, of the same shape, say how much each value counts.
    pub fn fit<T: Real>(
        &self,
        frames: ArrayView2<T>,
        weights: Option<ArrayView2<T>>,
    ) -> Result<Nmf<T>, Error> {
        self.fit_with_bases(frames, weights, Array2::zeros((0, frames.ncols())).view())
    }

    /// Factorises `frames` over the `fixed` bases, which stay as they are, and any that are learned beside them.
    pub fn fit_with_bases<T: Real>(
        &self,
        frames: ArrayView2<T>,
        weights: Option<ArrayView2<T>>,
        fixed: ArrayView2<T>,
    ) -> Result<Nmf<T>, Error> {
        let (bins, count) = (frames.ncols(), fixed.nrows().saturating_add(self.components));
        require(!frames.is_empty() && (1..=4096).contains(&count), "NMF needs data and 1 to 4096 bases")?;
        require(
            fixed.ncols() == bins && weights.is_none_or(|weights| weights.dim() == frames.dim()),
            "the shapes differ",
        )?;
        require((0.0..=1.0).contains(&self.momentum), "the momentum must be from 0 to 1")?;
        let in_range = |array: ArrayView2<T>| {
            array.fold(true, |valid, &value| valid & (value >= T::zero()) & value.is_finite())
        };
        require(
            in_range(frames) && in_range(fixed) && weights.is_none_or(in_range),
            "NMF needs finite values of at least 0",
        )?;

        let level =
            T::of((frames.fold(0.0, |sum, value| sum + value.widen()) / frames.len() as f64).max(1e-30));
        // Rows of whole vectors are faster, and zeros add nothing to the plain Kullback-Leibler cost.
        let is_plain = self.cost == Cost::KullbackLeibler && weights.is_none();
        let width = if is_plain { bins.next_multiple_of(16) } else { bins };
        let mut data = Array2::zeros((frames.nrows(), width));
        data.slice_mut(s![.., ..bins]).zip_mut_with(&frames, |scaled, &value| *scaled = value / level);
        let weights = weights.map(|weights| weights.as_standard_layout().into_owned());
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut start = |shape| {
            Array2::from_shape_fn(shape, |_| T::of(random.random_range(0.1..1.9) / (count as f64).sqrt()))
        };
        let mut nmf = Nmf { activations: start((frames.nrows(), count)), bases: start((count, width)) };
        nmf.bases.slice_mut(s![..fixed.nrows(), ..bins]).assign(&fixed);
        nmf.bases.slice_mut(s![.., bins..]).fill(T::zero());
        let mut gradient = Gradient::new(self.cost, is_plain, (BLOCK, width));
        let mut ahead = nmf.clone();
        for step in 0..self.iterations {
            // Early updates change direction too much to be carried on.
            let momentum = self.momentum.min(step as f64 / (step as f64 + 3.0));
            Self { momentum, ..*self }.sweep(
                [&mut nmf, &mut ahead],
                &data,
                weights.as_ref(),
                &mut gradient,
            )?;
        }
        nmf.activations *= level;
        nmf.bases = nmf.bases.slice(s![.., ..bins]).as_standard_layout().into_owned();
        require(
            cantus_math::all_finite(values(&nmf.activations)) && cantus_math::all_finite(values(&nmf.bases)),
            "the values overflow",
        )?;
        Ok(nmf)
    }

    /// Updates the activations block by block, gathering on the way what the bases' update needs. The gradient is
    /// taken at `ahead`.
    fn sweep<T: Real>(
        &self,
        [nmf, ahead]: [&mut Nmf<T>; 2],
        data: &Array2<T>,
        weights: Option<&Array2<T>>,
        gradient: &mut Gradient<T>,
    ) -> Result<(), Error> {
        let (count, bins) = nmf.bases.dim();
        let (mut transposed, rows) = (Array2::zeros((bins, count)), values(&ahead.bases).chunks_exact(bins));
        for (index, basis) in rows.clone().enumerate() {
            values_mut(&mut transposed)
                .chunks_exact_mut(count)
                .zip(basis)
                .for_each(|(out, &value)| out[index] = value);
        }
        let totals: Vec<T> = rows.map(cantus_math::sum).collect();
        let [mut pull, mut push] = [(); 2].map(|()| Array2::zeros((BLOCK, count)));
        let [mut bases_pull, mut bases_push] = [(); 2].map(|()| Array2::zeros((count, bins)));
        let mut weights = weights.map(|weights| values(weights).chunks(BLOCK * bins));
        // For the plain Kullback-Leibler cost, one reconstruction serves both updates: that is EM (Hofmann, 1999).
        let is_joint = gradient.is_plain;
        values_mut(&mut push).chunks_exact_mut(count).for_each(|row| row.copy_from_slice(&totals));
        let blocks =
            values(data).chunks(BLOCK * bins).zip(values_mut(&mut nmf.activations).chunks_mut(BLOCK * count));
        for (mut activations, (data, updated)) in
            ahead.activations.axis_chunks_iter_mut(Axis(0), BLOCK).zip(blocks)
        {
            let (weights, rows) = (weights.as_mut().and_then(Iterator::next), s![..activations.nrows(), ..]);
            let (upper, lower) = gradient.parts(data, weights, activations.view(), &ahead.bases)?;
            set_product(upper, transposed.view(), pull.slice_mut(rows))?;
            lower
                .into_iter()
                .try_for_each(|lower| set_product(lower, transposed.view(), push.slice_mut(rows)))?;
            if is_joint && self.components > 0 {
                add_product(activations.t(), upper, bases_pull.view_mut())?;
            }
            self.update(
                updated,
                activations.as_slice_mut().unwrap_or_default(),
                values(&pull),
                values(&push),
            );
            if !is_joint && self.components > 0 {
                // Momentum in both factors at once would overshoot.
                let activations =
                    ArrayView2::from_shape(activations.dim(), updated).unwrap_or(activations.view());
                let (upper, lower) = gradient.parts(data, weights, activations, &ahead.bases)?;
                add_product(activations.t(), upper, bases_pull.view_mut())?;
                lower
                    .into_iter()
                    .try_for_each(|lower| add_product(activations.t(), lower, bases_push.view_mut()))?;
            }
        }
        if is_joint {
            let mut sums = vec![T::zero(); count];
            vectorised! {
                for row in values(&nmf.activations).chunks_exact(count) {
                    sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += value);
                }
            }
            values_mut(&mut bases_push).chunks_exact_mut(bins).zip(sums).for_each(|(row, sum)| row.fill(sum));
        }
        let learned = (count - self.components) * bins..;
        self.update(
            &mut values_mut(&mut nmf.bases)[learned.clone()],
            &mut values_mut(&mut ahead.bases)[learned.clone()],
            &values(&bases_pull)[learned.clone()],
            &values(&bases_push)[learned],
        );
        Ok(())
    }

    /// Sets `factor` to the update of `ahead`, and `ahead` to where its growth leads.
    fn update<T: Real>(&self, factor: &mut [T], ahead: &mut [T], pull: &[T], push: &[T]) {
        let [least, most, momentum] = [LEAST, MOST_GROWTH, self.momentum].map(T::of);
        let at_least = |value: T, bound: T| if value < bound { bound } else { value };
        // Only the square root is sure to lower the Itakura-Saito cost.
        let takes_root = self.cost == Cost::ItakuraSaito;
        vectorised! {
            for ((value, ahead), (&pull, &push)) in factor.iter_mut().zip(ahead).zip(pull.iter().zip(push)) {
                let ratio = pull / (push + least);
                let next = at_least(*ahead * if takes_root { ratio.sqrt() } else { ratio }, least);
                let growth = -at_least(-at_least(next / *value - T::one(), -most), -most);
                (*value, *ahead) = (next, next * (T::one() + momentum * growth));
            }
        }
    }
}
