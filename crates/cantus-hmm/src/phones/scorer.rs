//! Scores all states of phone models at once.

use cantus_classify::GmmBank;
use cantus_math::Real;
use ndarray::{Array2, ArrayView2};

use super::densities::{Densities, Transform, apply};
use crate::Error;

/// The share of a state's density that is its own, beside a fallback. Adapted densities beat the general ones by far on
/// the voices that they suit, so a small share is enough; with half, other songs lost up to 17 points of accuracy.
const OWN_SHARE: f32 = 0.1;
/// A density this many natural logs below another adds nothing to it in 32 bits.
const NEGLIGIBLE_GAP: f32 = 20.0;

/// The states that share a transform, packed for scoring.
#[derive(Debug, Clone)]
struct Group {
    transform: Option<Transform>,
    columns: Vec<usize>,
    bank: GmmBank<f32>,
}

fn grouped(densities: &Densities) -> Result<Vec<Group>, Error> {
    let mut groups = Vec::new();
    let mut left: Vec<usize> = (0..densities.mixtures.len()).collect();
    while let Some(&first) = left.first() {
        let transform = densities.transform(first);
        // A transform with NaN equals nothing, not even itself.
        let shares_it = |column: &mut usize| *column == first || densities.transform(*column) == transform;
        let columns: Vec<usize> = left.extract_if(.., shares_it).collect();
        let mixtures: Vec<_> = columns.iter().map(|&column| densities.mixtures[column].clone()).collect();
        groups.push(Group { transform: transform.cloned(), columns, bank: GmmBank::new(&mixtures)? });
    }
    Ok(groups)
}

fn log_likelihoods(groups: &[Group], frames: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
    if let [Group { transform: None, bank, .. }] = groups {
        return Ok(bank.log_likelihoods(frames)?);
    }
    let columns = groups.iter().map(|group| group.columns.len()).sum();
    let mut scores = Array2::zeros((frames.nrows(), columns));
    for group in groups {
        let (seen, log_determinant) = apply(group.transform.as_ref(), frames)?;
        let own = group.bank.log_likelihoods(seen.view())?;
        for (mut out, row) in scores.rows_mut().into_iter().zip(own.rows()) {
            for (&column, score) in group.columns.iter().zip(row) {
                out[column] = score + log_determinant;
            }
        }
    }
    Ok(scores)
}

/// Replaces each log density by that of its mixture with the one in `fallback`.
fn mix(scores: &mut Array2<f32>, fallback: &Array2<f32>) {
    let own_weight = OWN_SHARE.ln();
    let fallback_weight = (1.0 - OWN_SHARE).ln();
    let mut shares = vec![0.0; scores.ncols()];
    for (mut row, fallback) in scores.rows_mut().into_iter().zip(fallback.rows()) {
        // ln(eᵃ + eᵇ) is the larger plus ln(1 + e^-|a - b|), taken a row at a time for the vector functions.
        for ((score, fallback), share) in row.iter_mut().zip(fallback).zip(&mut shares) {
            let a = *score + own_weight;
            let b = fallback + fallback_weight;
            *share = -(a - b).abs().min(NEGLIGIBLE_GAP);
            *score = a.max(b);
        }
        f32::exp_in_place(&mut shares);
        for share in &mut shares {
            *share += 1.0;
        }
        f32::ln_in_place(&mut shares);
        row += &ndarray::aview1(&shares);
    }
}

/// The states of [`PhoneModels`](crate::PhoneModels), packed for scoring.
#[derive(Debug, Clone)]
pub struct PhoneScorer {
    own: Vec<Group>,
    fallback: Option<Vec<Group>>,
}

impl PhoneScorer {
    pub(super) fn new(own: &Densities, fallback: Option<&Densities>) -> Result<Self, Error> {
        Ok(Self { own: grouped(own)?, fallback: fallback.map(grouped).transpose()? })
    }

    /// The natural log of each state's density at each row, frames by columns.
    ///
    /// # Errors
    /// If the frames have other dimensions than the models, or values that are not finite.
    pub fn log_likelihoods(&self, frames: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        let mut scores = log_likelihoods(&self.own, frames)?;
        if let Some(fallback) = &self.fallback {
            mix(&mut scores, &log_likelihoods(fallback, frames)?);
        }
        Ok(scores)
    }
}
