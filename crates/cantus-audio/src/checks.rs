//! Checks of input against the crate's limits.

use crate::error::Error;
use crate::limits::{MAX_CHANNELS, MAX_HOURS, RATES};

/// Checks a duration against [`MAX_HOURS`].
///
/// # Errors
///
/// [`Error::TooLong`] if it is longer.
pub fn check_seconds(seconds: f64) -> Result<(), Error> {
    if seconds > 3600.0 * f64::from(MAX_HOURS) { Err(Error::TooLong) } else { Ok(()) }
}

pub(crate) fn check_format(channels: usize, rate: u32) -> Result<(), Error> {
    let valid = RATES.contains(&rate) && (1..=MAX_CHANNELS).contains(&channels);
    if valid { Ok(()) } else { Err(Error::Layout { channels, rate }) }
}

pub(crate) fn check_whole_frames(samples: &[f32], channels: usize) -> Result<(), Error> {
    if samples.len().is_multiple_of(channels) { Ok(()) } else { Err(Error::PartialFrame(channels)) }
}

pub(crate) fn all_finite(samples: &[f32]) -> bool {
    // A fold vectorises; `all`, which stops early, does not.
    samples.iter().fold(true, |finite, sample| finite & sample.is_finite())
}

/// Checks interleaved samples that begin `frames_before` frames into their stream.
pub(crate) fn check_samples(
    samples: &[f32],
    channels: usize,
    rate: u32,
    frames_before: u64,
) -> Result<(), Error> {
    check_whole_frames(samples, channels)?;
    if all_finite(samples) {
        return Ok(());
    }
    let finite_samples = samples.iter().take_while(|sample| sample.is_finite()).count();
    let frame = frames_before + (finite_samples / channels) as u64;
    Err(Error::NotFinite { seconds: frame as f64 / f64::from(rate) })
}
