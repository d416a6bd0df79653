//! Which data goes into the shipped models, and how often.

use std::path::PathBuf;

use cantus::Stored;
use cantus_lyrics::{Language, Lexicon, Pronouncer};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::augment::{Backings, Instruments, Part, Studio, Style, Track, Voices};
use crate::corpus::{self, Utterance};
use crate::take::{Segment, Take};
use crate::{Dice, Error, Report, gmm, lexicon};

/// The pieces of ten seconds that the made-up band plays, of each part.
const BAND_PIECES: usize = 900;

/// The folders of a training run.
#[derive(Debug, Clone)]
pub struct Recipe {
    /// The data sets.
    pub data: PathBuf,
    /// What `fetch-debian` gathered. Intermediate results are kept here too.
    pub work: PathBuf,
    /// Where the models go.
    pub models: PathBuf,
    /// Leaves out the speakers of [`corpus::is_held_out`], to measure on them.
    pub hold_out: bool,
}

/// The phone times of all speech, in the order of [`Recipe::speech`].
#[derive(Serialize, Deserialize)]
struct PhoneTimes(Vec<Vec<Segment>>);

impl Stored for PhoneTimes {
    const KIND: [u8; 2] = *b"PT";
    const NAME: &str = "list of phone times";
    const VERSION: u32 = 1;
}

impl Recipe {
    const VOICE_FORWARD: Style = Style { solo_share: 0.22, band_level: (-11.0, 3.0), ..Style::POP };

    fn lexicon_path(&self, language: Language) -> PathBuf {
        self.models.join(language.code()).with_extension("lexicon")
    }

    pub(crate) fn pronouncer(&self, language: Language) -> Result<Pronouncer, Error> {
        Ok(Pronouncer::new(Lexicon::load(self.lexicon_path(language))?))
    }

    /// Builds and saves the lexicon of every language.
    pub fn lexicons(&self, report: Report) -> Result<(), Error> {
        for (language, source) in
            Language::ALL.into_iter().zip(["cmudict.dict", "es.dict", "fr.dict", "de.tsv"])
        {
            lexicon::build(language, &self.work.join(source), report)?.save(self.lexicon_path(language))?;
        }
        Ok(())
    }

    /// Each set of speech, with its share of the training clips.
    fn speech(&self) -> Result<Vec<(Vec<Utterance>, f32)>, Error> {
        let set = |name: &str| corpus::transcribed(&self.data.join(name));
        let prompts = |language| corpus::prompts(&self.work.join("speech"), language);
        Ok(vec![
            (set("librispeech-train")?, 0.42),
            (set("arctic")?, 0.08),
            (set("common-voice")?, 0.14),
            (prompts(Language::English)?, 0.01),
            (prompts(Language::Spanish)?, 0.05),
            (prompts(Language::French)?, 0.05),
        ])
    }

    /// Times the phones of all speech with models trained on it, and keeps the times in the work folder.
    pub fn time_phones(&self, report: Report) -> Result<(), Error> {
        let pronouncers = Language::ALL
            .into_iter()
            .map(|language| self.pronouncer(language))
            .collect::<Result<Vec<_>, Error>>()?;
        let sets = self.speech()?;
        let all: Vec<&Utterance> = sets.iter().flat_map(|set| &set.0).collect();
        Ok(PhoneTimes(gmm::time_phones(&all, &pronouncers, report)?).save(self.work.join("phone-times"))?)
    }

    /// Speech and labelled singing, in all languages or in one.
    fn voices(&self, language: Option<Language>) -> Result<Vec<Voices>, Error> {
        let mut times = PhoneTimes::load(self.work.join("phone-times"))?.0.into_iter();
        let mut voices = Vec::new();
        for (utterances, weight) in self.speech()? {
            let takes = utterances
                .into_iter()
                .zip(&mut times)
                .filter(|(utterance, _)| !(self.hold_out && corpus::is_held_out(&utterance.speaker)))
                .filter(|(utterance, _)| language.is_none_or(|language| language == utterance.language))
                .map(|(utterance, segments)| Take { samples: utterance.samples, segments });
            voices.push(Voices { takes: takes.collect(), weight, resung: 0.82 });
        }
        voices.push(Voices {
            takes: corpus::timed(&self.data.join("sung-ngyy"))?,
            weight: 0.21,
            resung: 0.25,
        });
        Ok(voices)
    }

    fn makam(&self, weight: f32) -> Result<Voices, Error> {
        Ok(Voices { takes: corpus::unlabelled(&self.data.join("sung-makam"))?, weight, resung: 0.0 })
    }

    /// The studio that the aligner's models and the voice model are trained in.
    pub fn studio(&self) -> Result<Studio, Error> {
        self.with_band(
            self.voices(None)?.into_iter().chain([self.makam(0.04)?]).collect(),
            &[Part::Lead],
            Style::POP,
        )
    }

    /// The recogniser's studio: English alone, with the voice further forward.
    pub fn english_studio(&self) -> Result<Studio, Error> {
        let mut voices = self.voices(Some(Language::English))?;
        // Few of Common Voice's sentences are English.
        voices[2].weight /= 3.0;
        self.with_band(voices, &[Part::Lead], Self::VOICE_FORWARD)
    }

    /// The language identifier's studio: the four languages more nearly alike.
    pub fn language_studio(&self) -> Result<Studio, Error> {
        let mut voices = self.voices(None)?;
        for (kind, weight) in voices.iter_mut().zip([0.26, 0.03, 0.36, 0.01, 0.13, 0.11, 0.1]) {
            (kind.weight, kind.resung) = (weight, kind.resung.min(0.6));
        }
        self.with_band(voices, &[Part::Lead], Self::VOICE_FORWARD)
    }

    /// The detector's studio: more real singing, longer notes, plainer recordings and traditional instruments.
    pub fn detector_studio(&self) -> Result<Studio, Error> {
        let mut voices = self.voices(None)?;
        voices.last_mut().into_iter().for_each(|sung| sung.weight *= 1.6);
        voices.push(self.makam(0.15)?);
        let style = Style {
            band_level: (-6.0, 8.0),
            lone_lead_share: 0.08,
            dry_share: 0.4,
            mono_share: 0.5,
            last_note: (0.4, 3.5),
            ..Style::POP
        };
        self.with_band(voices, &[Part::Lead, Part::Folk], style)
    }

    fn with_band(&self, voices: Vec<Voices>, leads: &[Part], style: Style) -> Result<Studio, Error> {
        let mut backings = Vec::new();
        for package in corpus::entries(&self.work.join("music"))? {
            let tracks: Vec<Track> = corpus::entries(&package)?
                .par_iter()
                .map(|path| Track::read(path))
                .collect::<Result<_, _>>()?;
            // Between an equal share for each package and one for each track.
            backings.push(Backings { weight: (tracks.len() as f32).sqrt(), tracks });
        }
        let recorded: f32 = backings.iter().map(|kind| kind.weight).sum();
        backings.push(Backings { tracks: self.band(Part::Accompaniment)?, weight: recorded * 0.4 });
        let leads = leads.iter().map(|&part| self.band(part)).collect::<Result<Vec<_>, _>>()?;
        let mut studio = Studio::new(voices, backings, leads.into_iter().flatten().collect())?;
        studio.style = style;
        Ok(studio)
    }

    /// Plays the band's pieces, or reads them from an earlier run.
    fn band(&self, part: Part) -> Result<Vec<Track>, Error> {
        let name = format!("{part:?}").to_lowercase();
        let folder = self.work.join(&name);
        std::fs::create_dir_all(&folder)?;
        let instruments = Instruments::read(&self.work.join("instruments.sf2"))?;
        let piece = |index: usize| {
            let path = folder.join(format!("{index}.wav"));
            if !path.exists() {
                let mut wav = std::io::Cursor::new(Vec::new());
                instruments.play(part, 10.0, &mut Dice::new(&name, index))?.write_wav(&mut wav)?;
                cantus::store::write_whole(&path, wav.get_ref())?;
            }
            Track::read(&path)
        };
        (0..BAND_PIECES).into_par_iter().map(piece).collect()
    }
}
