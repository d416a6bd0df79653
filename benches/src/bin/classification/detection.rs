use std::path::Path;

use anyhow::Result;
use cantus::detect::{DetectorParams, Segment, Segments};
use cantus::eval::{Confusion, cross_database, grouped_folds};
use cantus::{Audio, Detector, Recording, Stored};
use cantus_benches::{Clip, LABEL_SECONDS, decode, header, mean, percent, row, songs};
use rayon::prelude::*;

/// Shorter gaps between words count as sung.
const CLOSED_GAP: f64 = 0.5;

struct Labelled {
    audio: Audio,
    truth: Segments,
    group: String,
}

fn labelled_songs(data: &Path) -> Result<Vec<Labelled>> {
    let label = |song: cantus_benches::Song| {
        let next_starts = song.words.iter().skip(1).map(|next| next.start).chain([f64::MAX]);
        let sung = song.words.iter().zip(next_starts).map(|(word, next)| Segment {
            start: word.start,
            end: if next - word.end < CLOSED_GAP { word.end.max(next) } else { word.end },
            vocal: true,
        });
        Ok(Labelled { audio: decode(&song.path)?, truth: Segments(sung.collect()), group: song.name })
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
fn frames(detector: &Detector, set: &[&Labelled]) -> Result<Vec<(bool, bool)>> {
    let compare = |item: &&Labelled| {
        let count = (item.audio.seconds() / LABEL_SECONDS) as usize - 1;
        let [truth, found] = [&item.truth, &detector.detect(&item.audio)?]
            .map(|segments| segments.sampled(LABEL_SECONDS, LABEL_SECONDS, count));
        Ok(truth.into_iter().zip(found).collect::<Vec<_>>())
    };
    Ok(set.par_iter().map(compare).collect::<Result<Vec<_>>>()?.concat())
}

fn confusion(frames: Vec<(bool, bool)>) -> Result<Confusion<bool>> {
    let (truth, found): (Vec<_>, Vec<_>) = frames.into_iter().unzip();
    Ok(Confusion::new(&truth, &found)?)
}

pub fn print_default(data: &Path, clips: &[Clip], model: Option<&Path>) -> Result<()> {
    let detector = model.map_or_else(Detector::new, |path| Ok(Detector::load(path)?))?;
    header(["Detection", "Accuracy", "Precision", "Recall", "F-score"]);
    let mut sets = vec![("MIR-1K at 0 dB", labelled_clips(clips, 0.0)?)];
    if data.join("songs").is_dir() {
        sets.push(("Songs", labelled_songs(data)?));
    }
    for (name, set) in sets {
        let all = confusion(frames(&detector, &set.iter().collect::<Vec<_>>())?)?;
        row(name, [all.accuracy(), all.precision(&true), all.recall(&true), all.f_score(&true)].map(percent));
    }
    let silent = |clip: &Clip| Labelled {
        audio: clip.backing.clone(),
        truth: Segments::default(),
        group: String::new(),
    };
    let backings: Vec<Labelled> = clips.iter().map(silent).collect();
    let right = frames(&detector, &backings.iter().collect::<Vec<_>>())?
        .into_iter()
        .map(|(_, found)| f64::from(!found));
    row("MIR-1K's backings alone", [percent(mean(right)), String::new(), String::new(), String::new()]);
    Ok(())
}

pub fn print_paper(data: &Path, clips: &[Clip]) -> Result<()> {
    let sets = [labelled_songs(data)?, labelled_clips(clips, 0.0)?];
    let sets = sets.each_ref().map(|set| set.iter().collect::<Vec<_>>());
    let paper = |name: &str| {
        let mut params = DetectorParams::paper();
        params.chain.method = if name == "gmm" { params.chain.method } else { name.parse()? };
        Ok((format!("Paper's chain, `{name}`"), params))
    };
    let mut systems = ["knn", "svm", "gmm"].into_iter().map(paper).collect::<Result<Vec<_>>>()?;
    systems.push(("On top of the network".into(), DetectorParams::on_top_of(&Detector::new()?)?));
    header(["Trained detector", "Songs, 2 folds", "MIR-1K, 2 folds", "Songs to MIR-1K", "MIR-1K to songs"]);
    for (name, params) in systems {
        let train = |set: &Vec<&Labelled>| {
            Ok(params.fit(
                &set.iter()
                    .map(|item| (Recording::from(&item.audio), item.truth.clone()))
                    .collect::<Vec<_>>(),
            )?)
        };
        let within = |set: &Vec<&Labelled>| {
            let pick = |items: Vec<usize>| items.into_iter().map(|item| set[item]).collect::<Vec<_>>();
            let folds = grouped_folds(&set.iter().map(|item| &item.group).collect::<Vec<_>>(), 2)?;
            let tested = folds.into_iter().map(|fold| frames(&train(&pick(fold.train))?, &pick(fold.test)));
            Ok(confusion(tested.collect::<Result<Vec<_>>>()?.concat())?.accuracy())
        };
        let across = cross_database(&sets, train, |detector, set| {
            anyhow::Ok(confusion(frames(detector, set)?)?.accuracy())
        })?;
        row(
            &name,
            sets.iter()
                .map(within)
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .chain(across.into_iter().flatten())
                .map(percent),
        );
    }
    Ok(())
}
