//! Speaker adaptation: moves phone models towards new voices (Mesaros, 2012, chapter 4.2; Gales, 1998).
//!
//! Collect frames with their states in [`AdaptationData`], and apply one [`Adaptation`] after another.

mod classes;
mod data;
mod passes;
mod regression;

pub use self::classes::Classes;
pub use self::data::AdaptationData;
pub use self::passes::Adaptation;
pub use self::regression::Shape;
