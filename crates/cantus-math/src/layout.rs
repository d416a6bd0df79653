//! Slices of arrays, whatever their layout.
//!
//! Vector loops need slices, and `ndarray` gives none for a transposed or strided array. These functions always
//! give every value, in row order. They copy only an array that does not lie in row order already.

use std::borrow::Cow;
use std::slice::ChunksExactMut;

use ndarray::{Array, Array2, AsArray, Dimension};

/// All values of an array or a view in row order. The values of one row are `flat(array.row(index))`.
///
/// ```
/// let matrix = ndarray::array![[1, 2], [3, 4]];
/// assert_eq!(*cantus_math::flat(&matrix), [1, 2, 3, 4]);
/// assert_eq!(*cantus_math::flat(matrix.t()), [1, 3, 2, 4]);
/// assert_eq!(*cantus_math::flat(matrix.column(1)), [2, 4]);
/// ```
#[inline]
pub fn flat<'a, T: Clone + 'a, D: Dimension>(array: impl AsArray<'a, T, D>) -> Cow<'a, [T]> {
    let view = array.into();
    match view.to_slice() {
        Some(values) => Cow::Borrowed(values),
        None => Cow::Owned(view.iter().cloned().collect()),
    }
}

/// All values of an array in row order, to be changed in place.
///
/// ```
/// let mut matrix = ndarray::array![[1, 2], [3, 4]].reversed_axes();
/// cantus_math::flat_mut(&mut matrix)[1] = 0;
/// assert_eq!(matrix, ndarray::array![[1, 0], [2, 4]]);
/// ```
#[inline]
pub fn flat_mut<T: Clone, D: Dimension>(array: &mut Array<T, D>) -> &mut [T] {
    if !array.is_standard_layout() {
        *array = array.as_standard_layout().into_owned();
    }
    array.as_slice_mut().expect("the array has just been put in row order")
}

/// The rows of a matrix, to be changed in place. A matrix without columns has none.
///
/// ```
/// let mut logits = ndarray::array![[0.0, 0.0], [1.0, 1.0]];
/// for row in cantus_math::rows_mut(&mut logits) {
///     cantus_math::softmax(row);
/// }
/// assert_eq!(logits[[1, 0]], 0.5);
/// ```
#[inline]
pub fn rows_mut<T: Clone>(matrix: &mut Array2<T>) -> ChunksExactMut<'_, T> {
    let columns = matrix.ncols().max(1);
    flat_mut(matrix).chunks_exact_mut(columns)
}

/// The rows of a matrix or a view.
///
/// ```
/// let matrix = ndarray::array![[1.0, 2.0], [3.0, 4.0]];
/// let totals: Vec<f32> = cantus_math::rows(matrix.t()).map(|row| cantus_math::sum(&row)).collect();
/// assert_eq!(totals, [4.0, 6.0]);
/// ```
#[inline]
pub fn rows<'a, T: Clone + 'a>(
    matrix: impl AsArray<'a, T, ndarray::Ix2>,
) -> impl DoubleEndedIterator<Item = Cow<'a, [T]>> + ExactSizeIterator {
    matrix.into().into_outer_iter().map(flat)
}
