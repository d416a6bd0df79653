use ndarray::NdFloat;
use num_traits::{FromPrimitive, Signed};
use rten_simd::SimdUnaryOp;

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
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
        values.iter_mut().for_each(|value| *value = value.exp());
    }
    fn ln_in_place(values: &mut [Self]) {
        values.iter_mut().for_each(|value| *value = value.ln());
    }
}
