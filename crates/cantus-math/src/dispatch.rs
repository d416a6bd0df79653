//! The choice of vector instructions (SIMD) at run time.

/// Runs `work` with the widest vector instructions that this processor has. Use it through [`vectorised!`].
///
/// [`vectorised!`]: crate::vectorised
#[inline(always)]
pub fn dispatch<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// Compiles the enclosed loops once per instruction set, and picks one at run time. Functions that the loops call
/// gain only if they are inlined.
///
/// ```
/// let mut values = vec![1.0_f32; 100];
/// cantus_math::vectorised! {
///     for value in &mut values {
///         *value *= 2.0;
///     }
/// }
/// assert_eq!(values[99], 2.0);
/// ```
#[macro_export]
macro_rules! vectorised {
    ($($body:tt)*) => {
        $crate::dispatch(#[inline(always)] || { $($body)* })
    };
}
