//! The measures of BSS Eval 3 (Vincent, Gribonval and Févotte, 2006) and SI-SDR (Le Roux et al., 2019), in
//! decibels, for mono signals. An estimate's part that a short filter makes from its source counts as right.

use cantus_math::{Real, dot};
use ndarray::{Array1, Array2};
use realfft::{RealFftPlanner, num_complex::Complex};
use serde::{Deserialize, Serialize};

use crate::{Error, check_pair};

/// The filter's length, as in `mir_eval`.
const TAPS: usize = 512;
/// Keeps the equations solvable for band-limited sources.
const RIDGE: f64 = 1e-12;

/// How well one source was estimated.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SourceScores {
    /// The source against all else.
    pub sdr: f64,
    /// The source against what is left of the other sources.
    pub sir: f64,
    /// All sources against the artefacts.
    pub sar: f64,
}

/// Limited to 200 dB either way, so that a silent or a perfect estimate has a finite score.
fn decibels(wanted: f64, unwanted: f64) -> f64 {
    if wanted > 0.0 { (10.0 * (wanted / unwanted.max(0.0)).log10()).clamp(-200.0, 200.0) } else { -200.0 }
}

fn widened<T: Real>(signal: &[T]) -> Vec<f64> {
    signal.iter().map(|sample| sample.widen()).collect()
}

/// `Σ a[n] b[n + lag]` for the lags below `TAPS`.
fn correlation<T: Real>(a: &[T], b: &[T]) -> Vec<f64> {
    let (size, mut planner) = ((a.len() + TAPS).next_power_of_two(), RealFftPlanner::new());
    let [a, b] = [a, b].map(|signal| {
        let (mut padded, mut spectrum) = (widened(signal), vec![Complex::default(); size / 2 + 1]);
        padded.resize(size, 0.0);
        planner
            .plan_fft_forward(size)
            .process(&mut padded, &mut spectrum)
            .expect("the buffers have the plan's sizes");
        spectrum
    });
    let (mut product, mut lags): (Vec<_>, _) =
        (a.iter().zip(&b).map(|(a, b)| a.conj() * b / size as f64).collect(), vec![0.0; size]);
    planner
        .plan_fft_inverse(size)
        .process(&mut product, &mut lags)
        .expect("the buffers have the plan's sizes");
    lags.truncate(TAPS);
    lags
}

/// The energy of the best filtered copy of `source` in `estimate`, by Levinson's recursion.
fn explained<T: Real>(source: &[T], estimate: &[T]) -> Result<f64, Error> {
    check_pair(source, estimate)?;
    let (auto, cross) = (correlation(source, source), correlation(source, estimate));
    if auto[0] <= 0.0 {
        return Err(Error::Empty);
    }
    // Each delayed copy is made orthogonal to the earlier ones by the prediction error filter.
    let (mut filter, mut power, mut energy) = (vec![1.0], auto[0] * (1.0 + RIDGE), 0.0);
    loop {
        let reversed: Vec<f64> = filter.iter().rev().copied().collect();
        energy += dot(&reversed, &cross).powi(2) / power;
        let reflection = -dot(&reversed, &auto[1..]) / power;
        if filter.len() == TAPS || reflection.abs() >= 1.0 {
            return Ok(energy);
        }
        filter.push(0.0);
        cantus_math::add_scaled(&mut filter[1..], reflection, &reversed);
        power *= 1.0 - reflection * reflection;
    }
}

fn energy<T: Real>(signal: &[T]) -> f64 {
    signal.iter().map(|sample| sample.widen().powi(2)).sum()
}

/// The source to distortion ratio, which needs no other source.
pub fn sdr<T: Real>(source: &[T], estimate: &[T]) -> Result<f64, Error> {
    explained(source, estimate).map(|wanted| decibels(wanted, energy(estimate) - wanted))
}

/// All three ratios, for an estimate of `source` in its mixture with `others`.
pub fn source_scores<T: Real>(source: &[T], others: &[&[T]], estimate: &[T]) -> Result<SourceScores, Error> {
    others.iter().try_for_each(|other| check_pair(other, estimate))?;
    let (wanted, sources) = (explained(source, estimate)?, [&[source], others].concat());
    let pairs: Vec<Vec<Vec<f64>>> =
        sources.iter().map(|a| sources.iter().map(|b| correlation(a, b)).collect()).collect();
    let gram = Array2::from_shape_fn((sources.len() * TAPS, sources.len() * TAPS), |(row, column)| {
        let (a, b, ridge) = (row / TAPS, column / TAPS, if row == column { 1.0 + RIDGE } else { 1.0 });
        (row % TAPS)
            .checked_sub(column % TAPS)
            .map_or_else(|| pairs[b][a][column % TAPS - row % TAPS], |lag| pairs[a][b][lag] * ridge)
    });
    let lower = cantus_math::cholesky(gram.view())?;
    let mut solved: Array1<f64> = sources.iter().flat_map(|source| correlation(source, estimate)).collect();
    for (index, row) in lower.rows().into_iter().enumerate() {
        solved[index] = (solved[index]
            - row.slice(ndarray::s![..index]).dot(&solved.slice(ndarray::s![..index])))
            / row[index];
    }
    let (known, total) = (solved.dot(&solved), energy(estimate));
    Ok(SourceScores {
        sdr: decibels(wanted, total - wanted),
        sir: decibels(wanted, known - wanted),
        sar: decibels(known, total - known),
    })
}

/// The scale-invariant source to distortion ratio: only a gain is forgiven.
pub fn si_sdr<T: Real>(source: &[T], estimate: &[T]) -> Result<f64, Error> {
    check_pair(source, estimate)?;
    let wanted = dot(&widened(source), &widened(estimate)).powi(2) / energy(source);
    if wanted.is_nan() { Err(Error::Empty) } else { Ok(decibels(wanted, energy(estimate) - wanted)) }
}

/// The gain in SDR over the mixture, averaged over clips by their lengths (Hsu and Jang, 2010). Each clip is its
/// source, its mixture and its estimate.
pub fn gnsdr<'a, T: Real>(clips: impl IntoIterator<Item = [&'a [T]; 3]>) -> Result<f64, Error> {
    let (mut total, mut length) = (0.0, 0);
    for [source, mixture, estimate] in clips {
        total += source.len() as f64 * (sdr(source, estimate)? - sdr(source, mixture)?);
        length += source.len();
    }
    if length == 0 { Err(Error::Empty) } else { Ok(total / length as f64) }
}
