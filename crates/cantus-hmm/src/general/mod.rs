//! Models in which any state may follow any other (Rabiner, 1989).

mod baum_welch;
mod forward_backward;
mod gaussian;
mod model;
mod viterbi;

pub use self::forward_backward::Posteriors;
pub use self::gaussian::{GaussianHmm, GaussianHmmParams};
pub use self::model::Hmm;
