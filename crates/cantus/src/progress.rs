//! Tells the caller how far the work has come, and lets them cancel it.

use std::ops::Range;

use crate::Error;

/// Hears the share of the work that is done, from 0 to 1, and cancels it by returning `false`.
///
/// It is called from the threads that do the work, with shares that never fall.
pub type ProgressCallback<'a> = &'a (dyn Fn(f32) -> bool + Sync);

/// A caller's callback, and the part of its scale from 0 to 1 that belongs to one step of the work.
#[derive(Clone, Copy)]
pub(crate) struct Progress<'a> {
    callback: Option<ProgressCallback<'a>>,
    start: f32,
    end: f32,
}

impl<'a> Progress<'a> {
    /// The whole scale.
    pub fn new(callback: Option<ProgressCallback<'a>>) -> Self {
        Self { callback, start: 0.0, end: 1.0 }
    }

    /// The progress of a smaller step, which covers `shares` of this one.
    pub fn part(self, shares: Range<f32>) -> Self {
        Self { callback: self.callback, start: self.on_scale(shares.start), end: self.on_scale(shares.end) }
    }

    /// Reports the share of this step that is done. Fails with [`Error::Cancelled`] if the caller wants to stop.
    pub fn report(self, share: f32) -> Result<(), Error> {
        match self.callback {
            Some(callback) if !callback(self.on_scale(share)) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    fn on_scale(self, share: f32) -> f32 {
        if share >= 1.0 {
            // Rounding must not make the end of one step differ from the start of the next.
            return self.end;
        }
        (self.start + share.max(0.0) * (self.end - self.start)).min(self.end)
    }
}

impl std::fmt::Debug for Progress<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Progress").field("start", &self.start).field("end", &self.end).finish()
    }
}
