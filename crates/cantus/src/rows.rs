//! Gathers rows of features.

use cantus_classify::{Chain, ChainParams};
use ndarray::{Array2, Axis};

use crate::Error;

/// Arrays side by side, or one below the other.
pub fn stacked(axis: Axis, parts: &[Array2<f32>]) -> Result<Array2<f32>, Error> {
    let views: Vec<_> = parts.iter().map(|part| part.view()).collect();
    Ok(ndarray::concatenate(axis, &views).map_err(|_| cantus_classify::Error::NoData)?)
}

/// The rows that stay when all classes are thinned alike, until they have `most` rows on average. A class never
/// falls below a tenth of that.
pub fn thinned(labels: &[usize], most: usize) -> Vec<usize> {
    let mut sizes = vec![0; labels.iter().max().map_or(0, |last| last + 1)];
    labels.iter().for_each(|&label| sizes[label] += 1);
    let (step, mut seen) = (labels.len().div_ceil((most * sizes.len()).max(1)), vec![0_usize; sizes.len()]);
    let stays = |&row: &usize| {
        seen[labels[row]] += 1;
        (seen[labels[row]] - 1).is_multiple_of(step.min(10 * sizes[labels[row]] / most).max(1))
    };
    (0..labels.len()).filter(stays).collect()
}

/// Fits a chain to recordings, each of them rows of one class. Large classes are thinned, which bounds the time of
/// kNN and SVM.
pub fn fit_recordings(
    params: &ChainParams,
    recordings: &[Array2<f32>],
    classes: &[usize],
    most: usize,
) -> Result<Chain<f32>, Error> {
    let groups: Vec<usize> =
        recordings.iter().enumerate().flat_map(|(index, rows)| vec![index; rows.nrows()]).collect();
    let kept = thinned(&groups.iter().map(|&group| classes[group]).collect::<Vec<_>>(), most);
    let (labels, groups): (Vec<_>, Vec<_>) =
        kept.iter().map(|&row| (classes[groups[row]], groups[row])).unzip();
    Ok(params.fit_groups(stacked(Axis(0), recordings)?.select(Axis(0), &kept).view(), &labels, &groups)?)
}
