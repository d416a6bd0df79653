use ndarray::NdFloat;
use num_traits::{FromPrimitive, Signed};
use rten_simd::SimdUnaryOp;

mod sealed {
    /// `out = alpha out + beta left right`. The arguments are the three sizes; `out`, and whether to read it;
    /// `left` and `right`; `alpha` and `beta`; and which matrices to conjugate. Each matrix is a pointer, its
    /// column stride and its row stride.
    #[rustfmt::skip]
    type GemmKernel<T> = unsafe fn(
        usize, usize, usize,
        *mut T, isize, isize, bool,
        *const T, isize, isize,
        *const T, isize, isize,
        T, T,
        bool, bool, bool,
        gemm_common::Parallelism,
    );

    pub trait Sealed: Sized {
        /// The fastest matrix product that this processor can run.
        fn gemm_kernel() -> GemmKernel<Self>;
    }

    impl Sealed for f32 {
        fn gemm_kernel() -> GemmKernel<Self> {
            gemm_f32::gemm::f32::get_gemm_fn()
        }
    }

    impl Sealed for f64 {
        fn gemm_kernel() -> GemmKernel<Self> {
            gemm_f64::gemm::f64::get_gemm_fn()
        }
    }
}

/// `f32` or `f64`.
pub trait Real: NdFloat + FromPrimitive + Signed + Default + std::iter::Sum + sealed::Sealed {
    /// The nearest value to `value`.
    fn of(value: f64) -> Self;
    /// The value as an `f64`.
    fn widen(self) -> f64;
    /// Replaces each value by its exponential.
    fn exp_in_place(values: &mut [Self]);
    /// Replaces each value by its natural logarithm.
    fn ln_in_place(values: &mut [Self]);
}

impl Real for f32 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }
    #[inline(always)]
    fn widen(self) -> f64 {
        f64::from(self)
    }
    fn exp_in_place(values: &mut [Self]) {
        rten_vecmath::Exp {}.map_mut(values);
    }
    fn ln_in_place(values: &mut [Self]) {
        rten_vecmath::Ln {}.map_mut(values);
    }
}

impl Real for f64 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }
    fn exp_in_place(values: &mut [Self]) {
        for value in values {
            *value = value.exp();
        }
    }
    fn ln_in_place(values: &mut [Self]) {
        for value in values {
            *value = value.ln();
        }
    }
}
