//! Monophone GMM-HMMs and their embedded re-estimation (Mesaros, 2012, chapter 4.1).
//!
//! Training goes in steps: accumulate [`PhoneStats`] over the recordings, merge those of several threads, and update.

mod densities;
mod models;
mod scorer;
mod training;

pub(crate) use self::densities::Densities;
pub use self::models::PhoneModels;
pub use self::scorer::PhoneScorer;
pub use self::training::PhoneStats;
