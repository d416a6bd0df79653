//! The pitch of a solo voice or instrument, and a tracker that any pitch evidence can use.

mod config;
mod difference;
mod frame;
mod pyin;
mod tracker;
mod yin;

pub use self::config::YinConfig;
pub use self::frame::Pitch;
pub use self::pyin::{Pyin, PyinStream};
pub use self::tracker::{PitchTracker, PitchTransitions};
pub use self::yin::Yin;
