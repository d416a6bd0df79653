//! The melody of a recording that holds nothing else.

use cantus_features::song::RATE;
use cantus_separate::{Melody, Spectrogram};

use crate::pass::{Needs, Stage};
use crate::{Error, Input};

/// A second of context lets pYIN's HMM settle before a piece begins.
const NEEDS: Needs = Needs { context: RATE as usize, native: false, cost: 1.0 };

/// The pitch of a solo voice or instrument every 20 ms, by pYIN. Pitches outside 65 to 2,200 Hz are unvoiced.
///
/// ```
/// let tone: Vec<f32> = (0..16_000).map(|n| (n as f32 * std::f32::consts::TAU * 440.0 / 16_000.0).sin()).collect();
/// let melody = cantus::solo_melody(cantus::Input::from_f32(&tone, 1, 16_000))?;
/// assert_eq!(melody.notes()[0].key, 69);
/// # Ok::<(), cantus::Error>(())
/// ```
///
/// # Errors
///
/// Those of the [`Input`].
pub fn solo_melody<'a>(input: impl Into<Input<'a>>) -> Result<Melody, Error> {
    let stage = Stage::new(NEEDS, Vec::new(), |piece| {
        let window = piece.window(NEEDS.context);
        let mut mono = Vec::new();
        window.layout.append_mono(window.samples, &mut mono);
        Ok(Melody::track_solo(&mono)?.pitches[window.own_frames(Spectrogram::STFT.hop)].to_vec())
    });
    Ok(Melody { pitches: input.into().run(stage)?.parts.concat() })
}
