//! The shape that all classifiers share.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::{Error, best_columns, require, training_mean};

/// The most classes.
pub const MAX_CLASSES: usize = 10_000;

/// Settings from which a classifier is fitted.
pub trait Fit<T: Real> {
    /// The fitted classifier.
    type Model: Predict<T>;

    /// Fits to rows with a class each. Classes are numbered from 0 without gaps, and there are at least two.
    fn fit(&self, frames: ArrayView2<T>, labels: &[usize]) -> Result<Self::Model, Error>;
}

/// A fitted classifier.
pub trait Predict<T: Real> {
    /// Rows by classes: the log of each class's probability, up to a constant for each row.
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error>;

    /// The class of each row.
    fn predict(&self, frames: ArrayView2<T>) -> Result<Vec<usize>, Error> {
        Ok(best_columns(self.scores(frames)?.view()).collect())
    }

    /// Rows by classes, each row summing to 1.
    fn probabilities(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        let mut scores = self.scores(frames)?.as_standard_layout().into_owned();
        for mut row in scores.rows_mut() {
            cantus_math::softmax(row.as_slice_mut().unwrap_or_default());
        }
        Ok(scores)
    }

    /// A score for each class when all rows belong to one, such as the frames of a song. Higher is better.
    fn joint_scores(&self, frames: ArrayView2<T>) -> Result<Array1<T>, Error> {
        self.scores(frames)?.mean_axis(Axis(0)).ok_or(Error::NoData)
    }
}

/// Checks training data, and lists the rows of each class.
pub(crate) fn rows_of_classes<T: Real>(
    frames: ArrayView2<T>,
    labels: &[usize],
) -> Result<Vec<Vec<usize>>, Error> {
    if labels.len() != frames.nrows() {
        return Err(Error::Labels { rows: frames.nrows(), labels: labels.len() });
    }
    training_mean(frames)?;
    let last = labels.iter().copied().max().unwrap_or(0);
    require(last < MAX_CLASSES, "there must be at most 10000 classes")?;
    let mut classes = vec![Vec::new(); last + 1];
    labels.iter().enumerate().for_each(|(row, &label)| classes[label].push(row));
    match classes.iter().position(Vec::is_empty) {
        _ if classes[last].len() == labels.len() => Err(Error::OneClass(last)),
        Some(class) => Err(Error::EmptyClass(class)),
        None => Ok(classes),
    }
}

/// The rows' mean, and the sum of their outer products around it.
pub(crate) fn scatter<T: Real>(frames: ArrayView2<T>) -> Result<(Array1<f64>, Array2<f64>), Error> {
    require(frames.ncols() <= 4096, "a covariance matrix takes at most 4096 dimensions")?;
    let (mean, mut sum) = (training_mean(frames)?, Array2::zeros((frames.ncols(), frames.ncols())));
    for block in frames.axis_chunks_iter(Axis(0), 4 * crate::BLOCK) {
        let centred = block.mapv(Real::widen) - &mean;
        cantus_math::add_product(centred.t(), centred.view(), sum.view_mut())?;
    }
    Ok((mean, sum))
}

/// Replaces each score by its class's median over `reach` rows to each side, with the end rows repeated.
///
/// ```
/// let flickering = ndarray::array![[0.0], [9.0], [0.0], [1.0], [1.0]];
/// let smooth = cantus_classify::median_smoothed(flickering.view(), 1)?;
/// assert_eq!(smooth, ndarray::array![[0.0], [0.0], [1.0], [1.0], [1.0]]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
pub fn median_smoothed<T: Real>(scores: ArrayView2<T>, reach: usize) -> Result<Array2<T>, Error> {
    crate::check_frames(scores, scores.ncols())?;
    let (reach, mut window) = (reach.min(scores.nrows()), Vec::new());
    Ok(Array2::from_shape_fn(scores.dim(), |(row, class)| {
        window.clear();
        window.extend(
            (row..=row + 2 * reach)
                .map(|at| scores[[at.saturating_sub(reach).min(scores.nrows() - 1), class]]),
        );
        *window.select_nth_unstable_by(reach, |a, b| a.widen().total_cmp(&b.widen())).1
    }))
}
