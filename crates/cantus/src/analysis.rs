//! Any number of results from one pass over the audio.

use cantus_audio::Damage;

use crate::detect::Segments;
use crate::pass::Stage;
use crate::{Detector, Error, Heard, Input, Listener};

/// What an [`Analysis`] found. Each result is there if it was asked for.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Findings {
    /// The seconds of audio that were read. That is all of it, unless only the language was asked for.
    pub duration: f64,
    /// The stretches of those that could not be decoded, and were taken for silence.
    pub damage: Vec<Damage>,
    /// Where somebody sings.
    pub voice_activity: Option<Segments>,
    /// An acoustic model's scores.
    pub heard: Option<Heard>,
    /// The lyrics with their times.
    #[cfg(feature = "align")]
    pub lyrics: Option<crate::TimedLyrics>,
    /// The languages, best first.
    #[cfg(feature = "language")]
    pub language: Option<crate::Ranking>,
    /// The sung pitch.
    #[cfg(feature = "separate")]
    pub melody: Option<cantus_separate::Melody>,
    /// The voice and the accompaniment.
    #[cfg(feature = "separate")]
    pub stems: Option<crate::Stems>,
    /// A picture of the separation, as a PNG file.
    #[cfg(feature = "plot")]
    pub plot: Option<Vec<u8>>,
    /// The singers, best first.
    #[cfg(feature = "singer")]
    pub singer: Option<crate::Ranking>,
    /// The words that were recognised.
    #[cfg(feature = "transcribe")]
    pub transcript: Option<crate::transcribe::Transcript>,
}

/// Puts one result in its place.
type Finding = Box<dyn FnOnce(&mut Findings)>;

/// The results that are wanted of a recording, computed in one pass.
///
/// The audio is decoded once, piece by piece, and each network runs once however many results need it. Pipelines
/// share a network if they hold the shipped one, or clones of one model. Every result equals that of its pipeline
/// run alone.
///
/// ```
/// # #[cfg(feature = "default")] {
/// use cantus::{Aligner, Analysis, Detector, Input, Language, Lyrics, Method, Separator};
///
/// let detector = Detector::new()?;
/// let separator = Separator::new(Method::default())?;
/// let aligner = Aligner::new(Language::English)?;
/// let lyrics = Lyrics::parse("Row your boat")?;
///
/// let silence = vec![0.0; 3 * 16_000];
/// let findings = Analysis::new()
///     .with_voice_activity(&detector)
///     .with_melody(&separator)
///     .with_lyrics(&aligner, &lyrics)
///     .run(Input::from_f32(&silence, 1, 16_000))?;
/// assert_eq!(findings.duration, 3.0);
/// assert!(findings.lyrics.is_some_and(|timed| timed.mismatch));
/// assert!(findings.stems.is_none());
/// # }
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Default)]
#[must_use = "nothing is computed until `run`"]
pub struct Analysis<'a> {
    /// A pipeline that cannot start says so when the analysis is run.
    stages: Vec<Result<Stage<'a, Finding>, Error>>,
}

impl<'a> Analysis<'a> {
    /// An analysis that is asked for nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks for [`Findings::voice_activity`].
    #[doc(alias = "VAD")]
    pub fn with_voice_activity(self, detector: &'a Detector) -> Self {
        self.with(detector.stage(), |findings| &mut findings.voice_activity)
    }

    /// Asks for [`Findings::heard`], with which lyrics can be placed again later without the audio.
    pub fn with_heard(self, listener: &'a Listener) -> Self {
        self.with(listener.stage(f64::INFINITY), |findings| &mut findings.heard)
    }

    /// Asks for [`Findings::lyrics`].
    #[cfg(feature = "align")]
    pub fn with_lyrics(self, aligner: &'a crate::Aligner, lyrics: &'a crate::Lyrics) -> Self {
        self.with(aligner.stage(lyrics, &[]), |findings| &mut findings.lyrics)
    }

    /// The same, with words that keep the given times.
    #[cfg(feature = "align")]
    pub fn with_pinned_lyrics(
        self,
        aligner: &'a crate::Aligner,
        lyrics: &'a crate::Lyrics,
        pins: &'a crate::Pins,
    ) -> Self {
        self.with(aligner.stage_with(lyrics, pins.into()), |findings| &mut findings.lyrics)
    }

    /// Asks for [`Findings::language`].
    #[cfg(feature = "language")]
    pub fn with_language(self, identifier: &'a crate::language::LanguageIdentifier) -> Self {
        self.with(identifier.stage(), |findings| &mut findings.language)
    }

    /// Asks for [`Findings::melody`].
    #[cfg(feature = "separate")]
    pub fn with_melody(self, separator: &'a crate::Separator) -> Self {
        self.with(Ok(separator.melody_stage()), |findings| &mut findings.melody)
    }

    /// Asks for [`Findings::stems`], which take twice the memory of the decoded audio.
    #[cfg(feature = "separate")]
    pub fn with_stems(self, separator: &'a crate::Separator) -> Self {
        self.with(Ok(separator.stems_stage()), |findings| &mut findings.stems)
    }

    /// Hands the stems to `sink` instead, as [`Separator::separate_blocks`](crate::Separator::separate_blocks) does.
    #[cfg(feature = "separate")]
    pub fn with_stem_blocks(
        mut self,
        separator: &'a crate::Separator,
        sink: impl FnMut(&[f32], &[f32]) -> Result<(), Error> + Send + 'a,
    ) -> Self {
        let nothing = |()| Ok(Box::new(|_: &mut Findings| ()) as Finding);
        self.stages.push(Ok(separator.blocks_stage(sink).map(nothing)));
        self
    }

    /// Asks for [`Findings::plot`].
    #[cfg(feature = "plot")]
    pub fn with_plot(self, separator: &'a crate::Separator) -> Self {
        self.with(Ok(separator.plot_stage()), |findings| &mut findings.plot)
    }

    /// Asks for [`Findings::singer`].
    #[cfg(feature = "singer")]
    pub fn with_singer(
        self,
        extractor: &'a crate::singer::TimbreExtractor,
        singers: &'a crate::singer::Singers,
    ) -> Self {
        let timbre = extractor.stage(singers.preparation());
        let ranking = timbre.map(|stage| stage.map(|timbre| singers.identify(&timbre)));
        self.with(ranking, |findings| &mut findings.singer)
    }

    /// Asks for [`Findings::transcript`].
    #[cfg(feature = "transcribe")]
    pub fn with_transcript(self, transcriber: &'a crate::Transcriber) -> Self {
        self.with(transcriber.stage(), |findings| &mut findings.transcript)
    }

    /// Reads the audio and computes the results. The input's callback hears the progress of all together.
    ///
    /// # Errors
    ///
    /// Those of the [`Input`], and the first of any pipeline that was asked.
    pub fn run<'b>(self, input: impl Into<Input<'b>>) -> Result<Findings, Error> {
        let stages = self.stages.into_iter().collect::<Result<_, _>>()?;
        let outcome = input.into().run_with_outcome(Stage::all(stages))?;
        let mut findings =
            Findings { duration: outcome.seconds, damage: outcome.damage, ..Findings::default() };
        for finding in outcome.result {
            finding(&mut findings);
        }
        Ok(findings)
    }

    fn with<T: 'static>(
        mut self,
        stage: Result<Stage<'a, T>, Error>,
        place: fn(&mut Findings) -> &mut Option<T>,
    ) -> Self {
        let finding = move |result| {
            Ok(Box::new(move |findings: &mut Findings| *place(findings) = Some(result)) as Finding)
        };
        self.stages.push(stage.map(|stage| stage.map(finding)));
        self
    }
}

impl std::fmt::Debug for Analysis<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Analysis").field("results", &self.stages.len()).finish()
    }
}
