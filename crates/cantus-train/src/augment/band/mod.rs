//! A made-up pop band on General MIDI instruments. Debian's music has few strummed guitars and solo lines.

mod arrangement;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use cantus::acoustic::RATE;
use cantus_audio::Audio;
use rustysynth::{SoundFont, Synthesizer, SynthesizerSettings};

pub use self::arrangement::Part;
use self::arrangement::{Event, arrange};
use super::effects::saturate;
use crate::take::power;
use crate::{Error, Rng, files};

/// Twice the models' rate, since the synthesiser does not filter what it transposes.
const RENDER_RATE: u32 = 2 * RATE;

/// A General MIDI sound font.
pub struct Instruments(Arc<SoundFont>);

impl fmt::Debug for Instruments {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Instruments").field(&self.0.get_info().get_bank_name()).finish()
    }
}

impl Instruments {
    /// Reads an SF2 file.
    ///
    /// # Errors
    ///
    /// [`Error::Material`] if it is missing or no sound font.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = files::read(path)?;
        let font = SoundFont::new(&mut bytes.as_slice()).map_err(|cause| Error::material(path, cause))?;
        Ok(Self(Arc::new(font)))
    }

    /// Makes up a piece of `seconds` and plays it, in stereo at the models' rate. A quarter are distorted.
    ///
    /// # Errors
    ///
    /// If the synthesiser cannot start, or gives samples that are not finite.
    pub fn play(&self, part: Part, seconds: f32, rng: &mut Rng) -> Result<Audio, Error> {
        let mut stereo = self.render(arrange(part, seconds, rng), seconds)?;
        if rng.chance(0.25) {
            let level = power(&stereo).sqrt();
            saturate(&mut stereo, rng.log_uniform(0.4..4.0) / level.max(1e-6));
        }
        Ok(Audio::new(stereo, 2, RENDER_RATE)?.resampled(RATE)?)
    }

    /// Interleaved left and right samples.
    fn render(&self, mut events: Vec<Event>, seconds: f32) -> Result<Vec<f32>, Error> {
        let settings = SynthesizerSettings::new(RENDER_RATE as i32);
        let mut synthesiser =
            Synthesizer::new(&self.0, &settings).map_err(|cause| Error::Synthesiser(cause.into()))?;
        let length = (seconds * RENDER_RATE as f32) as usize;
        let mut left = vec![0.0; length];
        let mut right = vec![0.0; length];
        let mut rendered = 0;
        events.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        for event in events {
            let until = ((event.seconds * RENDER_RATE as f32) as usize).min(length);
            synthesiser.render(&mut left[rendered..until], &mut right[rendered..until]);
            synthesiser.process_midi_message(event.channel, event.command, event.data[0], event.data[1]);
            rendered = until;
        }
        synthesiser.render(&mut left[rendered..], &mut right[rendered..]);
        Ok(left.into_iter().zip(right).flat_map(<[f32; 2]>::from).collect())
    }
}
