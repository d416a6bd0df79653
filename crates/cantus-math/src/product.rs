//! Matrix products (GEMM) through the kernels of the `gemm` crates.

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};

use crate::error::Error;
use crate::real::Real;

/// The matrix product `a b`, for views of any stride.
///
/// ```
/// use ndarray::array;
///
/// let a = array![[1.0, 2.0], [3.0, 4.0]];
/// assert_eq!(cantus_math::product(a.view(), a.t())?, array![[5.0, 11.0], [11.0, 25.0]]);
/// # Ok::<(), cantus_math::Error>(())
/// ```
///
/// # Errors
/// [`Error::Shape`] unless `a` has as many columns as `b` has rows.
#[doc(alias = "matmul", alias = "gemm")]
pub fn product<T: Real>(a: ArrayView2<T>, b: ArrayView2<T>) -> Result<Array2<T>, Error> {
    let mut out = Array2::zeros((a.nrows(), b.ncols()));
    set_product(a, b, out.view_mut())?;
    Ok(out)
}

/// Writes `a b` over `out`.
///
/// # Errors
/// [`Error::Shape`] if the three shapes do not fit together.
pub fn set_product<T: Real>(a: ArrayView2<T>, b: ArrayView2<T>, out: ArrayViewMut2<T>) -> Result<(), Error> {
    Operands::checked(a.view(), b.view(), out.reborrow())?.arranged().multiply(false);
    Ok(())
}

/// Adds `a b` to `out`.
///
/// # Errors
/// [`Error::Shape`] if the three shapes do not fit together.
pub fn add_product<T: Real>(a: ArrayView2<T>, b: ArrayView2<T>, out: ArrayViewMut2<T>) -> Result<(), Error> {
    Operands::checked(a.view(), b.view(), out.reborrow())?.arranged().multiply(true);
    Ok(())
}

/// The matrices of `out = left right`, whose shapes fit together.
struct Operands<'a, T> {
    left: ArrayView2<'a, T>,
    right: ArrayView2<'a, T>,
    out: ArrayViewMut2<'a, T>,
}

const ROWS: Axis = Axis(0);
const COLUMNS: Axis = Axis(1);

impl<'a, T: Real> Operands<'a, T> {
    fn checked(
        left: ArrayView2<'a, T>,
        right: ArrayView2<'a, T>,
        out: ArrayViewMut2<'a, T>,
    ) -> Result<Self, Error> {
        if left.ncols() != right.nrows() {
            return Err(Error::Shape(left.dim(), right.dim()));
        }
        let product_shape = (left.nrows(), right.ncols());
        if out.dim() != product_shape {
            return Err(Error::Shape(product_shape, out.dim()));
        }
        Ok(Self { left, right, out })
    }

    /// The same product as the kernels want it: `out` in column order, and no negative stride in `out` or along
    /// the rows of `left`. It uses `(A B)ᵀ = Bᵀ Aᵀ`, and reverses an axis in both matrices that share it.
    fn arranged(mut self) -> Self {
        if self.out.stride_of(COLUMNS).abs() < self.out.stride_of(ROWS).abs() {
            self = Self {
                left: self.right.reversed_axes(),
                right: self.left.reversed_axes(),
                out: self.out.reversed_axes(),
            };
        }
        if self.out.stride_of(ROWS) < 0 {
            self.out.invert_axis(ROWS);
            self.left.invert_axis(ROWS);
        }
        if self.out.stride_of(COLUMNS) < 0 {
            self.out.invert_axis(COLUMNS);
            self.right.invert_axis(COLUMNS);
        }
        if self.left.stride_of(COLUMNS) < 0 {
            self.left.invert_axis(COLUMNS);
            self.right.invert_axis(ROWS);
        }
        self
    }

    // The kernels have only a pointer interface, and with AVX-512 they are 2.3 times as fast as ndarray's `dot`.
    #[allow(unsafe_code)]
    fn multiply(self, add_to_out: bool) {
        let Self { left, right, mut out } = self;
        let conjugate = false;
        // SAFETY: `checked` has compared the shapes, each pointer comes with its own view's strides, and `out` is
        // borrowed exclusively.
        unsafe {
            T::gemm_kernel()(
                left.nrows(),
                right.ncols(),
                left.ncols(),
                out.as_mut_ptr(),
                out.stride_of(COLUMNS),
                out.stride_of(ROWS),
                add_to_out,
                left.as_ptr(),
                left.stride_of(COLUMNS),
                left.stride_of(ROWS),
                right.as_ptr(),
                right.stride_of(COLUMNS),
                right.stride_of(ROWS),
                T::one(),
                T::one(),
                conjugate,
                conjugate,
                conjugate,
                gemm_common::Parallelism::None,
            );
        }
    }
}
