//! Times lyrics to a song: listen, then place the words.

mod ad_lib;
mod heard;
mod mismatch;
mod pin;
mod place;
mod posterior;
mod timeline;
mod user_scores;
mod weights;

use std::sync::Arc;

use cantus_lyrics::{Dictionary, Pronouncer};

pub use self::heard::Heard;
pub use self::pin::Pin;
use self::weights::Weights;
use crate::acoustic::{AcousticModel, MidSide, RATE};
use crate::input::Piece;
use crate::{Audio, Error, Input, Lyrics, TimedLyrics, parallel};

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
    #[cfg(feature = "separate")]
    separator: Option<crate::Separator>,
}

impl Aligner {
    /// An aligner from a model and a pronouncer of your own.
    pub fn from_parts(model: impl Into<Arc<AcousticModel>>, pronouncer: Pronouncer) -> Self {
        Self {
            model: model.into(),
            pronouncer,
            #[cfg(feature = "separate")]
            separator: None,
        }
    }

    /// Looks words up in `dictionary` first.
    pub fn with_dictionary(self, dictionary: Dictionary) -> Self {
        Self { pronouncer: self.pronouncer.with_dictionary(dictionary), ..self }
    }

    /// Listens to the separated voice instead of the mixture, as the thesis does. The shipped models are trained
    /// on mixtures and do better on those; this is for models trained on solo voices.
    #[cfg(feature = "separate")]
    pub fn with_separator(self, separator: crate::Separator) -> Self {
        Self { separator: Some(separator), ..self }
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
        let heard = self.listen(decoder, options).map_err(in_audio)?;
        self.place(&heard, &text, options).map_err(|error| error.in_file(&lyrics))
    }

    /// The slow half of an alignment: scores the audio. Keep the result to place edited lyrics or new pins.
    pub fn listen<'a>(&self, input: impl Into<Input<'a>>, options: Options) -> Result<Heard, Error> {
        let (hop, weights) = (self.model.hop(), Weights::of(&self.model));
        let mut pieces = input.into().pieces(RATE, (self.model.reach() + 2) * hop)?;
        let next =
            || options.report(LISTENING * pieces.progress()).and_then(|()| pieces.next_piece()).transpose();
        let scores = parallel::map_stream(std::iter::from_fn(next), |piece: Piece| {
            let (own, audio) = (piece.own_frames(hop), piece.audio);
            #[cfg(feature = "separate")]
            let audio =
                self.separator.as_ref().map(|separator| separator.voice_of(&audio)).unwrap_or(Ok(audio))?;
            let scores = self.model.score(&MidSide::from_interleaved(audio.samples(), audio.channels()))?;
            weights.prepare(scores.slice(ndarray::s![own, ..]))
        })?;
        Ok(Heard::of_model(&self.model, weights, scores, pieces.seconds()))
    }

    /// The quick half of an alignment: finds the words in the scores.
    pub fn place(&self, heard: &Heard, lyrics: &Lyrics, options: Options) -> Result<TimedLyrics, Error> {
        place::place(heard, lyrics, &self.pronouncer, options)
    }
}
