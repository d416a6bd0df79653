//! The aligner's public face.

use cantus_hmm::SongWeights;
use cantus_lyrics::{Dictionary, Pronouncer};

use super::options::Options;
use super::pin::Pin;
use super::place::{Placer, default_weights};
use crate::acoustic::ScoreKind;
use crate::pass::Stage;
use crate::progress::Progress;
use crate::{AlignmentError, Error, Heard, Input, Listener, Lyrics, TimedLyrics};

/// The measured milliseconds that placing the words takes for a second of audio, where listening takes 2.5.
const PLACING_COST: f32 = 0.6;
/// The share of an alignment that listening takes, by those figures.
const LISTENING: f32 = 0.8;

/// Times lyrics to songs. One aligner serves any number of songs and threads, and clones share its data.
///
/// ```no_run
/// use cantus::{Aligner, Language, Lyrics};
///
/// let lyrics = Lyrics::parse("Twinkle, twinkle, little star\nHow I wonder what you are")?;
/// let timed = Aligner::new(Language::English)?.align(&cantus::audio::read("song.mp3")?, &lyrics)?;
/// for stretch in &timed.doubtful {
///     println!("check {:.0} s to {:.0} s", stretch.start, stretch.end);
/// }
/// # Ok::<(), cantus::Error>(())
/// ```
#[doc(alias = "forced alignment")]
#[derive(Debug, Clone)]
pub struct Aligner {
    listener: Option<Listener>,
    placer: Placer,
}

impl Aligner {
    /// An aligner from an acoustic model or a listener, and a pronouncer.
    pub fn from_parts(listener: impl Into<Listener>, pronouncer: Pronouncer) -> Self {
        Self { listener: Some(listener.into()), placer: Placer::new(pronouncer) }
    }

    /// An aligner that cannot listen, and only [places](Self::place) words in scores from elsewhere.
    ///
    /// ```
    /// use cantus::{Aligner, Heard, Language, Lyrics, Options, ndarray::Array2};
    ///
    /// let labels = ["rest", "a", "e", "i", "o", "u", "l"];
    /// let best = [0, 0, 6, 1, 1, 0, 6, 4, 4, 0];
    /// let logits = Array2::from_shape_fn((10, 7), |(frame, class)| if class == best[frame] { 9.0 } else { 0.0 });
    /// let heard = Heard::from_scores(logits.view(), 0.1, &labels, 0)?;
    ///
    /// let aligner = Aligner::without_model(cantus::pronouncer(Language::English)?);
    /// let timed = aligner.place(&heard, &Lyrics::parse("La lo")?, Options::default())?;
    /// assert_eq!(timed.lines[0].words[1].start, 0.6);
    /// # Ok::<(), cantus::Error>(())
    /// ```
    pub fn without_model(pronouncer: Pronouncer) -> Self {
        Self { listener: None, placer: Placer::new(pronouncer) }
    }

    /// Looks words up in `dictionary` first.
    pub fn with_dictionary(mut self, dictionary: Dictionary) -> Self {
        self.placer.pronouncer = self.placer.pronouncer.with_dictionary(dictionary);
        self
    }

    /// Whether lines may be repeated or reordered where the audio clearly asks for it, as they may by default. Without
    /// this, every line comes back once and in its written place.
    pub fn with_inference(mut self, may_infer: bool) -> Self {
        self.placer.may_infer = may_infer;
        self
    }

    /// Searches with these weights, whatever kind of scores it is given.
    ///
    /// ```
    /// use cantus::acoustic::ScoreKind;
    /// use cantus::{Aligner, Language};
    ///
    /// // These lyrics are known to hold every sung word.
    /// let mut weights = Aligner::default_weights(ScoreKind::Ctc);
    /// weights.ad_lib.entry = 1000.0;
    /// let aligner = Aligner::without_model(cantus::pronouncer(Language::English)?).with_weights(weights);
    /// # Ok::<(), cantus::Error>(())
    /// ```
    pub fn with_weights(mut self, weights: SongWeights) -> Self {
        self.placer.weights = Some(weights);
        self
    }

    /// The weights that are used for a kind of scores, unless others are given.
    pub fn default_weights(kind: ScoreKind) -> SongWeights {
        default_weights(kind)
    }

    fn listener(&self) -> Result<&Listener, AlignmentError> {
        self.listener.as_ref().ok_or(AlignmentError::NoModel)
    }

    pub(crate) fn stage<'a>(
        &'a self,
        lyrics: &'a Lyrics,
        pins: &'a [Pin],
    ) -> Result<Stage<'a, TimedLyrics>, Error> {
        self.stage_with(lyrics, Options { pins, ..Options::default() })
    }

    /// Progress is reported through the pass's input, not through `options`.
    pub(crate) fn stage_with<'a>(
        &'a self,
        lyrics: &'a Lyrics,
        options: Options<'a>,
    ) -> Result<Stage<'a, TimedLyrics>, Error> {
        // Lyrics that cannot be pronounced are refused before the slow part.
        self.placer.pronouncer.check_lyrics(lyrics)?;
        let listening = self.listener()?.stage(f64::INFINITY)?;
        Ok(listening
            .then(PLACING_COST, move |heard, progress| self.placer.place(&heard, lyrics, options, progress)))
    }

    /// Times the lyrics to any audio.
    ///
    /// # Errors
    ///
    /// Those of [`Self::listen`] and of [`Self::place`].
    pub fn align<'a>(&self, input: impl Into<Input<'a>>, lyrics: &Lyrics) -> Result<TimedLyrics, Error> {
        input.into().run(self.stage(lyrics, &[])?)
    }

    /// Times the lyrics to an audio file, which is decoded block by block.
    ///
    /// # Errors
    ///
    /// As [`Self::align`]. Errors in the audio name the file.
    #[cfg(feature = "decode")]
    pub fn align_file(
        &self,
        audio: impl AsRef<std::path::Path>,
        lyrics: &Lyrics,
        options: Options,
    ) -> Result<TimedLyrics, Error> {
        let stage = self.stage_with(lyrics, options)?;
        Input { progress: Progress::new(options.progress), ..Input::open(audio)? }.run(stage)
    }

    /// The slow part of an alignment: scores the audio. Keep the result to place edited lyrics or new pins. Progress
    /// rises from 0 to 0.8.
    ///
    /// # Errors
    ///
    /// [`Error::Audio`] if nothing decodes, [`AlignmentError::NoModel`], and [`Error::Cancelled`].
    pub fn listen<'a>(&self, input: impl Into<Input<'a>>, options: Options) -> Result<Heard, Error> {
        let mut input: Input = input.into();
        if options.progress.is_some() {
            input.progress = Progress::new(options.progress).part(0.0..LISTENING);
        }
        self.listener()?.listen(input)
    }

    /// The quick part of an alignment: finds the words in the scores. Progress rises from 0.8 to 1.
    ///
    /// Lyrics that are not what is sung are no error: see [`TimedLyrics::mismatch`] and [`TimedLyrics::doubtful`].
    ///
    /// # Errors
    ///
    /// [`Error::Lyrics`] if most of the lyrics cannot be pronounced, [`AlignmentError::TooManyWords`],
    /// [`AlignmentError::Pin`], [`Error::Search`] for weights out of range, and [`Error::Cancelled`].
    pub fn place(&self, heard: &Heard, lyrics: &Lyrics, options: Options) -> Result<TimedLyrics, Error> {
        self.placer.pronouncer.check_lyrics(lyrics)?;
        self.placer.place(heard, lyrics, options, Progress::new(options.progress).part(LISTENING..1.0))
    }
}
