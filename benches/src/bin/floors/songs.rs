//! Alignment, detection and language on all the songs; transcription and search on three of them.

use std::path::Path;

use anyhow::{Context, Result};
use cantus::acoustic::AcousticModel;
use cantus::eval::{Edits, OnsetErrors};
use cantus::language::LanguageIdentifier;
use cantus::search::Searcher;
use cantus::{Aligner, Analysis, Audio, Detector, Input, Language, Transcriber};
use cantus_benches::{Song, decode, errors, mean, other_lyrics, share, songs, texts};
use rayon::prelude::*;

use crate::bound::{Figure, at_least, at_most};

/// Three English songs by different singers.
const RECOGNISED: [&str; 3] = ["on-the-run", "space-invaders", "mr-fancy-pants"];
/// Voice activity is compared at this interval, in seconds.
const FRAME_SECONDS: f64 = 0.02;
const QUERY_SECONDS: f64 = 20.0;

struct SongFigures {
    onsets: OnsetErrors,
    gmm_onsets: OnsetErrors,
    is_mismatch: bool,
    detection: f64,
    is_language_right: bool,
}

fn measure(song: &Song) -> Result<SongFigures> {
    let aligner = Aligner::new(song.language)?;
    let detector = Detector::new()?;
    let identifier = LanguageIdentifier::new()?;
    let findings = Analysis::new()
        .with_lyrics(&aligner, &song.lyrics)
        .with_voice_activity(&detector)
        .with_language(&identifier)
        .run(Input::open(&song.path)?)?;
    let timed = findings.lyrics.context("no lyrics")?;
    let by_gmm = Aligner::with_model(AcousticModel::gmm()?, song.language)?
        .align(Input::open(&song.path)?, &song.lyrics)?;

    let frames = (findings.duration / FRAME_SECONDS) as usize;
    let truth = song.voice_activity().sampled(0.0, FRAME_SECONDS, frames);
    let detected = findings.voice_activity.context("no voice activity")?.sampled(0.0, FRAME_SECONDS, frames);
    Ok(SongFigures {
        onsets: errors(&song.words, &timed)?,
        gmm_onsets: errors(&song.words, &by_gmm)?,
        is_mismatch: timed.mismatch,
        detection: share(truth.iter().zip(&detected).map(|(truth, detected)| truth == detected)),
        is_language_right: findings.language.context("no language")?.label() == song.language.code(),
    })
}

fn word_edits(transcriber: &Transcriber, song: &Song) -> Result<Edits> {
    let truth = song.lyrics.to_plain();
    let found = transcriber.transcribe(Input::open(&song.path)?)?.to_text();
    let [truth, found] = [&truth, &found].map(|text| text.split_whitespace().collect::<Vec<_>>());
    Ok(Edits::new(&truth, &found)?)
}

/// Cuts that begin at a song's first word, and a quarter and half of the way through its words.
fn queries(song: &Song) -> Result<Vec<Audio>> {
    let audio = decode(&song.path)?;
    let sample =
        |seconds: f64| (seconds.min(audio.seconds()) * f64::from(audio.rate())) as usize * audio.channels();
    let cut = |quarters: usize| {
        let start = song.words[song.words.len() * quarters / 4].start;
        let samples = &audio.samples()[sample(start)..sample(start + QUERY_SECONDS)];
        Ok(Audio::new(samples.to_vec(), audio.channels(), audio.rate())?)
    };
    (0..3).map(cut).collect()
}

fn search_top_1(data: &Path, songs: &[&Song]) -> Result<f64> {
    let mut index = other_lyrics(texts(data)?.path())?;
    for song in songs {
        index.add(&song.name, &song.lyrics, &cantus::pronouncer(Language::English)?)?;
    }
    let searcher = Searcher::new()?;
    let mut hits = Vec::new();
    for song in songs {
        for query in queries(song)? {
            let matches = searcher.query(&index, &query)?.unwrap_or_default();
            hits.push(matches.first().is_some_and(|best| best.name == song.name));
        }
    }
    Ok(share(hits))
}

pub fn figures(data: &Path) -> Result<Vec<Figure>> {
    let songs = songs(data)?;
    let all: Vec<SongFigures> = songs.par_iter().map(measure).collect::<Result<_>>()?;
    let mean_of = |figure: fn(&SongFigures) -> f64| mean(all.iter().map(figure));

    let recognised: Vec<&Song> = songs.iter().filter(|song| RECOGNISED.contains(&&*song.name)).collect();
    let transcriber = Transcriber::new()?;
    let words: Edits = recognised.par_iter().map(|song| word_edits(&transcriber, song)).sum::<Result<_>>()?;
    Ok(vec![
        at_least("Songs: onsets within 0.3 s", mean_of(|song| song.onsets.within_tolerance), 0.967),
        at_most("Songs: mean onset error (s)", mean_of(|song| song.onsets.mean), 0.13),
        at_least("Songs: onsets within 0.3 s, GMM", mean_of(|song| song.gmm_onsets.within_tolerance), 0.933),
        at_most("Songs: called a mismatch", mean_of(|song| song.is_mismatch.into()), 0.0),
        at_least("Songs: frames detected rightly", mean_of(|song| song.detection), 0.913),
        at_least("Songs: language right", mean_of(|song| song.is_language_right.into()), 0.92),
        at_least("Songs: words correct", words.correct(), 0.31),
        at_least("Songs: word accuracy", words.accuracy(), 0.25),
        at_least("Songs: found by a sung query", search_top_1(data, &recognised)?, 0.88),
    ])
}
