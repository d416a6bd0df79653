//! The first half of alignment, transcription, search and language identification: from audio to scores.

mod heard;
mod listener;
mod passages;

pub use self::heard::Heard;
pub use self::listener::Listener;
