//! Tells the caller how far a search has come, and lets them cancel it.

use std::ops::Range;

use crate::Error;

/// Hears the share of the work that is done, from 0 to 1, and cancels by returning `false`.
pub(super) type Progress<'a> = &'a (dyn Fn(f32) -> bool + Sync);

/// The progress of a step that covers `shares` of the `whole`.
pub(super) fn part(whole: Progress, shares: Range<f32>) -> impl Fn(f32) -> bool + Sync {
    move |done| whole((shares.start + done * (shares.end - shares.start)).min(shares.end))
}

pub(super) fn report(progress: Progress, done: f32) -> Result<(), Error> {
    if progress(done) { Ok(()) } else { Err(Error::Cancelled) }
}
