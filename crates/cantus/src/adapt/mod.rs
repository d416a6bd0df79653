//! Adapts a model of Gaussian mixtures to singing, to a gender or to one singer (Mesaros, 2012, chapter 4.2).
//!
//! Prepare each recording as a [`Sung`], and pass them to [`AdaptationParams::fit`].

mod held_back;
mod params;
mod pass;
mod sung;

pub use cantus_hmm::Shape;

pub use self::held_back::Outcome;
pub use self::params::{AdaptationParams, Adapted};
pub use self::pass::{Grouping, Pass};
pub use self::sung::Sung;
