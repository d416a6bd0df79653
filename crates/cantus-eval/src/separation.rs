//! The measures of BSS Eval 3 (Vincent, Gribonval and Févotte, 2006) and SI-SDR (Le Roux et al., 2019), in
//! decibels, for mono signals.
//!
//! BSS Eval projects the estimate onto delayed copies of the sources, so whatever a short filter can make from
//! the right source counts as right. The ratios need only the energies of those projections, which follow from
//! the signals' correlations.

use cantus_math::{Real, dot};
use ndarray::{Array1, Array2, s};
use realfft::RealFftPlanner;
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_pair};

/// The length of the distortion filter in samples, as in `mir_eval`.
const TAPS: usize = 512;
/// The share that is added to a source's energy, to keep the equations solvable for band-limited sources.
const RIDGE: f64 = 1e-12;
/// Ratios are limited to this many decibels either way, so that a silent or a perfect estimate has a finite score.
const LIMIT_DB: f64 = 200.0;

/// How well one source was estimated, in decibels.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SourceScores {
    /// The source to distortion ratio: the source against all else.
    pub sdr: f64,
    /// The source to interference ratio: the source against what is left of the other sources.
    pub sir: f64,
    /// The sources to artefacts ratio.
    pub sar: f64,
}

fn decibels(wanted: f64, unwanted: f64) -> f64 {
    if wanted > 0.0 {
        (10.0 * (wanted / unwanted.max(0.0)).log10()).clamp(-LIMIT_DB, LIMIT_DB)
    } else {
        -LIMIT_DB
    }
}

fn widened<T: Real>(signal: &[T]) -> Vec<f64> {
    signal.iter().map(|sample| sample.widen()).collect()
}

fn energy<T: Real>(signal: &[T]) -> f64 {
    signal.iter().map(|sample| sample.widen().powi(2)).sum()
}

/// `Σ a[n] b[n + lag]` for the lags below `TAPS`.
fn correlation<T: Real>(a: &[T], b: &[T]) -> Vec<f64> {
    let size = (a.len() + TAPS).next_power_of_two();
    let mut planner = RealFftPlanner::new();
    let forward = planner.plan_fft_forward(size);
    let inverse = planner.plan_fft_inverse(size);
    let spectrum_of = |signal: &[T]| {
        let mut padded = widened(signal);
        padded.resize(size, 0.0);
        let mut spectrum = forward.make_output_vec();
        forward.process(&mut padded, &mut spectrum).expect("the buffers have the plan's sizes");
        spectrum
    };
    let mut product = spectrum_of(a);
    for (bin, other) in product.iter_mut().zip(spectrum_of(b)) {
        *bin = bin.conj() * other / size as f64;
    }
    let mut lags = inverse.make_output_vec();
    inverse.process(&mut product, &mut lags).expect("the buffers have the plan's sizes");
    lags.truncate(TAPS);
    lags
}

/// The energy of the estimate's projection onto the delayed copies of one source. Levinson's recursion makes each
/// copy orthogonal to the earlier ones, so that their energies add up.
fn energy_from_source<T: Real>(source: &[T], estimate: &[T]) -> Result<f64, Error> {
    check_pair(source, estimate)?;
    let autocorrelation = correlation(source, source);
    let cross_correlation = correlation(source, estimate);
    if autocorrelation[0] <= 0.0 {
        return Err(Error::Silent);
    }
    let mut error_filter = vec![1.0];
    let mut error_power = autocorrelation[0] * (1.0 + RIDGE);
    let mut energy = 0.0;
    loop {
        let reversed: Vec<f64> = error_filter.iter().rev().copied().collect();
        energy += dot(&reversed, &cross_correlation).powi(2) / error_power;
        let reflection = -dot(&reversed, &autocorrelation[1..]) / error_power;
        if error_filter.len() == TAPS || reflection.abs() >= 1.0 {
            return Ok(energy);
        }
        error_filter.push(0.0);
        cantus_math::add_scaled(&mut error_filter[1..], reflection, &reversed);
        error_power *= 1.0 - reflection * reflection;
    }
}

/// The inner products of all delayed copies of all sources: a Toeplitz block for each pair of sources.
fn gram_matrix<T: Real>(sources: &[&[T]]) -> Array2<f64> {
    let size = sources.len() * TAPS;
    let mut gram = Array2::zeros((size, size));
    for (first, a) in sources.iter().enumerate() {
        for (second, b) in sources.iter().enumerate() {
            for (lag, value) in correlation(a, b).into_iter().enumerate() {
                for delay in 0..TAPS - lag {
                    let row = first * TAPS + delay + lag;
                    let column = second * TAPS + delay;
                    gram[[row, column]] = value;
                    gram[[column, row]] = value;
                }
            }
        }
    }
    gram.diag_mut().mapv_inplace(|value| value * (1.0 + RIDGE));
    gram
}

/// The same energy for several sources: `|L⁻¹ c|²`, where `L Lᵀ` is their Gram matrix and `c` holds their
/// correlations with the estimate.
fn energy_from_sources<T: Real>(sources: &[&[T]], estimate: &[T]) -> Result<f64, Error> {
    let lower = cantus_math::cholesky(gram_matrix(sources).view()).map_err(Error::DependentSources)?;
    let mut solved: Array1<f64> = sources.iter().flat_map(|source| correlation(source, estimate)).collect();
    for (index, row) in lower.rows().into_iter().enumerate() {
        let known = row.slice(s![..index]).dot(&solved.slice(s![..index]));
        solved[index] = (solved[index] - known) / row[index];
    }
    Ok(solved.dot(&solved))
}

/// The source to distortion ratio, which needs no other source.
///
/// ```
/// let voice: Vec<f32> = (0..8000).map(|n| (0.05 * n as f32).sin()).collect();
/// let estimate: Vec<f32> = (0..8000).map(|n| voice[n] + 0.1 * (1.3 * n as f32).sin()).collect();
/// assert_eq!(cantus_eval::sdr(&voice, &estimate)?.round(), 20.0);
/// # Ok::<(), cantus_eval::Error>(())
/// ```
///
/// # Errors
/// The signals are empty, differ in length or hold a value that is not finite, or the source is silent.
pub fn sdr<T: Real>(source: &[T], estimate: &[T]) -> Result<f64, Error> {
    let wanted = energy_from_source(source, estimate)?;
    Ok(decibels(wanted, energy(estimate) - wanted))
}

/// All three ratios, for an estimate of `source` in its mixture with `others`.
///
/// ```
/// let tone = |step: f64| (0..8000).map(|n| (step * f64::from(n * n)).sin()).collect::<Vec<_>>();
/// let voice = tone(0.37);
/// let band = tone(0.91);
/// let estimate: Vec<f64> = voice.iter().zip(&band).map(|(voice, band)| voice + 0.1 * band).collect();
/// assert_eq!(cantus_eval::source_scores(&voice, &[&band], &estimate)?.sir.round(), 20.0);
/// # Ok::<(), cantus_eval::Error>(())
/// ```
///
/// # Errors
/// As [`sdr`], or the sources cannot be told apart.
#[doc(alias = "bss_eval_sources")]
pub fn source_scores<T: Real>(source: &[T], others: &[&[T]], estimate: &[T]) -> Result<SourceScores, Error> {
    for other in others {
        check_pair(other, estimate)?;
    }
    let wanted = energy_from_source(source, estimate)?;
    let from_all = energy_from_sources(&[&[source], others].concat(), estimate)?;
    let total = energy(estimate);
    Ok(SourceScores {
        sdr: decibels(wanted, total - wanted),
        sir: decibels(wanted, from_all - wanted),
        sar: decibels(from_all, total - from_all),
    })
}

/// The scale-invariant source to distortion ratio: only a gain is forgiven.
///
/// ```
/// assert_eq!(cantus_eval::si_sdr(&[1.0, 0.0], &[5.0, 0.5])?.round(), 20.0);
/// # Ok::<(), cantus_eval::Error>(())
/// ```
///
/// # Errors
/// As [`sdr`].
pub fn si_sdr<T: Real>(source: &[T], estimate: &[T]) -> Result<f64, Error> {
    check_pair(source, estimate)?;
    let wanted = dot(&widened(source), &widened(estimate)).powi(2) / energy(source);
    if wanted.is_nan() {
        return Err(Error::Silent);
    }
    Ok(decibels(wanted, energy(estimate) - wanted))
}

/// The global normalised SDR: the gain in SDR over the mixture, averaged over clips by their lengths (Hsu and Jang,
/// 2010). Each clip is its source, its mixture and its estimate.
///
/// ```
/// let voice: Vec<f32> = (0..8000).map(|n| (0.05 * n as f32).sin()).collect();
/// let mixture: Vec<f32> = (0..8000).map(|n| voice[n] + (1.3 * n as f32).sin()).collect();
/// assert_eq!(cantus_eval::gnsdr([[&voice[..], &mixture, &mixture]])?, 0.0);
/// # Ok::<(), cantus_eval::Error>(())
/// ```
///
/// # Errors
/// As [`sdr`] for any clip, or there are no clips.
pub fn gnsdr<'a, T: Real>(clips: impl IntoIterator<Item = [&'a [T]; 3]>) -> Result<f64, Error> {
    let mut weighted_gain = 0.0;
    let mut samples = 0;
    for [source, mixture, estimate] in clips {
        let gain = sdr(source, estimate)? - sdr(source, mixture)?;
        weighted_gain += source.len() as f64 * gain;
        samples += source.len();
    }
    if samples == 0 {
        return Err(Error::Empty);
    }
    Ok(weighted_gain / samples as f64)
}
