//! The material and the style of each stage of training. The weights are set by hand; only their ratios matter.

use cantus_lyrics::Language::{English, French, Spanish};

use super::Recipe;
use super::speech::Corpus::{self, *};
use super::speech::{TimedUtterance, Timing};
use crate::augment::{Part, Studio, Style, Voices};
use crate::corpus::{self, Reading, Utterance};
use crate::take::Take;
use crate::{Error, Report};

/// A stage of training, which has a [`Studio`] of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Stage {
    /// Pop songs in four languages, for the aligner's two models and the voice model.
    Pop,
    /// The same without the speakers that are kept for measuring, for the language network's first stage.
    PopHeldOut,
    /// The four languages more nearly alike, without those speakers, for its second.
    Languages,
    /// English alone, with the voice further forward, for the recogniser.
    English,
    /// All languages and singers, slow songs, choirs, halls and buried voices, which no shipped model has heard.
    Broad,
    /// More real singing, longer notes, plainer recordings and traditional instruments, for the detector.
    Detector,
    /// The same with all singers and real instruments, which no shipped detector has heard.
    BroadDetector,
}

/// A set of real singing.
#[derive(Clone, Copy)]
enum Singing {
    English,
    Japanese,
    /// VocalSet's arpeggios.
    Vowels,
    Makam,
    /// The same, with clips that may start inside a phrase.
    MakamFromAnywhere,
    /// The lead and backing voices of produced songs.
    Stems,
    /// Single vowels, glides and growls.
    Notes,
}

impl Singing {
    /// The share that the vocoder sets to a new melody, which it can do only where the phones are known.
    fn resung(self) -> f32 {
        match self {
            Self::English => 0.25,
            Self::Japanese => 0.2,
            _ => 0.0,
        }
    }
}

/// Sets and their weights.
type Weighted<Set> = &'static [(Set, f32)];

const POP_SPEECH: Weighted<Corpus> = &[
    (LibriSpeech, 0.42),
    (Arctic, 0.08),
    (CommonVoice, 0.14),
    (Prompts(English), 0.01),
    (Prompts(Spanish), 0.05),
    (Prompts(French), 0.05),
];
/// Few of Common Voice's sentences are English.
const ENGLISH_SPEECH: Weighted<Corpus> =
    &[(LibriSpeech, 0.42), (Arctic, 0.08), (CommonVoice, 0.14 / 3.0), (Prompts(English), 0.01)];
const LANGUAGES_SPEECH: Weighted<Corpus> = &[
    (LibriSpeech, 0.26),
    (Arctic, 0.03),
    (CommonVoice, 0.36),
    (Prompts(English), 0.01),
    (Prompts(Spanish), 0.13),
    (Prompts(French), 0.11),
];
const BROAD_SPEECH: Weighted<Corpus> = &[
    (LibriSpeech, 0.35),
    (Arctic, 0.04),
    (CommonVoice, 0.06),
    (Prompts(English), 0.005),
    (Prompts(Spanish), 0.04),
    (Prompts(French), 0.04),
    (SpeechOcean, 0.07),
    (German, 0.055),
    (OtherLanguages, 0.05),
];

const BROAD_SINGING: Weighted<Singing> = &[
    (Singing::English, 0.15),
    (Singing::Japanese, 0.08),
    (Singing::Vowels, 0.02),
    (Singing::MakamFromAnywhere, 0.015),
    (Singing::Stems, 0.02),
    (Singing::Notes, 0.005),
];
/// A detector needs no phones, so it can learn as much from singing without labels.
const BROAD_DETECTOR_SINGING: Weighted<Singing> = &[
    (Singing::English, 0.2),
    (Singing::Japanese, 0.2),
    (Singing::Vowels, 0.12),
    (Singing::MakamFromAnywhere, 0.14),
    (Singing::Stems, 0.14),
    (Singing::Notes, 0.04),
];

impl Stage {
    /// Whether it has all the material, less the speakers that are kept for measuring.
    fn is_broad(self) -> bool {
        matches!(self, Self::Broad | Self::BroadDetector)
    }

    fn speech(self) -> Weighted<Corpus> {
        match self {
            Self::Pop | Self::PopHeldOut | Self::Detector => POP_SPEECH,
            Self::Languages => LANGUAGES_SPEECH,
            Self::English => ENGLISH_SPEECH,
            Self::Broad | Self::BroadDetector => BROAD_SPEECH,
        }
    }

    fn hears(self, utterance: &Utterance) -> bool {
        match self {
            Self::Pop | Self::Detector => true,
            Self::English => utterance.reading == Reading::Lexicon(English),
            Self::PopHeldOut | Self::Languages | Self::Broad | Self::BroadDetector => {
                !utterance.speaker.as_deref().is_some_and(corpus::is_held_out)
            }
        }
    }

    /// The share of speech that the vocoder sings. The rest stands in for rap.
    fn resung_speech(self) -> f32 {
        match self {
            Self::Languages => 0.6,
            Self::Broad | Self::BroadDetector => 0.75,
            Self::Pop | Self::PopHeldOut | Self::English | Self::Detector => 0.82,
        }
    }

    fn singing(self) -> Weighted<Singing> {
        match self {
            Self::Languages => &[(Singing::English, 0.1)],
            Self::Pop | Self::PopHeldOut => &[(Singing::English, 0.21), (Singing::Makam, 0.04)],
            Self::English => &[(Singing::English, 0.21)],
            Self::Broad => BROAD_SINGING,
            Self::Detector => &[(Singing::English, 0.21 * 1.6), (Singing::Makam, 0.15)],
            Self::BroadDetector => BROAD_DETECTOR_SINGING,
        }
    }

    fn lead_parts(self) -> &'static [Part] {
        match self {
            Self::Pop | Self::PopHeldOut | Self::Languages | Self::English | Self::Broad => &[Part::Lead],
            Self::Detector | Self::BroadDetector => &[Part::Lead, Part::Folk],
        }
    }

    fn style(self) -> Style {
        match self {
            Self::Pop | Self::PopHeldOut => Style::default(),
            Self::English | Self::Languages => {
                Style { solo_share: 0.22, band_level: -11.0..3.0, ..Style::default() }
            }
            Self::Broad => Style {
                solo_share: 0.16,
                buried_share: 0.15,
                band_level: -11.0..4.0,
                second_band_share: 0.15,
                choir_share: 0.05,
                hall_share: 0.22,
                slow_share: 0.22,
                ..Style::default()
            },
            Self::Detector => Style {
                band_level: -6.0..8.0,
                lone_lead_share: 0.08,
                dry_share: 0.4,
                mono_share: 0.5,
                last_note: 0.4..3.5,
                ..Style::default()
            },
            Self::BroadDetector => Style {
                band_level: -7.0..7.0,
                lone_lead_share: 0.16,
                choir_share: 0.04,
                hall_share: 0.08,
                slow_share: 0.08,
                ..Self::Detector.style()
            },
        }
    }
}

impl Recipe {
    /// Loads a stage's studio. What it needs first is made on the way, and kept in the work folder: the times of the
    /// speech's phones, and the made-up band's pieces.
    ///
    /// # Errors
    ///
    /// If a data set, a lexicon or a part of the work folder is missing or malformed.
    pub fn studio(&self, stage: Stage, report: Report) -> Result<Studio, Error> {
        let mut voices = self.spoken_voices(stage, report)?;
        for &(set, weight) in stage.singing() {
            voices.push(Voices { takes: self.read_singing(set)?, weight, resung: set.resung() });
        }
        let mut backings = self.backings()?;
        let mut leads = Vec::new();
        for &part in stage.lead_parts() {
            leads.extend(self.band(part)?);
        }
        if stage.is_broad() {
            self.add_stems(&mut backings)?;
            self.add_real_leads(&mut leads)?;
        }
        let mut studio = Studio::new(voices, backings, leads)?;
        studio.style = stage.style();
        Ok(studio)
    }

    fn spoken_voices(&self, stage: Stage, report: Report) -> Result<Vec<Voices>, Error> {
        let timing = if stage.is_broad() { Timing::ALL } else { Timing::CORE };
        let mut speech = self.timed_speech(timing, report)?;
        speech.retain(|timed| stage.hears(&timed.utterance));
        let mut voices = Vec::new();
        for &(set, weight) in stage.speech() {
            let takes =
                speech.extract_if(.., |timed| timed.set == set).map(TimedUtterance::into_take).collect();
            voices.push(Voices { takes, weight, resung: stage.resung_speech() });
        }
        Ok(voices)
    }

    fn read_singing(&self, set: Singing) -> Result<Vec<Take>, Error> {
        let from_anywhere = |name: &str| {
            let takes = corpus::unlabelled_singing(&self.data.join(name))?;
            Ok(takes.into_iter().map(corpus::with_short_segments).collect())
        };
        match set {
            Singing::English => corpus::english_singing(&self.data.join("sung-ngyy")),
            Singing::Japanese => corpus::japanese_singing(&self.data.join("sung-japanese")),
            Singing::Vowels => corpus::sung_vowels(&self.data.join("sung-vocalset")),
            Singing::Makam => corpus::unlabelled_singing(&self.data.join("sung-makam")),
            Singing::MakamFromAnywhere => from_anywhere("sung-makam"),
            Singing::Stems => from_anywhere("stems"),
            Singing::Notes => from_anywhere("notes"),
        }
    }
}
