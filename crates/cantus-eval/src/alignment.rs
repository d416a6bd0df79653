//! The measures of lyrics alignment.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::{Error, check_lengths, check_pair};

/// The error up to which an onset counts as right, in seconds, as in MIREX.
pub const TOLERANCE: f64 = 0.3;
/// Seconds allowed for rounding, since `1.3 - 1.0` is a little above 0.3 in binary.
const ROUNDING: f64 = 1e-9;

/// How far one song's word onsets are from the reference.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct OnsetErrors {
    /// The mean absolute error in seconds.
    #[doc(alias = "AAE")]
    pub mean: f64,
    /// The median absolute error in seconds.
    pub median: f64,
    /// The share of onsets within [`TOLERANCE`], from 0 to 1.
    #[doc(alias = "PCO")]
    pub within_tolerance: f64,
}

/// Compares the onsets of the same words, in order and in seconds.
///
/// ```
/// let errors = cantus_eval::onset_errors(&[1.0, 2.0], &[1.25, 3.0])?;
/// assert_eq!(errors.within_tolerance, 0.5);
/// # Ok::<(), cantus_eval::Error>(())
/// ```
///
/// # Errors
/// The lists are empty, differ in length, or hold a value that is not finite.
pub fn onset_errors(reference: &[f64], estimate: &[f64]) -> Result<OnsetErrors, Error> {
    check_pair(reference, estimate)?;
    let mut errors: Vec<f64> = reference.iter().zip(estimate).map(|(a, b)| (a - b).abs()).collect();
    errors.sort_by(f64::total_cmp);
    let count = errors.len();
    let within = errors.partition_point(|&error| error <= TOLERANCE + ROUNDING);
    Ok(OnsetErrors {
        mean: errors.iter().sum::<f64>() / count as f64,
        median: f64::midpoint(errors[(count - 1) / 2], errors[count / 2]),
        within_tolerance: within as f64 / count as f64,
    })
}

/// The mean absolute error in seconds over the starts and the ends of the same lines (Mesaros, 2012).
///
/// ```
/// let error = cantus_eval::line_error(&[0.0..2.0, 3.0..5.0], &[0.5..2.0, 3.0..3.5])?;
/// assert_eq!(error, 0.5);
/// # Ok::<(), cantus_eval::Error>(())
/// ```
///
/// # Errors
/// As [`onset_errors`].
pub fn line_error(reference: &[Range<f64>], estimate: &[Range<f64>]) -> Result<f64, Error> {
    check_lengths(reference, estimate)?;
    Ok(onset_errors(&edges(reference), &edges(estimate))?.mean)
}

fn edges(lines: &[Range<f64>]) -> Vec<f64> {
    lines.iter().flat_map(|line| [line.start, line.end]).collect()
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn the_tolerance_is_inclusive_and_the_sign_does_not_matter() {
        let errors = onset_errors(&[1.0, 2.0, 3.0], &[1.3, 1.69, 3.0]).unwrap();
        assert_abs_diff_eq!(errors.within_tolerance, 2.0 / 3.0);
        assert_abs_diff_eq!(errors.median, 0.3, epsilon = 1e-12);
        assert_abs_diff_eq!(errors.mean, 0.61 / 3.0, epsilon = 1e-12);
    }

    #[test]
    fn bad_lists_are_refused() {
        assert_eq!(onset_errors(&[], &[]), Err(Error::Empty));
        assert_eq!(onset_errors(&[1.0], &[]), Err(Error::Lengths { reference: 1, estimate: 0 }));
        assert_eq!(onset_errors(&[1.0, 2.0], &[1.0, f64::NAN]), Err(Error::NotFinite(1)));
    }
}
