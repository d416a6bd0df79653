//! The sets of speech, and the times of their phones.

use std::path::PathBuf;

use cantus::Stored;
use cantus_lyrics::Language;
use serde::{Deserialize, Serialize};

use super::Recipe;
use crate::corpus::{self, Utterance};
use crate::take::{Segment, Take};
use crate::{Error, Report, gmm};

/// A set of transcribed speech.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Corpus {
    LibriSpeech,
    Arctic,
    CommonVoice,
    /// Asterisk's telephone prompts.
    Prompts(Language),
    /// Learners of English, half of them children.
    SpeechOcean,
    German,
    /// Common Voice in ten languages that have no lexicon.
    OtherLanguages,
}

/// Sets whose phones are timed together, by one GMM that is trained on them all.
pub struct Timing {
    /// Where in the work folder the times are kept.
    file: &'static str,
    sets: &'static [Corpus],
}

const ALL_SETS: [Corpus; 9] = [
    Corpus::LibriSpeech,
    Corpus::Arctic,
    Corpus::CommonVoice,
    Corpus::Prompts(Language::English),
    Corpus::Prompts(Language::Spanish),
    Corpus::Prompts(Language::French),
    Corpus::SpeechOcean,
    Corpus::German,
    Corpus::OtherLanguages,
];

impl Timing {
    /// The first six sets.
    pub const CORE: Self = Self { file: "phone-times", sets: ALL_SETS.split_at(6).0 };
    pub const ALL: Self = Self { file: "phone-times-all", sets: &ALL_SETS };
}

/// The phone times of each utterance of a [`Timing`]'s sets, in order.
#[derive(Serialize, Deserialize)]
struct PhoneTimes(Vec<Vec<Segment>>);

impl Stored for PhoneTimes {
    const KIND: [u8; 2] = *b"PT";
    const NAME: &str = "list of phone times";
    const VERSION: u32 = 1;
}

/// An utterance whose phones are timed.
pub struct TimedUtterance {
    pub set: Corpus,
    pub utterance: Utterance,
    segments: Vec<Segment>,
}

impl TimedUtterance {
    pub fn into_take(self) -> Take {
        Take { samples: self.utterance.samples, segments: self.segments }
    }
}

impl Recipe {
    fn read_speech(&self, set: Corpus) -> Result<Vec<Utterance>, Error> {
        let transcribed = |name: &str| corpus::transcribed(&self.data.join(name));
        match set {
            Corpus::LibriSpeech => transcribed("librispeech-train"),
            Corpus::Arctic => transcribed("arctic"),
            Corpus::CommonVoice => transcribed("common-voice"),
            Corpus::Prompts(language) => corpus::prompts(&self.work.join("speech"), language),
            Corpus::SpeechOcean => transcribed("speechocean"),
            Corpus::German => transcribed("german"),
            Corpus::OtherLanguages => corpus::pronounced(
                &self.data.join("common-voice-more"),
                &self.work.join("other-languages.tsv"),
            ),
        }
    }

    /// The times that are kept at `path`, or new ones, which are then kept there.
    fn phone_times(&self, path: PathBuf, speech: &[&Utterance], report: Report) -> Result<PhoneTimes, Error> {
        if !path.exists() {
            let pronouncers: Vec<_> = Language::ALL
                .into_iter()
                .map(|language| self.pronouncer(language))
                .collect::<Result<_, _>>()?;
            PhoneTimes(gmm::time_phones(speech, &pronouncers, report)?).save(&path)?;
        }
        let times = PhoneTimes::load(&path)?;
        if times.0.len() != speech.len() {
            return Err(Error::StalePhoneTimes { path, timed: times.0.len(), found: speech.len() });
        }
        Ok(times)
    }

    pub(super) fn timed_speech(&self, timing: Timing, report: Report) -> Result<Vec<TimedUtterance>, Error> {
        let mut speech = Vec::new();
        for &set in timing.sets {
            speech.extend(self.read_speech(set)?.into_iter().map(|utterance| (set, utterance)));
        }
        let utterances: Vec<&Utterance> = speech.iter().map(|(_, utterance)| utterance).collect();
        let PhoneTimes(times) = self.phone_times(self.work.join(timing.file), &utterances, report)?;
        let timed = |((set, utterance), segments)| TimedUtterance { set, utterance, segments };
        Ok(speech.into_iter().zip(times).map(timed).collect())
    }
}
