//! The trained voice model: three small networks, each of which refines the one before.
//!
//! 1. The coarse network, a TDNN on mel bands, gives logits of the pitch and of the voice's share of each band.
//! 2. The pitch network corrects the pitch logits from the harmonics of the voice that those shares separate.
//! 3. The mask network corrects the shares bin by bin, from the pitch and the stereo image.
//!
//! The constants that scale the inputs of the last two are part of the model: a change needs new training.

mod coarse;
mod estimate;
mod model;
mod sigmoid;

pub use self::coarse::CoarseEstimate;
pub use self::estimate::VoiceEstimate;
pub use self::model::VoiceModel;
