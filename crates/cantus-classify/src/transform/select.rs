use cantus_math::Real;
use ndarray::{ArrayView2, Axis};

use super::project::Spread;
use crate::Error;

/// A dimension with less of its variance left than this is explained by those already chosen.
const LEAST_LEFT: f64 = 1e-6;

/// Takes the dimension with the largest share of its variance between classes, removes what it explains from the
/// others, and repeats. The projection is done on the covariances, not on the rows.
pub fn irmfsp<T: Real>(frames: ArrayView2<T>, labels: &[usize], count: usize) -> Result<Vec<usize>, Error> {
    let Spread { mut total, mut means, .. } = Spread::new(frames, labels)?;
    let mut chosen = Vec::new();
    while chosen.len() < count {
        let ratio = |(left, means): (&f64, ndarray::ArrayView1<f64>)| {
            if *left > LEAST_LEFT { means.dot(&means) / left } else { -1.0 }
        };
        let ratios: Vec<f64> = total.diag().iter().zip(means.columns()).map(ratio).collect();
        let Some(best) = cantus_math::argmax(&ratios).filter(|&best| ratios[best] >= 0.0) else { break };
        let shares = &total.row(best) / total[[best, best]];
        means -= &(&means.column(best).insert_axis(Axis(1)) * &shares);
        total -= &(&total.column(best).insert_axis(Axis(1)) * &shares);
        chosen.push(best);
    }
    if chosen.is_empty() { Err(Error::Constant) } else { Ok(chosen) }
}
