//! Data augmentation: makes speech and solo singing sound like songs, and keeps their labels.
//!
//! [`Studio::sing`] sets speech to a new melody or varies real singing; [`Studio::mix`] produces the voice as a
//! record would and puts it over a band.
//!
//! The ranges that the effects draw from are wide on purpose, and are set by hand, not fitted. The order of the draws
//! is part of the recipe: another order gives other clips, and so other weights.

mod analysis;
mod backing;
mod band;
mod choir;
mod effects;
mod filter;
mod melody;
mod reverb;
mod speed;
mod stereo;
mod studio;
mod style;
mod vocoder;

pub use self::backing::Track;
pub use self::band::{Instruments, Part};
pub use self::studio::{Backings, LONGEST_TAKE, Studio, Voices};
pub use self::style::Style;
