//! Language identification on songs, solo phrases and speech.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::language::{Cleaning, Example, LanguageIdentifier, Languages, LanguagesParams};
use cantus::{Audio, Language, Listener, Ranking};
use cantus_benches::{Clip, Row, clips, header, mean, percent, row};
use cantus_train::corpus::is_held_out;
use rayon::prelude::*;

use crate::open_set::{self, Trial};

type Item = (Row, Audio);

const ENGLISH_AND_GERMAN: [&str; 2] = ["en", "de"];

/// A language that is not one of the four shipped ones has the right answer `unknown`.
fn trials<'a>(
    identifier: &LanguageIdentifier,
    items: impl IntoParallelIterator<Item = &'a Item>,
) -> Result<Vec<Trial>> {
    let trial = |(row, audio): &Item| {
        let is_known = Language::ALL.iter().any(|language| language.code() == row.language);
        let truth = if is_known { &row.language } else { Ranking::UNKNOWN };
        Ok(Trial { truth: truth.into(), ranking: identifier.identify(audio)? })
    };
    items.into_par_iter().map(trial).collect()
}

/// How many trials in the languages `of` rank their own first among the languages `among`.
fn tally(trials: &[Trial], of: &[&str], among: &[&str]) -> String {
    let mut count = 0;
    let mut right = 0;
    for trial in trials.iter().filter(|trial| of.contains(&trial.truth.as_str())) {
        let best = trial.ranking.0.iter().find(|candidate| among.contains(&candidate.label.as_str()));
        count += 1;
        right += usize::from(best.is_some_and(|best| best.label == trial.truth));
    }
    format!("{right} of {count}")
}

fn examples<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<(Example<'a>, &'a str)> {
    items.into_iter().map(|(row, audio)| (Example::Recording(audio.into()), row.language.as_str())).collect()
}

/// Each song of MIR-1K, which is in Mandarin: its clips at 0 dB, joined.
fn karaoke_songs(clips: &[Clip]) -> Result<Vec<Item>> {
    let mut songs = Vec::new();
    for song in clips.chunk_by(|a, b| a.singer == b.singer && a.song == b.song) {
        let mut samples = Vec::new();
        for clip in song {
            samples.extend_from_slice(clip.mixed(Some(0.0))?.samples());
        }
        songs.push((Row::default(), Audio::new(samples, 1, song[0].voice.rate())?));
    }
    Ok(songs)
}

pub fn print_default(data: &Path, karaoke: &[Clip], model: Option<&Path>) -> Result<()> {
    let listener = Listener::new(AcousticModel::named(model.unwrap_or("multilingual".as_ref()))?)?;
    let identifier = LanguageIdentifier::from_parts(listener, Languages::new()?)?;
    let (unseen_speech, other_speech): (Vec<Item>, Vec<Item>) =
        clips(data, "common-voice", |_| true)?.into_iter().partition(|(row, _)| is_held_out(&row.speaker));
    let learned = identifier.train(&LanguagesParams::default(), &examples(&other_speech))?;
    let known = [
        ("Songs", trials(&identifier, &clips(data, "songs", |_| true)?)?),
        ("Solo phrases", trials(&identifier, &clips(data, "sung-gtsinger", |_| true)?)?),
        ("Speech, unseen speakers", trials(&identifier, &unseen_speech)?),
        (
            "The same, after `train` on the other speakers",
            trials(&identifier.with_languages(learned)?, &unseen_speech)?,
        ),
    ];

    let all = Language::ALL.map(Language::code);
    header(["Language, closed set", "Four ways"].into_iter().chain(all).chain(["en or de"]));
    for (name, trials) in &known {
        let mut cells = vec![tally(trials, &all, &all)];
        cells.extend(all.map(|code| tally(trials, &[code], &all)));
        cells.push(tally(trials, &ENGLISH_AND_GERMAN, &ENGLISH_AND_GERMAN));
        row(name, cells);
    }

    open_set::begin("Language, right answers");
    for (name, trials) in &known {
        open_set::print(name, trials);
    }
    for (name, items) in [
        ("Mandarin karaoke songs", karaoke_songs(karaoke)?),
        ("Turkish solo phrases", clips(data, "sung-makam", |_| true)?),
        (
            "Speech in twelve other languages",
            clips(data, "common-voice-more", |row| is_held_out(&row.speaker))?,
        ),
    ] {
        open_set::print(name, &trials(&identifier, &items)?);
    }
    Ok(())
}

/// Each language's speakers, or else its songs, go to the two folds in turn.
fn fold_of(row: &Row, set: &[Item]) -> usize {
    let group =
        |row: &Row| if row.speaker.is_empty() { row.path.display().to_string() } else { row.speaker.clone() };
    let same_language = set.iter().filter(|(other, _)| other.language == row.language);
    let groups: BTreeSet<String> = same_language.map(|(other, _)| group(other)).collect();
    groups.range(..group(row)).count() % 2
}

fn cross_validated(identifier: &LanguageIdentifier, params: &LanguagesParams, set: &[Item]) -> Result<f64> {
    let mut all_trials = Vec::new();
    for fold in 0..2 {
        let (test, training): (Vec<&Item>, Vec<&Item>) =
            set.iter().partition(|(row, _)| fold_of(row, set) == fold);
        let languages = identifier.train(params, &examples(training))?;
        all_trials.extend(trials(&identifier.with_languages(languages)?, test)?);
    }
    Ok(mean(all_trials.iter().map(|trial| f64::from(trial.ranking.closed_set_label() == trial.truth))))
}

pub fn print_paper(data: &Path) -> Result<()> {
    let identifier = LanguageIdentifier::from_parts(AcousticModel::neural()?, Languages::new()?)?;
    let sets = [
        clips(data, "common-voice", |row| ENGLISH_AND_GERMAN.contains(&row.language.as_str()))?,
        clips(data, "sung-gtsinger", |_| true)?,
        clips(data, "songs", |_| true)?,
    ];
    let with = |switch_on: fn(&mut Cleaning)| {
        let mut cleaning = Cleaning::default();
        switch_on(&mut cleaning);
        LanguagesParams::Cepstral(cleaning, LanguagesParams::PAPER_METHOD)
    };
    header(["Cepstra, 2 folds", "Speech, en or de", "Solo phrases, four ways", "Songs, three ways"]);
    for (name, params) in [
        ("Baseline", LanguagesParams::paper()),
        ("Segmentation", with(|cleaning| cleaning.segmentation = true)),
        ("Without onsets", with(|cleaning| cleaning.drop_onsets = true)),
        ("Azimuth", with(|cleaning| cleaning.azimuth = true)),
        ("Speech band", with(|cleaning| cleaning.speech_band = true)),
    ] {
        let mut cells = Vec::new();
        for set in &sets {
            cells.push(percent(cross_validated(&identifier, &params, set)?));
        }
        row(name, cells);
    }
    Ok(())
}
