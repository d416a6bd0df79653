//! Singing detection, scored frame by frame.

use std::path::Path;

use anyhow::Result;
use cantus::detect::{DetectorParams, Segment, Segments};
use cantus::eval::{Confusion, cross_database, grouped_folds};
use cantus::{Audio, Detector, Recording, Stored};
use cantus_benches::{Clip, LABEL_SECONDS, decode, header, percent, row, songs};
use rayon::prelude::*;

/// A recording, where it has singing, and the song or singer that must not be split between folds.
struct Labelled {
    audio: Audio,
    truth: Segments,
    group: String,
}

fn labelled_songs(data: &Path) -> Result<Vec<Labelled>> {
    let label = |song: cantus_benches::Song| {
        Ok(Labelled { audio: decode(&song.path)?, truth: song.voice_activity(), group: song.name })
    };
    songs(data)?.into_par_iter().map(label).collect()
}

fn labelled_clips(clips: &[Clip], level: f32) -> Result<Vec<Labelled>> {
    let label = |clip: &Clip| {
        let edge = |frame: usize| (frame as f64 + 0.5) * LABEL_SECONDS;
        let frames = clip.vocal.iter().enumerate().map(|(at, &vocal)| Segment {
            start: edge(at),
            end: edge(at + 1),
            vocal,
        });
        Ok(Labelled {
            audio: clip.mixed(Some(level))?,
            truth: Segments(frames.collect()),
            group: clip.singer.clone(),
        })
    };
    clips.iter().map(label).collect()
}

/// The true and the detected class of every frame.
#[derive(Default)]
struct Frames {
    truth: Vec<bool>,
    found: Vec<bool>,
}

impl Frames {
    fn add(&mut self, detector: &Detector, set: &[&Labelled]) -> Result<()> {
        let detected: Vec<Segments> =
            set.par_iter().map(|item| detector.detect(&item.audio)).collect::<Result<_, _>>()?;
        for (item, found) in set.iter().zip(detected) {
            let count = (item.audio.seconds() / LABEL_SECONDS) as usize - 1;
            self.truth.extend(item.truth.sampled(LABEL_SECONDS, LABEL_SECONDS, count));
            self.found.extend(found.sampled(LABEL_SECONDS, LABEL_SECONDS, count));
        }
        Ok(())
    }

    fn confusion(&self) -> Result<Confusion<bool>> {
        Ok(Confusion::new(&self.truth, &self.found)?)
    }
}

fn test(detector: &Detector, set: &[&Labelled]) -> Result<Confusion<bool>> {
    let mut frames = Frames::default();
    frames.add(detector, set)?;
    frames.confusion()
}

pub fn print_default(data: &Path, clips: &[Clip], model: Option<&Path>) -> Result<()> {
    let detector = match model {
        Some(path) => Detector::load(path)?,
        None => Detector::new()?,
    };
    header(["Detection", "Accuracy", "Precision", "Recall", "F-score"]);
    let mut sets = vec![("MIR-1K at 0 dB", labelled_clips(clips, 0.0)?)];
    if data.join("songs").is_dir() {
        sets.push(("Songs", labelled_songs(data)?));
    }
    for (name, set) in sets {
        let all = test(&detector, &Vec::from_iter(&set))?;
        row(name, [all.accuracy(), all.precision(&true), all.recall(&true), all.f_score(&true)].map(percent));
    }
    let backing = |clip: &Clip| Labelled {
        audio: clip.backing.clone(),
        truth: Segments::default(),
        group: clip.singer.clone(),
    };
    let backings: Vec<Labelled> = clips.iter().map(backing).collect();
    let accuracy = test(&detector, &Vec::from_iter(&backings))?.accuracy();
    row("MIR-1K's backings alone", [percent(accuracy), String::new(), String::new(), String::new()]);
    Ok(())
}

fn train(params: &DetectorParams, set: &[&Labelled]) -> Result<Detector> {
    let recordings: Vec<_> =
        set.iter().map(|item| (Recording::from(&item.audio), item.truth.clone())).collect();
    Ok(params.fit(&recordings)?)
}

/// The accuracy over two folds of a set's groups.
fn cross_validated(params: &DetectorParams, set: &[&Labelled]) -> Result<f64> {
    let groups: Vec<&String> = set.iter().map(|item| &item.group).collect();
    let items = |indices: &[usize]| indices.iter().map(|&index| set[index]).collect::<Vec<_>>();
    let mut frames = Frames::default();
    for fold in grouped_folds(&groups, 2)? {
        frames.add(&train(params, &items(&fold.train))?, &items(&fold.test))?;
    }
    Ok(frames.confusion()?.accuracy())
}

pub fn print_paper(data: &Path, clips: &[Clip]) -> Result<()> {
    let sets = [labelled_songs(data)?, labelled_clips(clips, 0.0)?];
    let sets = sets.each_ref().map(Vec::from_iter);
    let paper_with = |classifier: &str| {
        let mut params = DetectorParams::paper();
        params.chain.method = classifier.parse()?;
        anyhow::Ok(params)
    };
    header(["Trained detector", "Songs, 2 folds", "MIR-1K, 2 folds", "Songs to MIR-1K", "MIR-1K to songs"]);
    for (name, params) in [
        ("Paper's chain, `knn`", paper_with("knn")?),
        ("Paper's chain, `svm`", paper_with("svm")?),
        ("Paper's chain, `gmm`", DetectorParams::paper()),
        ("On top of the network", DetectorParams::on_top_of(&Detector::new()?)?),
    ] {
        let mut accuracies = Vec::new();
        for set in &sets {
            accuracies.push(cross_validated(&params, set)?);
        }
        let accuracy = |detector: &Detector, set: &Vec<&Labelled>| Ok(test(detector, set)?.accuracy());
        let across = cross_database(&sets, |set| train(&params, set), accuracy)?;
        accuracies.extend(across.into_iter().flatten());
        row(name, accuracies.into_iter().map(percent));
    }
    Ok(())
}
