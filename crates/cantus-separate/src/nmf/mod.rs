//! Non-negative matrix factorisation by multiplicative updates (Lee and Seung, 2001; Févotte and Idier, 2011), with
//! momentum.
//!
//! The gradient of each cost is the difference of two non-negative parts. An update multiplies each value of a factor
//! by their ratio, so it stays non-negative. With momentum, the gradient is taken where the value's last growth would
//! lead it, as in Nesterov's method.

mod factors;
mod fit;
mod gradient;
mod params;
mod solver;

pub use self::factors::Nmf;
pub use self::params::{Cost, NmfParams};
