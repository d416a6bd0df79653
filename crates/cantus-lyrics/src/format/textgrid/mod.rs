//! Praat's TextGrid: named tiers of labelled intervals.
//!
//! The tiers `lines`, `words` and `phones` are always written, and `syllables` and `voices` where they are wanted.
//! Intervals cannot overlap, so a line that overlaps another goes to a further set of tiers: `lines 2`, `words 2`.

mod read;
mod tiers;
mod write;

pub use self::read::read;
pub use self::tiers::SIGNATURE;
pub use self::write::write;
