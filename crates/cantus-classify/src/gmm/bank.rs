use cantus_math::{Real, vectorised};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::{Gmm, Terms};
use crate::{Error, check_frames, require};

/// The scores of all components of this many frames fit in the cache.
const BLOCK: usize = 36;
/// Mixtures are padded to whole vectors.
const LANES: usize = 16;
/// Stands in for components that a mixture lacks.
const ABSENT: f64 = -1e30;

/// Many mixtures over the same dimensions, scored together in one matrix product.
#[derive(Debug, Clone)]
pub struct GmmBank<T> {
    terms: Terms<T>,
    /// Terms by components; component `k` of all mixtures lies together, so that sums over `k` vectorise.
    coefficients: Array2<T>,
    mixtures: usize,
}

impl<T: Real> GmmBank<T> {
    /// Packs mixtures of the same dimensions and covariance shape.
    pub fn new(mixtures: &[Gmm<T>]) -> Result<Self, Error> {
        let first = mixtures.first().ok_or(Error::Parameter("a bank needs a mixture"))?;
        let alike = |other: &Gmm<T>| {
            (other.dimensions(), other.terms.covariance) == (first.dimensions(), first.terms.covariance)
        };
        require(mixtures.iter().all(alike), "the mixtures' dimensions or covariance shapes differ")?;
        let total = mixtures
            .iter()
            .fold(Array1::zeros(first.dimensions()), |sum, mixture| sum + &mixture.terms.origin);
        let terms = Terms { origin: total / T::of(mixtures.len() as f64), ..first.terms };
        let (width, depth) = (
            mixtures.len().next_multiple_of(LANES),
            mixtures.iter().map(Gmm::components).fold(1, usize::max),
        );
        let mut coefficients = Array2::zeros((terms.count(), width * depth));
        coefficients.row_mut(0).fill(T::of(ABSENT));
        for (index, mixture) in mixtures.iter().enumerate() {
            let columns = s![.., index..mixture.components() * width; width];
            coefficients.slice_mut(columns).assign(&terms.coefficients(&mixture.parameters)?);
        }
        Ok(Self { terms, coefficients, mixtures: mixtures.len() })
    }

    /// The natural log of each mixture's density at each row, frames by mixtures.
    pub fn log_likelihoods(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        check_frames(frames, self.terms.origin.len())?;
        let width = self.mixtures.next_multiple_of(LANES);
        let mut scores = Array2::zeros((frames.nrows(), self.mixtures));
        let mut rows_out = scores.as_slice_mut().unwrap_or_default().chunks_exact_mut(self.mixtures);
        let mut densities = Array2::zeros((BLOCK, self.coefficients.ncols()));
        let (mut peaks, mut totals) = (vec![T::zero(); width], vec![T::zero(); width]);
        for block in frames.axis_chunks_iter(Axis(0), BLOCK) {
            let mut densities = densities.slice_mut(s![..block.nrows(), ..]);
            cantus_math::set_product(
                self.terms.expand(block).view(),
                self.coefficients.view(),
                densities.view_mut(),
            )?;
            let rows =
                densities.as_slice_mut().unwrap_or_default().chunks_exact_mut(self.coefficients.ncols());
            for (row, out) in rows.zip(&mut rows_out) {
                log_sum_layers(row, &mut peaks, &mut totals);
                out.copy_from_slice(&totals[..self.mixtures]);
            }
        }
        if cantus_math::all_finite(scores.as_slice().unwrap_or_default()) {
            Ok(scores)
        } else {
            Err(Error::NotFinite)
        }
    }
}

/// Sets each of `totals` to the log of the summed exponentials at its place in every layer.
fn log_sum_layers<T: Real>(layers: &mut [T], peaks: &mut [T], totals: &mut [T]) {
    // Smaller shares change nothing, and their exponentials would be slow subnormal numbers.
    let negligible = T::of(-60.0);
    vectorised! {
        peaks.fill(T::neg_infinity());
        for layer in layers.chunks_exact(peaks.len()) {
            peaks.iter_mut().zip(layer).for_each(|(peak, &value)| *peak = if value > *peak { value } else { *peak });
        }
        for layer in layers.chunks_exact_mut(peaks.len()) {
            for (value, &peak) in layer.iter_mut().zip(&*peaks) {
                *value = if *value - peak < negligible { negligible } else { *value - peak };
            }
        }
        T::exp_in_place(layers);
        totals.fill(T::zero());
        for layer in layers.chunks_exact(peaks.len()) {
            totals.iter_mut().zip(layer).for_each(|(total, &value)| *total += value);
        }
        T::ln_in_place(totals);
        totals.iter_mut().zip(&*peaks).for_each(|(total, &peak)| *total += peak);
    }
}
