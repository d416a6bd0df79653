use cantus_math::Real;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// Frames as non-negative sums of bases. [`NmfParams::fit`](crate::NmfParams::fit) finds them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Nmf<T> {
    /// Frames by components.
    pub activations: Array2<T>,
    /// Components by bins; fixed ones first.
    pub bases: Array2<T>,
}

impl<T: Real> Nmf<T> {
    /// The reconstruction: the product of the activations and the bases.
    ///
    /// # Errors
    /// [`Error::Math`] if their shapes do not fit together.
    #[doc(alias = "reconstruction")]
    pub fn model(&self) -> Result<Array2<T>, Error> {
        Ok(cantus_math::product(self.activations.view(), self.bases.view())?)
    }
}
