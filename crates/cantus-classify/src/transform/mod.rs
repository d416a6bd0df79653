//! Steps that prepare features. Each is fitted to training data alone.

mod box_cox;
mod project;
mod select;
mod spread;
mod step;

pub use self::box_cox::Power;
pub use self::step::{Step, Transform};
