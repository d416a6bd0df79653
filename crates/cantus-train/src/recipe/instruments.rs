//! Real solo instruments: as decoys in training, and as a measure of a detector's false alarms.

use cantus::acoustic::RATE;
use cantus::detect::Detector;
use cantus_audio::Audio;
use serde::Serialize;

use super::Recipe;
use crate::augment::Track;
use crate::{Error, Rng, corpus, files};

/// The recordings in the set `notes` that are trained on, and those that are kept for measuring.
const TRAINED_ON: [&str; 2] = ["erhu.opus", "sax.opus"];
const HELD_OUT: [&str; 2] = ["cello.opus", "flute.opus"];

/// How much of a solo instrument's recording a detector calls a voice.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FalseAlarms {
    /// The recording's file name.
    pub recording: &'static str,
    /// Whether it is kept out of all training.
    pub held_out: bool,
    /// The share of its time, from 0 to 1.
    pub share: f64,
}

impl Recipe {
    /// Adds tunes on real instruments, one for every three leads.
    pub(super) fn add_real_leads(&self, leads: &mut Vec<Track>) -> Result<(), Error> {
        let mut instruments = corpus::instrument_notes(&self.data.join("notes"), &TRAINED_ON)?;
        instruments.retain(|notes| !notes.is_empty());
        for (index, notes) in instruments.iter().cycle().take(leads.len() / 3).enumerate() {
            leads.push(Track::from_notes(notes, &mut Rng::new("tune", index)));
        }
        Ok(())
    }

    /// Measures a detector on each recording of a solo instrument.
    ///
    /// # Errors
    ///
    /// If the set `notes` cannot be read.
    pub fn false_alarms(&self, detector: &Detector) -> Result<Vec<FalseAlarms>, Error> {
        let mut rows = Vec::new();
        for recording in TRAINED_ON.into_iter().chain(HELD_OUT) {
            let samples = files::decode(&self.data.join("notes").join(recording))?.to_mono();
            let seconds = samples.len() as f64 / f64::from(RATE);
            let segments = detector.detect(&Audio::new(samples, 1, RATE)?)?;
            let vocal = segments.0.iter().filter(|segment| segment.vocal);
            let vocal_seconds = vocal.fold(0.0, |sum, segment| sum + segment.end - segment.start);
            let held_out = HELD_OUT.contains(&recording);
            rows.push(FalseAlarms { recording, held_out, share: vocal_seconds / seconds });
        }
        Ok(rows)
    }
}
