//! Singer identification on MIR-1K, with each singer's songs held out in turn.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use cantus::singer::{Preparation, Singers, SingersParams, Timbre, TimbreExtractor};
use cantus::{Audio, Method, Ranking};
use cantus_benches::{Clip, header, mean, percent, row};
use rayon::prelude::*;

use crate::open_set::{self, Trial};

const FOLDS: usize = 4;

type Examples<'a> = Vec<(&'a Timbre, &'a str)>;

/// The clips, and the fold in which each is tested.
struct Experiment<'a> {
    clips: &'a [Clip],
    folds: Vec<usize>,
    extractor: TimbreExtractor,
}

impl<'a> Experiment<'a> {
    fn new(clips: &'a [Clip]) -> Result<Self> {
        let fold = |clip: &Clip| {
            let earlier = clips.iter().filter(|other| other.singer == clip.singer && other.song < clip.song);
            earlier.map(|other| &other.song).collect::<BTreeSet<_>>().len() % FOLDS
        };
        Ok(Self { clips, folds: clips.iter().map(fold).collect(), extractor: TimbreExtractor::new()? })
    }

    /// The timbre of the audio that is made for each clip's index.
    fn timbres(
        &self,
        preparation: Preparation,
        audio: impl Fn(usize) -> Result<Audio> + Sync,
    ) -> Result<Vec<Timbre>> {
        let timbre = |index| Ok(self.extractor.timbre(&audio(index)?, preparation)?);
        (0..self.clips.len()).into_par_iter().map(timbre).collect()
    }

    /// The timbres with the voice `level` decibels above its backing.
    fn mixed(&self, preparation: Preparation, level: f32) -> Result<Vec<Timbre>> {
        self.timbres(preparation, |index| self.clips[index].mixed(Some(level)))
    }

    /// A clip's voice at 0 dB over the backing of another singer's clip.
    fn over_other_backing(&self, index: usize) -> Result<Audio> {
        let mut clip = self.clips[index].clone();
        let other = &self.clips[(index + self.clips.len() / 3) % self.clips.len()].backing;
        let samples = other.samples().iter().cycle().take(clip.voice.frames()).copied().collect();
        clip.backing = Audio::new(samples, 1, other.rate())?;
        clip.mixed(Some(0.0))
    }

    /// For each fold, the model that `learn` makes of the other folds.
    fn models(
        &self,
        timbres: &[Timbre],
        learn: impl Fn(Examples) -> Result<Singers> + Sync,
    ) -> Result<Vec<Singers>> {
        let without = |fold: usize| {
            let others = (0..self.clips.len()).filter(|&index| self.folds[index] != fold);
            learn(others.map(|index| (&timbres[index], self.clips[index].singer.as_str())).collect())
        };
        (0..FOLDS).into_par_iter().map(without).collect()
    }

    /// Each clip's ranking by the model of its fold.
    fn trials(&self, models: &[Singers], timbres: &[Timbre]) -> Result<Vec<Trial>> {
        let trial = |index: usize| {
            let model = &models[self.folds[index]];
            let singer = &self.clips[index].singer;
            let truth = if model.names().contains(singer) { singer } else { Ranking::UNKNOWN };
            Ok(Trial { truth: truth.into(), ranking: model.identify(&timbres[index])? })
        };
        (0..self.clips.len()).into_par_iter().map(trial).collect()
    }

    /// Whether a singer is in the first half, by name.
    fn is_in_first_half(&self, singer: &str) -> bool {
        let names: BTreeSet<&str> = self.clips.iter().map(|clip| clip.singer.as_str()).collect();
        names.range(..singer).count() < names.len() / 2
    }
}

pub fn print_default(data: &Path, clips: &[Clip]) -> Result<()> {
    let experiment = Experiment::new(clips)?;
    let params = SingersParams::default();
    let learn_all = |examples: Examples| Ok(params.fit(&examples)?);
    let solo = experiment.timbres(params.preparation, |index| Ok(clips[index].voice.clone()))?;
    let even = experiment.mixed(params.preparation, 0.0)?;
    let quiet = experiment.mixed(params.preparation, -5.0)?;
    let swapped = experiment.timbres(params.preparation, |index| experiment.over_other_backing(index))?;
    let solo_models = experiment.models(&solo, learn_all)?;
    let even_models = experiment.models(&even, learn_all)?;
    let grown_models = experiment.models(&even, |examples| {
        let (first, later): (Examples, Examples) =
            examples.into_iter().partition(|(_, singer)| experiment.is_in_first_half(singer));
        let mut singers = params.fit(&first)?;
        singers.add(&later)?;
        Ok(singers)
    })?;

    open_set::begin("Singer, right answers");
    for (name, models, timbres) in [
        ("Solo", &solo_models, &solo),
        ("0 dB", &even_models, &even),
        ("-5 dB", &experiment.models(&quiet, learn_all)?, &quiet),
        ("Learned solo, tested at 0 dB", &solo_models, &even),
        ("Learned at 0 dB, tested over another singer's backing", &even_models, &swapped),
        ("0 dB, half of the singers added later", &grown_models, &even),
    ] {
        open_set::print(name, &experiment.trials(models, timbres)?);
    }
    let backings = experiment.timbres(params.preparation, |index| Ok(clips[index].backing.clone()))?;
    let mut voiceless = experiment.trials(&even_models, &backings)?;
    for trial in &mut voiceless {
        trial.truth = Ranking::NO_VOICE.into();
    }
    open_set::print("Backings alone called none", &voiceless);

    let outsiders = outsiders(data, &experiment.extractor, params.preparation)?;
    open_set::begin("Five singers learned, right answers");
    print_strangers(&experiment, "Solo", &solo, &outsiders)?;
    print_strangers(&experiment, "0 dB", &even, &outsiders)
}

/// Solo singers from another set, if the data folder has it.
fn outsiders(data: &Path, extractor: &TimbreExtractor, preparation: Preparation) -> Result<Vec<Timbre>> {
    if !data.join("sung-gtsinger").is_dir() {
        return Ok(Vec::new());
    }
    let clips = cantus_benches::clips(data, "sung-gtsinger", |_| true)?;
    clips.par_iter().map(|(_, audio)| Ok(extractor.timbre(audio, preparation)?)).collect()
}

/// Learns each half of the singers in turn, so that the other half are strangers.
fn print_strangers(
    experiment: &Experiment,
    condition: &str,
    timbres: &[Timbre],
    outsiders: &[Timbre],
) -> Result<()> {
    for (half, is_first) in [("first five", true), ("other five", false)] {
        let models = experiment.models(timbres, |mut examples| {
            examples.retain(|(_, singer)| experiment.is_in_first_half(singer) == is_first);
            Ok(SingersParams::default().fit(&examples)?)
        })?;
        let (strangers, known): (Vec<Trial>, Vec<Trial>) = experiment
            .trials(&models, timbres)?
            .into_iter()
            .partition(|trial| trial.truth == Ranking::UNKNOWN);
        open_set::print(&format!("{condition}, {half}: known singers"), &known);
        open_set::print(&format!("{condition}, {half}: strangers"), &strangers);

        let mut trials = Vec::new();
        for (timbre, model) in outsiders.iter().zip(models.iter().cycle()) {
            trials.push(Trial { truth: Ranking::UNKNOWN.into(), ranking: model.identify(timbre)? });
        }
        if !trials.is_empty() {
            open_set::print(&format!("{condition}, {half}: strangers from GTSinger"), &trials);
        }
    }
    Ok(())
}

pub fn print_thesis(clips: &[Clip]) -> Result<()> {
    let experiment = Experiment::new(clips)?;
    let classifiers = ["lda", "qda", "gmm", "kl", "kl-song", "knn", "svm"];
    header(["Voice level, separation"].into_iter().chain(classifiers));
    for level in [-5.0, 0.0, 10.0, 30.0] {
        for (name, separation) in [("none", None), ("sinusoidal", Some(Method::Sinusoidal))] {
            let mut params = SingersParams::paper();
            params.preparation.separation = separation;
            let timbres = experiment.mixed(params.preparation, level)?;
            let mut cells = Vec::new();
            for classifier in classifiers {
                params.classifier = Some(classifier.parse()?);
                let models = experiment.models(&timbres, |examples| Ok(params.fit(&examples)?))?;
                let is_right = |trial: &Trial| f64::from(trial.ranking.closed_set_label() == trial.truth);
                cells.push(percent(mean(experiment.trials(&models, &timbres)?.iter().map(is_right))));
            }
            row(&format!("{level} dB, {name}"), cells);
        }
    }
    Ok(())
}
