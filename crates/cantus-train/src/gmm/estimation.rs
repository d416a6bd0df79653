//! The steps that both kinds of training share.

use cantus_hmm::{PhoneModels, PhoneStats};
use cantus_lyrics::Phone;
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use crate::Error;

/// Statistics are gathered in this many fixed shards, so that their sums do not depend on the thread count.
const SHARDS: usize = 16;
/// The flat start needs only a mean and a variance, so it reads one recording in this many.
const FLAT_START_STRIDE: usize = 20;

/// Models whose states all have the mean and variance of the features.
pub fn flat_start<'a>(features: impl Iterator<Item = &'a Array2<f32>>) -> Result<PhoneModels, Error> {
    let frames = join(features.step_by(FLAT_START_STRIDE))?;
    Ok(PhoneModels::flat_start(Phone::COUNT, frames.view())?)
}

/// The frames of several recordings, one after another.
pub fn join<'a>(features: impl Iterator<Item = &'a Array2<f32>>) -> Result<Array2<f32>, Error> {
    let views: Vec<_> = features.map(|frames| frames.view()).collect();
    ndarray::concatenate(Axis(0), &views).map_err(|_| Error::NoMaterial("recordings"))
}

/// One pass of accumulating, merging and updating. Returns a frame's mean log likelihood before the update.
pub fn reestimate<T: Sync>(
    models: &mut PhoneModels,
    items: &[T],
    accumulate: impl Fn(&mut PhoneStats, &T) -> Result<(), cantus_hmm::Error> + Sync,
) -> Result<f64, Error> {
    let gather = |shard: &[T]| {
        let mut stats = models.stats()?;
        for item in shard {
            accumulate(&mut stats, item)?;
        }
        Ok(stats)
    };
    let shard_size = items.len().div_ceil(SHARDS).max(1);
    let shards: Vec<PhoneStats> = items.par_chunks(shard_size).map(gather).collect::<Result<_, Error>>()?;
    let mut total = models.stats()?;
    for shard in &shards {
        total.merge(shard)?;
    }
    let log_likelihood = total.mean_log_likelihood();
    *models = total.update()?;
    Ok(log_likelihood)
}
