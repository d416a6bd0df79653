//! Joins arrays of frames.

use cantus_math::Real;
use ndarray::{Array2, ArrayView2, Axis};

use crate::error::Error;

/// The frames of all parts, one part after the other.
///
/// ```
/// use ndarray::array;
///
/// let parts = [array![[1.0, 2.0]], array![[3.0, 4.0]]];
/// assert_eq!(cantus_classify::stack_rows(&parts)?, array![[1.0, 2.0], [3.0, 4.0]]);
/// assert_eq!(cantus_classify::stack_columns(&parts)?, array![[1.0, 2.0, 3.0, 4.0]]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::NoData`] if there are no parts, and [`Error::Dimensions`] if their widths differ.
#[doc(alias = "vstack")]
pub fn stack_rows<'a, T: Real>(
    parts: impl IntoIterator<Item: Into<ArrayView2<'a, T>>>,
) -> Result<Array2<T>, Error> {
    let parts: Vec<ArrayView2<T>> = parts.into_iter().map(Into::into).collect();
    let expected = parts.first().ok_or(Error::NoData)?.ncols();
    if let Some(odd) = parts.iter().find(|part| part.ncols() != expected) {
        return Err(Error::Dimensions { expected, found: odd.ncols() });
    }
    ndarray::concatenate(Axis(0), &parts).map_err(|_| Error::NoData)
}

/// Several features of the same frames, side by side.
///
/// # Errors
///
/// [`Error::Setting`] unless there are parts, and all have the same number of rows.
#[doc(alias = "hstack")]
pub fn stack_columns<'a, T: Real>(
    parts: impl IntoIterator<Item: Into<ArrayView2<'a, T>>>,
) -> Result<Array2<T>, Error> {
    let parts: Vec<ArrayView2<T>> = parts.into_iter().map(Into::into).collect();
    ndarray::concatenate(Axis(1), &parts)
        .map_err(|_| Error::Setting { name: "parts", rule: "at least one, all with the same number of rows" })
}
