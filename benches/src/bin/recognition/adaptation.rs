//! What each kind of adaptation does to a model of speech.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::adapt::{AdaptationParams, Sung};
use cantus::eval::{Edits, grouped_folds};
use cantus::lm::Model;
use cantus::lyrics::Phone;
use cantus::{Audio, Input, Listener, Transcriber};
use cantus_benches::{Row, clips, header, row};
use rayon::prelude::*;

use crate::sets::{Clip, Tokens, as_in_paper, cells, edits, listen};

const SINGLE_PASSES: [&str; 9] =
    ["mllr", "cmllr:diagonal", "cmllr:block", "cmllr", "cmllr:3", "cmllr:8", "cmllr:22", "cmllr:tree", "map"];
/// Playing clips at these speeds, in percent, moves their formants to where those of other singers lie.
const SPEEDS: [u32; 6] = [75, 85, 90, 100, 110, 120];
const FOLDS: usize = 5;

/// A labelled clip, played at a speed in percent.
fn with_phones(row: &Row, audio: &Audio, speed: u32) -> Result<Sung> {
    let input = Input::from_f32(audio.samples(), audio.channels(), audio.rate() * speed / 100);
    Ok(Sung::with_phones(input, &Phone::sequence(&row.phone_names().join(" ")))?)
}

/// The singer who is adapted to, and not tested on.
pub struct OtherSinger {
    pub as_sung: Vec<Sung>,
    at_six_speeds: Vec<Sung>,
}

impl OtherSinger {
    pub fn read(data: &Path) -> Result<Self> {
        let clips = clips(data, "sung-ngyy", |_| true)?;
        let played_at = |speeds: &[u32]| {
            let play = |(index, (row, audio)): (usize, &(Row, Audio))| {
                with_phones(row, audio, speeds[index % speeds.len()])
            };
            clips.par_iter().enumerate().map(play).collect::<Result<Vec<_>>>()
        };
        Ok(Self { as_sung: played_at(&[100])?, at_six_speeds: played_at(&SPEEDS)? })
    }
}

/// Phone recognition with a bigram on the labelled clips.
pub struct Experiment<'a> {
    pub speech: &'a AcousticModel,
    pub bigram: &'a Arc<Model>,
    pub clips: &'a [Clip],
}

impl Experiment<'_> {
    fn recogniser(&self, model: &AcousticModel) -> Result<Transcriber> {
        Ok(as_in_paper(Transcriber::of_phones(model.clone(), self.bigram.clone())?))
    }

    fn test(&self, model: &AcousticModel, clips: Vec<&Clip>) -> Result<Edits> {
        edits(&self.recogniser(model)?, Tokens::Phones, &listen(&Listener::from(model.clone()), clips)?)
    }

    fn print_adapted(&self, name: &str, params: &AdaptationParams, singing: &[Sung]) -> Result<()> {
        let model = params.fit(self.speech, &Vec::from_iter(singing))?;
        row(name, cells(self.test(&model, Vec::from_iter(self.clips))?));
        Ok(())
    }

    /// Adapts to the test singer's other songs. `singing` is each clip's.
    fn print_by_folds(&self, name: &str, params: &AdaptationParams, singing: &[Sung]) -> Result<()> {
        let songs: Vec<&String> = self.clips.iter().map(|clip| &clip.row.song).collect();
        let mut results = Vec::new();
        for fold in grouped_folds(&songs, FOLDS)? {
            let training: Vec<&Sung> = fold.train.iter().map(|&clip| &singing[clip]).collect();
            let test = fold.test.iter().map(|&clip| &self.clips[clip]).collect();
            results.push(self.test(&params.fit(self.speech, &training)?, test)?);
        }
        row(name, cells(results.into_iter().sum()));
        Ok(())
    }

    pub fn print(&self, other: &OtherSinger) -> Result<()> {
        header(["Adaptation, solo phones with a bigram", "Correct", "Accuracy"]);
        row("None", cells(self.test(self.speech, Vec::from_iter(self.clips))?));
        for pass in SINGLE_PASSES {
            let params = AdaptationParams::new(vec![pass.parse()?]);
            self.print_adapted(&format!("`{pass}`, to another singer"), &params, &other.as_sung)?;
        }
        let paper = AdaptationParams::paper();
        let presets = [("The paper's two passes", &paper), ("Default passes", &AdaptationParams::default())];
        for (whom, singing) in
            [("another singer", &other.as_sung), ("that singer at six speeds", &other.at_six_speeds)]
        {
            for (name, params) in presets {
                self.print_adapted(&format!("{name}, to {whom}"), params, singing)?;
            }
        }

        let labelled = self.clips.par_iter().map(|clip| with_phones(&clip.row, &clip.audio, 100));
        let labelled: Vec<Sung> = labelled.collect::<Result<_>>()?;
        for (name, params) in presets {
            self.print_by_folds(&format!("{name}, to the singer's other songs"), params, &labelled)?;
        }
        let first_pass = self.recogniser(self.speech)?;
        let decoded = self.clips.par_iter().map(|clip| Sung::decoded(&clip.audio, &first_pass));
        let decoded: Vec<Sung> = decoded.collect::<Result<_, _>>()?;
        let name = "The paper's two passes, to the singer's other songs, from a first decoding";
        self.print_by_folds(name, &paper, &decoded)
    }
}
