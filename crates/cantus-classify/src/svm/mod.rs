//! Support vector machines: one for each pair of classes, as in LIBSVM (Chang and Lin, 2011).

mod cache;
mod fit;
mod kernel;
mod model;
mod probability;
mod solver;

pub use self::fit::{ClassWeights, SvmParams};
pub use self::kernel::Kernel;
pub use self::model::Svm;
