//! Many mixtures in one matrix product.

use cantus_math::{Real, vectorised};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::model::Gmm;
use super::terms::Terms;
use crate::error::{Error, check_setting};
use crate::frames::{check_frames, finite};

/// The scores of all components of this many frames fit in the cache.
const BLOCK: usize = 36;
/// The values in the widest vector. A layer is padded to a multiple of it.
const LANES: usize = 16;
/// The log density of a component that a mixture lacks.
const ABSENT: f64 = -1e30;
/// Components further below the best, in natural logs, change nothing, and their exponentials would be slow
/// subnormal numbers.
const NEGLIGIBLE: f64 = -60.0;

/// Many mixtures over the same dimensions, scored together in one matrix product.
///
/// ```
/// use cantus_classify::{GmmBank, GmmParams};
/// use ndarray::array;
///
/// let low = GmmParams::new(1).fit(array![[0.0], [1.0]].view())?;
/// let high = GmmParams::new(1).fit(array![[8.0], [9.0]].view())?;
/// let scores = GmmBank::new(&[low, high])?.log_likelihoods(array![[7.0]].view())?;
/// assert!(scores[[0, 1]] > scores[[0, 0]]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct GmmBank<T> {
    terms: Terms<T>,
    /// Terms by components. Layer `k` holds component `k` of all mixtures, so that sums over `k` vectorise.
    coefficients: Array2<T>,
    mixtures: usize,
}

impl<T: Real> GmmBank<T> {
    /// Packs mixtures.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] if there are none, or if their dimensions or covariance shapes differ.
    pub fn new(mixtures: &[Gmm<T>]) -> Result<Self, Error> {
        check_setting(!mixtures.is_empty(), "mixtures", "at least one")?;
        let dimensions = mixtures[0].dimensions();
        let covariance = mixtures[0].terms.covariance;
        let mut origin = Array1::zeros(dimensions);
        for mixture in mixtures {
            let is_alike = mixture.dimensions() == dimensions && mixture.terms.covariance == covariance;
            check_setting(is_alike, "mixtures", "alike in dimensions and covariance shape")?;
            origin += &mixture.terms.origin;
        }
        let terms = Terms { covariance, origin: origin / T::of(mixtures.len() as f64) };

        let layer_width = mixtures.len().next_multiple_of(LANES);
        let layers = mixtures.iter().map(Gmm::components).fold(1, usize::max);
        let mut coefficients = Array2::zeros((terms.count(), layer_width * layers));
        coefficients.row_mut(0).fill(T::of(ABSENT));
        for (index, mixture) in mixtures.iter().enumerate() {
            let columns = s![.., index..mixture.components() * layer_width; layer_width];
            coefficients.slice_mut(columns).assign(&terms.coefficients(&mixture.parameters)?);
        }
        Ok(Self { terms, coefficients, mixtures: mixtures.len() })
    }

    /// The natural log of each mixture's density at each row, frames by mixtures.
    ///
    /// # Errors
    ///
    /// As [`Gmm::log_likelihoods`].
    pub fn log_likelihoods(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        check_frames(frames, self.terms.origin.len())?;
        let layer_width = self.mixtures.next_multiple_of(LANES);
        let mut scores = Array2::zeros((frames.nrows(), self.mixtures));
        let mut outputs = cantus_math::rows_mut(&mut scores);
        let mut densities = Array2::zeros((BLOCK, self.coefficients.ncols()));
        let mut peaks = vec![T::zero(); layer_width];
        let mut totals = vec![T::zero(); layer_width];
        for block in frames.axis_chunks_iter(Axis(0), BLOCK) {
            let terms = self.terms.expand(block);
            let used = densities.slice_mut(s![..block.nrows(), ..]);
            cantus_math::set_product(terms.view(), self.coefficients.view(), used)?;
            for (layers, output) in cantus_math::rows_mut(&mut densities).zip(&mut outputs) {
                log_sum_layers(layers, &mut peaks, &mut totals);
                output.copy_from_slice(&totals[..self.mixtures]);
            }
        }
        finite(scores)
    }
}

/// Sets each of `totals` to the log of the summed exponentials at its place in every layer.
fn log_sum_layers<T: Real>(layers: &mut [T], peaks: &mut [T], totals: &mut [T]) {
    let width = peaks.len();
    let negligible = T::of(NEGLIGIBLE);
    vectorised! {
        // Find each mixture's best component.
        peaks.fill(T::neg_infinity());
        for layer in layers.chunks_exact(width) {
            for (peak, &value) in peaks.iter_mut().zip(layer) {
                *peak = if value > *peak { value } else { *peak };
            }
        }
        // Measure from there, so that no exponential overflows.
        for layer in layers.chunks_exact_mut(width) {
            for (value, &peak) in layer.iter_mut().zip(&*peaks) {
                let gap = *value - peak;
                *value = if gap < negligible { negligible } else { gap };
            }
        }
        T::exp_in_place(layers);
        // Sum, and return to logs.
        totals.fill(T::zero());
        for layer in layers.chunks_exact(width) {
            for (total, &value) in totals.iter_mut().zip(layer) {
                *total += value;
            }
        }
        T::ln_in_place(totals);
        for (total, &peak) in totals.iter_mut().zip(&*peaks) {
            *total += peak;
        }
    }
}
