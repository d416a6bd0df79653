use std::collections::BTreeSet;

use anyhow::Result;
use cantus::singer::{LEAST_KNOWN_SCORE, Preparation, Singers, SingersParams, Timbre, TimbreExtractor};
use cantus::{Audio, Method, Ranking};
use cantus_benches::{Clip, header, mean, percent, row};
use rayon::prelude::*;

/// Each singer's songs are held out in turn.
const FOLDS: usize = 4;

fn timbres(
    clips: &[Clip],
    preparation: Preparation,
    audio: impl Fn(usize) -> Result<Audio> + Sync,
) -> Result<Vec<Timbre>> {
    let extractor = TimbreExtractor::new()?;
    (0..clips.len()).into_par_iter().map(|index| Ok(extractor.timbre(&audio(index)?, preparation)?)).collect()
}

fn fold_of(clips: &[Clip], clip: &Clip) -> usize {
    let earlier = clips.iter().filter(|other| other.singer == clip.singer && other.song < clip.song);
    earlier.map(|other| &other.song).collect::<BTreeSet<_>>().len() % FOLDS
}

/// Each clip's ranking by a model that `learn` made from the other folds.
fn rankings(
    clips: &[Clip],
    [train, test]: [&[Timbre]; 2],
    learn: impl Fn(Vec<(&Timbre, &str)>) -> Result<Singers> + Sync,
) -> Result<Vec<Ranking>> {
    let folds: Vec<usize> = clips.iter().map(|clip| fold_of(clips, clip)).collect();
    let without = |fold| {
        learn(
            (0..clips.len())
                .filter(|&at| folds[at] != fold)
                .map(|at| (&train[at], &*clips[at].singer))
                .collect(),
        )
    };
    let models: Vec<Singers> = (0..FOLDS).into_par_iter().map(without).collect::<Result<_>>()?;
    test.par_iter().zip(&folds).map(|(timbre, &fold)| Ok(models[fold].identify(timbre)?)).collect()
}

fn accuracy(clips: &[Clip], rankings: &[Ranking]) -> String {
    percent(mean(clips.iter().zip(rankings).map(|(clip, ranking)| f64::from(ranking.label() == clip.singer))))
}

pub fn print_default(clips: &[Clip]) -> Result<()> {
    let params = SingersParams::default();
    let at = |level| timbres(clips, params.preparation, |index| clips[index].mixed(Some(level)));
    let (solo, even) =
        (timbres(clips, params.preparation, |index| Ok(clips[index].voice.clone()))?, at(0.0)?);
    let quiet = at(-5.0)?;
    let swapped = timbres(clips, params.preparation, |index| {
        let (clip, other) = (&clips[index], &clips[(index + clips.len() / 3) % clips.len()].backing);
        let samples = other.samples().iter().cycle().take(clip.voice.frames()).copied().collect();
        Clip { backing: Audio::new(samples, 1, other.rate())?, ..clip.clone() }.mixed(Some(0.0))
    })?;
    header(["Singer", "Right"]);
    let cases = [
        ("Solo", [&solo, &solo]),
        ("0 dB", [&even, &even]),
        ("-5 dB", [&quiet, &quiet]),
        ("Learned solo, tested at 0 dB", [&solo, &even]),
        ("Learned at 0 dB, tested over another singer's backing", [&even, &swapped]),
    ];
    for (name, [train, test]) in cases {
        row(name, [accuracy(clips, &rankings(clips, [train, test], |examples| Ok(params.fit(&examples)?))?)]);
    }

    let names: Vec<&str> =
        clips.iter().map(|clip| &*clip.singer).collect::<BTreeSet<_>>().into_iter().collect();
    let is_first = |name: &str| name < names[names.len() / 2];
    let grown = rankings(clips, [&even, &even], |examples| {
        let (first, later): (Vec<_>, Vec<_>) = examples.into_iter().partition(|example| is_first(example.1));
        let mut singers = params.fit(&first)?;
        singers.add(&later)?;
        Ok(singers)
    })?;
    row("0 dB, half of the singers added later", [accuracy(clips, &grown)]);
    let half = rankings(clips, [&even, &even], |mut examples| {
        examples.retain(|example| is_first(example.1));
        Ok(params.fit(&examples)?)
    })?;
    for (name, known) in
        [("0 dB, known singers not called unknown", true), ("0 dB, strangers called unknown", false)]
    {
        let own = clips.iter().zip(&half).filter(|(clip, _)| is_first(&clip.singer) == known);
        row(
            name,
            [percent(mean(own.map(|(_, ranking)| {
                f64::from((ranking.label_above(LEAST_KNOWN_SCORE) != Ranking::UNKNOWN) == known)
            })))],
        );
    }
    let backings = timbres(clips, params.preparation, |index| Ok(clips[index].backing.clone()))?;
    let voiceless = rankings(clips, [&even, &backings], |examples| Ok(params.fit(&examples)?))?;
    row(
        "Backings alone called none",
        [percent(mean(voiceless.iter().map(|ranking| f64::from(ranking.0.is_empty()))))],
    );
    Ok(())
}

pub fn print_thesis(clips: &[Clip]) -> Result<()> {
    let classifiers = ["lda", "qda", "gmm", "kl", "kl-song", "knn", "svm"];
    header(["Voice level, separation"].into_iter().chain(classifiers));
    for level in [-5.0, 0.0, 10.0, 30.0] {
        for (name, separation) in [("none", None), ("sinusoidal", Some(Method::Sinusoidal))] {
            let preparation = Preparation { separation, ..SingersParams::paper().preparation };
            let timbres = timbres(clips, preparation, |index| clips[index].mixed(Some(level)))?;
            let cell = |classifier: &str| {
                let params = SingersParams { preparation, classifier: Some(classifier.parse()?) };
                Ok(accuracy(
                    clips,
                    &rankings(clips, [&timbres, &timbres], |examples| Ok(params.fit(&examples)?))?,
                ))
            };
            row(
                &format!("{level} dB, {name}"),
                classifiers.into_iter().map(cell).collect::<Result<Vec<_>>>()?,
            );
        }
    }
    Ok(())
}
