//! The measures of lyrics alignment.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Error, check_pair};

/// The error up to which an onset counts as right, in seconds, as in MIREX.
pub const TOLERANCE: f64 = 0.3;

/// How far one song's word onsets are from the reference.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct OnsetErrors {
    /// The mean absolute error.
    pub mean: f64,
    /// The median absolute error.
    pub median: f64,
    /// The share of onsets within [`TOLERANCE`], from 0 to 1.
    pub within_tolerance: f64,
}

/// Compares the onsets of the same words, in order.
pub fn onset_errors(reference: &[f64], estimate: &[f64]) -> Result<OnsetErrors, Error> {
    check_pair(reference, estimate)?;
    let mut errors: Vec<f64> = reference.iter().zip(estimate).map(|(a, b)| (a - b).abs()).collect();
    errors.sort_by(f64::total_cmp);
    let count = errors.len();
    Ok(OnsetErrors {
        mean: errors.iter().sum::<f64>() / count as f64,
        median: f64::midpoint(errors[(count - 1) / 2], errors[count / 2]),
        // The margin keeps 1.3 - 1.0 within 0.3.
        within_tolerance: errors.partition_point(|&error| error <= TOLERANCE + 1e-9) as f64 / count as f64,
    })
}

/// The mean absolute error over the starts and the ends of the same lines.
pub fn line_error(reference: &[Range<f64>], estimate: &[Range<f64>]) -> Result<f64, Error> {
    let edges =
        |lines: &[Range<f64>]| lines.iter().flat_map(|line| [line.start, line.end]).collect::<Vec<_>>();
    Ok(onset_errors(&edges(reference), &edges(estimate))?.mean)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tolerance_is_inclusive_and_the_sign_does_not_matter() {
        let errors = onset_errors(&[1.0, 2.0, 3.0], &[1.3, 1.69, 3.0]).unwrap();
        assert_eq!(errors.within_tolerance, 2.0 / 3.0);
        assert!((errors.median - 0.3).abs() < 1e-12 && (errors.mean - 0.61 / 3.0).abs() < 1e-12);
    }

    #[test]
    fn line_error_counts_starts_and_ends_alike() {
        assert_eq!(line_error(&[0.0..2.0, 3.0..5.0], &[0.5..2.0, 3.0..3.5]), Ok(0.5));
    }

    #[test]
    fn bad_lists_are_refused() {
        assert_eq!(onset_errors(&[], &[]), Err(Error::Empty));
        assert_eq!(onset_errors(&[1.0], &[]), Err(Error::Lengths(1, 0)));
        assert_eq!(onset_errors(&[1.0, 2.0], &[1.0, f64::NAN]), Err(Error::NotFinite(1)));
    }
}
