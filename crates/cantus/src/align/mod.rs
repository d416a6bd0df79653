//! Times lyrics to a song: listen, then place the words. The search itself is [`cantus_hmm::SongSearch`].

mod aligner;
mod doubtful;
mod options;
mod pin;
mod pinned;
mod place;
mod spell;
mod timeline;

pub use cantus_hmm::SongWeights;

pub use self::aligner::Aligner;
pub use self::options::Options;
pub use self::pin::{EndPin, Pin, Pins};
