use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use crate::{Error, Real};

/// The matrix product `a b`, for views of any stride.
pub fn product<T: Real>(a: ArrayView2<T>, b: ArrayView2<T>) -> Result<Array2<T>, Error> {
    let mut out = Array2::zeros((a.nrows(), b.ncols()));
    set_product(a, b, out.view_mut())?;
    Ok(out)
}

/// Writes `a b` over `out`.
pub fn set_product<T: Real>(a: ArrayView2<T>, b: ArrayView2<T>, out: ArrayViewMut2<T>) -> Result<(), Error> {
    multiply(a, b, out, false)
}

/// Adds `a b` to `out`.
pub fn add_product<T: Real>(a: ArrayView2<T>, b: ArrayView2<T>, out: ArrayViewMut2<T>) -> Result<(), Error> {
    multiply(a, b, out, true)
}

// `gemm` has only a pointer interface, and with AVX-512 it is 2.3 times as fast as ndarray's `dot`.
#[allow(unsafe_code)]
fn multiply<T: Real>(
    a: ArrayView2<T>,
    b: ArrayView2<T>,
    mut out: ArrayViewMut2<T>,
    add: bool,
) -> Result<(), Error> {
    if a.ncols() != b.nrows() {
        return Err(Error::Shape(a.dim(), b.dim()));
    }
    if out.dim() != (a.nrows(), b.ncols()) {
        return Err(Error::Shape((a.nrows(), b.ncols()), out.dim()));
    }
    let [out_rows, out_columns] = [out.strides()[0], out.strides()[1]];
    // SAFETY: the shapes were checked above, each pointer comes with its own view's strides, `out` is
    // borrowed exclusively, and `Real` is sealed to two types that `gemm` supports.
    unsafe {
        gemm::gemm(
            a.nrows(),
            b.ncols(),
            a.ncols(),
            out.as_mut_ptr(),
            out_columns,
            out_rows,
            add,
            a.as_ptr(),
            a.strides()[1],
            a.strides()[0],
            b.as_ptr(),
            b.strides()[1],
            b.strides()[0],
            T::one(),
            T::one(),
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
    Ok(())
}
