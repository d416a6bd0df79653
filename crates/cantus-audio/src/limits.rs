//! The limits on audio that is accepted.

use std::ops::RangeInclusive;

/// The sample rates that are accepted, in hertz.
pub const RATES: RangeInclusive<u32> = 1_000..=768_000;
/// The most channels that are accepted.
pub const MAX_CHANNELS: usize = 255;
/// The longest audio that is decoded whole or taken by a pipeline, in hours.
pub const MAX_HOURS: u32 = 4;
