//! Times lyrics to a song: listen, then place the words.

mod ad_lib;
mod heard;
mod listen;
mod mismatch;
mod parallel;
mod pin;
mod place;
mod posterior;
mod timeline;
mod user_scores;
mod weights;

use std::sync::Arc;

use cantus_audio::Resampler;
use cantus_lyrics::{Dictionary, Pronouncer};

pub use self::heard::Heard;
pub use self::pin::Pin;
use crate::acoustic::{AcousticModel, RATE};
use crate::{Audio, Error, Lyrics, TimedLyrics};

/// The longest audio that is aligned, in hours.
pub const MAX_HOURS: u32 = 4;
/// The share of the work that listening takes.
const LISTENING: f32 = 0.85;

/// What a caller may add to an alignment.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Words that keep the given times. The others are aligned around them.
    pub pins: &'a [Pin],
    /// Hears the share of the work done, from 0 to 1, and cancels by returning `false`.
    pub progress: Option<&'a (dyn Fn(f32) -> bool + Sync)>,
}

impl Options<'_> {
    fn report(&self, done: f32) -> Result<(), Error> {
        if self.progress.is_none_or(|report| report(done)) { Ok(()) } else { Err(Error::Cancelled) }
    }
}

/// A loaded model and lexicon. One aligner serves any number of songs and threads, and clones share its data.
#[derive(Debug, Clone)]
pub struct Aligner {
    model: Arc<AcousticModel>,
    pronouncer: Pronouncer,
}

impl Aligner {
    /// An aligner from a model and a pronouncer of your own.
    pub fn from_parts(model: impl Into<Arc<AcousticModel>>, pronouncer: Pronouncer) -> Self {
        Self { model: model.into(), pronouncer }
    }

    /// Looks words up in `dictionary` first.
    pub fn with_dictionary(self, dictionary: Dictionary) -> Self {
        Self { pronouncer: self.pronouncer.with_dictionary(dictionary), ..self }
    }

    /// Times the lyrics to audio in memory.
    pub fn align(&self, audio: &Audio, lyrics: &Lyrics) -> Result<TimedLyrics, Error> {
        self.place(&self.listen(audio, Options::default())?, lyrics, Options::default())
    }

    /// Times a file of lyrics to an audio file, which is decoded block by block. Errors name the file at fault.
    #[cfg(feature = "decode")]
    pub fn align_files(
        &self,
        audio: impl AsRef<std::path::Path>,
        lyrics: impl AsRef<std::path::Path>,
        options: Options,
    ) -> Result<TimedLyrics, Error> {
        let in_audio = |error: Error| error.in_file(&audio);
        let decoder = cantus_audio::Decoder::open(&audio).map_err(|error| in_audio(error.into()))?;
        let text = crate::read_lyrics(&lyrics)?;
        // Lyrics that cannot be pronounced are refused before the slow part.
        text.words()
            .try_for_each(|word| self.pronouncer.check_script(&word.sung))
            .map_err(|error| Error::from(error).in_file(&lyrics))?;
        let heard = self.listen_to(decoder, options).map_err(in_audio)?;
        self.place(&heard, &text, options).map_err(|error| error.in_file(&lyrics))
    }

    /// The slow half of an alignment: scores the audio. Keep the result to place edited lyrics or new pins.
    pub fn listen(&self, audio: &Audio, options: Options) -> Result<Heard, Error> {
        let mut resampler = Some(Resampler::new(audio.channels(), audio.rate(), RATE)?);
        let mut blocks = audio.samples().chunks(audio.channels() << 14);
        let source = |out: &mut Vec<f32>| {
            match (blocks.next(), resampler.as_mut()) {
                (Some(block), Some(resampler)) => resampler.push(block, out)?,
                _ => {
                    return Ok(resampler
                        .take()
                        .map(|resampler| resampler.finish(out))
                        .transpose()?
                        .is_some());
                }
            }
            Ok(true)
        };
        listen::listen(&self.model, source, audio.channels(), Some(audio.seconds()), options)
    }

    /// Scores audio as it is decoded, without holding its samples.
    #[cfg(feature = "decode")]
    pub fn listen_to(&self, decoder: cantus_audio::Decoder, options: Options) -> Result<Heard, Error> {
        let mut decoder = decoder.resampled(RATE)?;
        let (channels, seconds) = (decoder.channels(), decoder.expected_seconds());
        let source = |out: &mut Vec<f32>| {
            Ok(decoder.next_block()?.map(|block| out.extend_from_slice(block)).is_some())
        };
        listen::listen(&self.model, source, channels, seconds, options)
    }

    /// The quick half of an alignment: finds the words in the scores.
    pub fn place(&self, heard: &Heard, lyrics: &Lyrics, options: Options) -> Result<TimedLyrics, Error> {
        place::place(heard, lyrics, &self.pronouncer, options)
    }
}
