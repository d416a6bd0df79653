use std::path::Path;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::language::{Cleaning, Example, LanguageIdentifier, Languages, LanguagesParams};
use cantus::{Audio, Language, Listener, Ranking};
use cantus_benches::{Row, clips, header, mean, percent, row};
use cantus_train::corpus::is_held_out;
use rayon::prelude::*;

type Set = Vec<(Row, Audio)>;

fn rank<'a>(
    identifier: &LanguageIdentifier,
    set: impl IntoParallelIterator<Item = &'a (Row, Audio)>,
) -> Result<Vec<(&'a str, Ranking)>> {
    set.into_par_iter().map(|(row, audio)| Ok((&*row.language, identifier.identify(audio)?))).collect()
}

/// How many items of these languages get the right one among them.
fn tally(rankings: &[(&str, Ranking)], among: &[&str], of: &[&str]) -> String {
    let is_right = |(truth, ranking): &(&str, Ranking)| {
        ranking.0.iter().find(|own| among.contains(&&*own.label)).is_some_and(|best| best.label == *truth)
    };
    let right: Vec<bool> = rankings.iter().filter(|(truth, _)| of.contains(truth)).map(is_right).collect();
    format!("{} of {}", right.iter().filter(|&&right| right).count(), right.len())
}

fn examples<'a>(set: impl Iterator<Item = &'a (Row, Audio)>) -> Vec<(Example<'a>, &'a str)> {
    set.map(|(row, audio)| (Example::Recording(audio.into()), &*row.language)).collect()
}

pub fn print_default(data: &Path, model: Option<&Path>) -> Result<()> {
    let listener = Listener::new(AcousticModel::named(model.unwrap_or("multilingual".as_ref()))?)?;
    let identifier = LanguageIdentifier::from_parts(listener, Languages::new()?)?;
    let (all, pair) = (Language::ALL.map(Language::code), ["en", "de"]);
    header(["Language", "Four ways"].into_iter().chain(all).chain(["en or de"]));
    let print = |name: &str, identifier: &LanguageIdentifier, set: &Set| {
        let rankings = rank(identifier, set)?;
        let each = all.map(|code| tally(&rankings, &all, &[code]));
        row(
            name,
            [tally(&rankings, &all, &all)].into_iter().chain(each).chain([tally(&rankings, &pair, &pair)]),
        );
        anyhow::Ok(())
    };
    print("Songs", &identifier, &clips(data, "songs", |_| true)?)?;
    print("Solo phrases", &identifier, &clips(data, "sung-gtsinger", |_| true)?)?;
    let (held, others): (Set, Set) =
        clips(data, "common-voice", |_| true)?.into_iter().partition(|(row, _)| is_held_out(&row.speaker));
    print("Speech, unseen speakers", &identifier, &held)?;
    let trained = identifier
        .with_languages(identifier.train(&LanguagesParams::default(), &examples(others.iter()))?)?;
    print("The same, after `train` on the other speakers", &trained, &held)
}

pub fn print_paper(data: &Path) -> Result<()> {
    let identifier = LanguageIdentifier::from_parts(AcousticModel::neural()?, Languages::new()?)?;
    let pair = |row: &Row| ["en", "de"].contains(&&*row.language);
    let sets = [
        clips(data, "common-voice", pair)?,
        clips(data, "sung-gtsinger", |_| true)?,
        clips(data, "songs", |_| true)?,
    ];
    let plain = Cleaning::default();
    let options = [
        ("Baseline", plain),
        ("Segmentation", Cleaning { segmentation: true, ..plain }),
        ("Without onsets", Cleaning { drop_onsets: true, ..plain }),
        ("Azimuth", Cleaning { azimuth: true, ..plain }),
        ("Speech band", Cleaning { speech_band: true, ..plain }),
    ];
    header(["Cepstra, 2 folds", "Speech, en or de", "Solo phrases, four ways", "Songs, three ways"]);
    for (name, cleaning) in options {
        let accuracy = |set: &Set| {
            // Each language's speakers, or else its songs, go to the two folds in turn.
            let group = |row: &Row| {
                if row.speaker.is_empty() { row.path.display().to_string() } else { row.speaker.clone() }
            };
            let fold = |own: &Row| {
                let earlier = set
                    .iter()
                    .map(|item| &item.0)
                    .filter(|other| other.language == own.language && group(other) < group(own));
                earlier.map(group).collect::<std::collections::HashSet<_>>().len() % 2
            };
            let mut right = Vec::new();
            for held in 0..2 {
                let (test, train): (Vec<_>, Vec<_>) = set.iter().partition(|item| fold(&item.0) == held);
                let languages = identifier.train(
                    &LanguagesParams::Cepstral(cleaning, LanguagesParams::PAPER_METHOD),
                    &examples(train.into_iter()),
                )?;
                right.extend(
                    rank(&identifier.with_languages(languages)?, test)?
                        .iter()
                        .map(|(truth, ranking)| f64::from(ranking.label() == *truth)),
                );
            }
            Ok(percent(mean(right)))
        };
        row(name, sets.iter().map(accuracy).collect::<Result<Vec<_>>>()?);
    }
    Ok(())
}
