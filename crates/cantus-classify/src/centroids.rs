//! How far a recording lies from a class, for open-set classification.
//!
//! A classifier names the best of its classes, however badly all of them fit. Its likelihoods say little about
//! that: they fall as much with the size of the training set as with a stranger. A recording's mean has few
//! parameters and is not overfitted, so its Mahalanobis distance from the class's mean is compared instead.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_model};
use crate::frames::{Scatter, check_frames, check_training_frames, mean};

/// The variance given to a dimension that never changes.
const LEAST_VARIANCE: f64 = 1e-10;

/// The mean and the spread of each class, whichever classifier tells the classes apart.
///
/// ```
/// use cantus_classify::Centroids;
/// use ndarray::array;
///
/// let low = array![[-1.0], [1.0]];
/// let high = array![[9.0], [11.0]];
/// let centroids = Centroids::fit(&[low.view(), high.view()])?;
/// assert!(centroids.distance(1, array![[9.5], [11.0]].view())? < 0.1);
/// assert!(centroids.distance(1, array![[19.0], [21.0]].view())? > 99.0);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[doc(alias = "Mahalanobis", alias = "open set")]
pub struct Centroids {
    /// The mean covariance of the first classes.
    pooled: Array2<f64>,
    classes: Vec<Centroid>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Centroid {
    mean: Array1<f64>,
    /// The inverse of the Cholesky factor of the class's covariance.
    whitening: Array2<f64>,
}

/// The covariance, shrunk towards its diagonal as if by one more row for each dimension, so that it is never
/// singular.
fn regularised_covariance<T: Real>(frames: ArrayView2<T>) -> Result<Array2<f64>, Error> {
    check_training_frames(frames)?;
    let rows = frames.nrows() as f64;
    let mut covariance = Scatter::new(frames)?.matrix / rows;
    let variances = covariance.diag().mapv(|variance| variance + LEAST_VARIANCE);
    covariance *= rows / (rows + frames.ncols() as f64);
    covariance.diag_mut().assign(&variances);
    Ok(covariance)
}

impl Centroids {
    /// Fits to the frames of each class.
    ///
    /// # Errors
    ///
    /// [`Error::NoData`] or [`Error::BadRow`] for unusable frames, and [`Error::Dimensions`] if their widths differ.
    pub fn fit<T: Real>(classes: &[ArrayView2<T>]) -> Result<Self, Error> {
        let (first, others) = classes.split_first().ok_or(Error::NoData)?;
        let mut total = regularised_covariance(*first)?;
        for &frames in others {
            check_frames(frames, first.ncols())?;
            total += &regularised_covariance(frames)?;
        }
        let mut centroids = Self { pooled: total / classes.len() as f64, classes: Vec::new() };
        for &frames in classes {
            centroids.add(frames)?;
        }
        Ok(centroids)
    }

    /// Adds a class, and leaves the others as they are.
    ///
    /// # Errors
    ///
    /// As [`Self::fit`].
    pub fn add<T: Real>(&mut self, frames: ArrayView2<T>) -> Result<(), Error> {
        check_model(self.pooled.is_square(), "its covariance is not square")?;
        check_frames(frames, self.pooled.ncols())?;
        // A few recordings show only some of a class's variety, and the other classes suggest the rest.
        let covariance = (regularised_covariance(frames)? + &self.pooled) / 2.0;
        let whitening = cantus_math::invert_lower(cantus_math::cholesky(covariance.view())?.view())?;
        self.classes.push(Centroid { mean: mean(frames), whitening });
        Ok(())
    }

    /// The squared Mahalanobis distance of the frames' mean from that of a class, over the number of dimensions.
    /// It is about 1 for one frame of the class.
    ///
    /// # Errors
    ///
    /// [`Error::NoLabel`] if there is no such class, and as [`Self::fit`].
    pub fn distance<T: Real>(&self, class: usize, frames: ArrayView2<T>) -> Result<f64, Error> {
        let centroid = self.classes.get(class).ok_or(Error::NoLabel(class))?;
        let dimensions = centroid.mean.len();
        check_model(
            centroid.whitening.ncols() == dimensions,
            "a class's mean and covariance differ in size",
        )?;
        check_frames(frames, dimensions)?;
        if frames.is_empty() {
            return Err(Error::NoData);
        }
        let whitened = centroid.whitening.dot(&(mean(frames) - &centroid.mean));
        let distance = whitened.dot(&whitened) / dimensions as f64;
        if distance.is_finite() { Ok(distance) } else { Err(Error::NotFinite) }
    }
}
