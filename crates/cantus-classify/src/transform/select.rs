//! Feature selection by inertia ratio maximisation with feature space projection (IRMFSP; Peeters, 2003).

use ndarray::Axis;

use super::spread::{LEAST_VARIANCE, Spread};
use crate::error::Error;

/// Takes the dimension with the largest share of its variance between classes, removes what it explains from the
/// others, and repeats. The projection is done on the covariances, not on the rows.
pub fn irmfsp(mut spread: Spread, count: usize) -> Result<Vec<usize>, Error> {
    let mut chosen = Vec::new();
    while chosen.len() < count {
        let Some(best) = best_dimension(&spread) else { break };
        project_out(&mut spread, best);
        chosen.push(best);
    }
    if chosen.is_empty() { Err(Error::Constant) } else { Ok(chosen) }
}

/// The first dimension with the largest inertia ratio, among those that are not yet explained.
fn best_dimension(spread: &Spread) -> Option<usize> {
    let mut best = None;
    let mut best_ratio = f64::NEG_INFINITY;
    for (dimension, means) in spread.means.columns().into_iter().enumerate() {
        let variance = spread.total[[dimension, dimension]];
        let ratio = means.dot(&means) / variance;
        if variance > LEAST_VARIANCE && ratio > best_ratio {
            best = Some(dimension);
            best_ratio = ratio;
        }
    }
    best
}

/// One Gram-Schmidt step: every dimension loses its regression on `dimension`.
fn project_out(spread: &mut Spread, dimension: usize) {
    let slopes = &spread.total.row(dimension) / spread.total[[dimension, dimension]];
    for matrix in [&mut spread.means, &mut spread.total] {
        let explained = &matrix.column(dimension).insert_axis(Axis(1)) * &slopes;
        *matrix -= &explained;
    }
}
