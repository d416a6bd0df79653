//! Times lyrics to a song: listen, then place the words.

mod mismatch;
mod pin;
mod place;
mod posterior;
mod timeline;
mod weights;

use cantus_lyrics::{Dictionary, Pronouncer};

pub use self::pin::Pin;
use crate::pass::Stage;
use crate::progress::Progress;
use crate::{Error, Heard, Input, Listener, Lyrics, TimedLyrics};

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

/// A loaded model and lexicon. One aligner serves any number of songs and threads, and clones share its data.
#[derive(Debug, Clone)]
pub struct Aligner {
    listener: Listener,
    pronouncer: Pronouncer,
}

impl Aligner {
    /// An aligner from an acoustic model or a listener, and a pronouncer.
    pub fn from_parts(listener: impl Into<Listener>, pronouncer: Pronouncer) -> Self {
        Self { listener: listener.into(), pronouncer }
    }

    /// Looks words up in `dictionary` first.
    pub fn with_dictionary(self, dictionary: Dictionary) -> Self {
        Self { pronouncer: self.pronouncer.with_dictionary(dictionary), ..self }
    }

    /// Times the lyrics to any audio.
    pub fn align<'a>(&self, input: impl Into<Input<'a>>, lyrics: &Lyrics) -> Result<TimedLyrics, Error> {
        input.into().run(self.stage(lyrics, &[])?)
    }

    pub(crate) fn stage<'a>(
        &'a self,
        lyrics: &'a Lyrics,
        pins: &'a [Pin],
    ) -> Result<Stage<'a, TimedLyrics>, Error> {
        // Lyrics that cannot be pronounced are refused before the slow part.
        lyrics.words().try_for_each(|word| self.pronouncer.check_script(&word.sung))?;
        let listening = self.listener.stage(f64::INFINITY)?;
        Ok(listening.then(0.45, move |heard, progress| {
            place::place(&heard, lyrics, &self.pronouncer, pins, progress)
        }))
    }

    /// Times the lyrics to an audio file, which is decoded block by block. Errors in the audio name the file.
    #[cfg(feature = "decode")]
    pub fn align_file(
        &self,
        audio: impl AsRef<std::path::Path>,
        lyrics: &Lyrics,
        options: Options,
    ) -> Result<TimedLyrics, Error> {
        let stage = self.stage(lyrics, options.pins)?;
        Input { progress: Progress::new(options.progress), ..Input::open(audio)? }.run(stage)
    }

    /// The slow half of an alignment: scores the audio. Keep the result to place edited lyrics or new pins.
    pub fn listen<'a>(&self, input: impl Into<Input<'a>>, options: Options) -> Result<Heard, Error> {
        let mut input: Input = input.into();
        if options.progress.is_some() {
            input.progress = Progress::new(options.progress).part(0.0..LISTENING);
        }
        self.listener.listen(input)
    }

    /// The quick half of an alignment: finds the words in the scores.
    pub fn place(&self, heard: &Heard, lyrics: &Lyrics, options: Options) -> Result<TimedLyrics, Error> {
        place::place(
            heard,
            lyrics,
            &self.pronouncer,
            options.pins,
            Progress::new(options.progress).part(LISTENING..1.0),
        )
    }
}
