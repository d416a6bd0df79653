//! The melody as the commands print it.

use cantus::separate::{Melody, Spectrogram};

/// A row of `time,hertz` for each frame, as MIREX has it: an unvoiced frame gives its best guess negated, or 0.
pub fn melody_rows(melody: &Melody) -> String {
    let mut rows = String::new();
    for (frame, pitch) in melody.pitches.iter().enumerate() {
        let seconds = frame as f64 * Spectrogram::FRAME_SECONDS;
        rows += &format!("{seconds:.2},{:.2}\n", pitch.signed_hertz());
    }
    rows
}
