//! What the trainers of detectors, singers and languages share.

#[cfg(any(feature = "language", feature = "singer"))]
mod labels;

use cantus_audio::Damage;

#[cfg(any(feature = "language", feature = "singer"))]
pub use self::labels::{Labels, require_voice};
use crate::pass::Stage;
use crate::{Error, Recording, TrainingError};

/// Runs a stage on a recording, and tells `on_damage` if parts of it were lost.
pub fn analyse<T>(
    recording: &Recording,
    stage: Stage<T>,
    on_damage: &impl Fn(&Recording, &[Damage]),
) -> Result<T, Error> {
    let outcome = recording.read(|input| input.run_with_outcome(stage))?;
    if !outcome.damage.is_empty() {
        on_damage(recording, &outcome.damage);
    }
    Ok(outcome.result)
}

/// Refuses an implausible time between the rows of a caller's own features, such as a hop in samples.
pub fn check_frame_seconds(seconds: f64) -> Result<(), TrainingError> {
    if (0.001..=60.0).contains(&seconds) { Ok(()) } else { Err(TrainingError::FrameSeconds { seconds }) }
}
