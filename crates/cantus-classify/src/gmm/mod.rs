//! Gaussian mixtures. A component's log density is linear in `[1, x, x²]` (or in all products of two
//! dimensions, for full covariances), so scoring and accumulating are each one matrix product.

mod bank;
mod fit;
mod model;
mod parameters;
mod stats;
mod terms;

pub use self::bank::GmmBank;
pub use self::fit::GmmParams;
pub use self::model::Gmm;
pub use self::parameters::Covariance;
pub use self::stats::GmmStats;
