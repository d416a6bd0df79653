//! Lyrics and audio that are not a clean pair.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use cantus::acoustic::{AcousticModel, RATE};
use cantus::audio::Decoder;
use cantus::eval::onset_errors;
use cantus::{Aligner, Audio, Language, Lyrics, Options};
use cantus_benches::{Edited, Song, table};
use rayon::prelude::*;
use serde::Deserialize;

use crate::{Run, cells};

fn stereo(path: &Path) -> Result<Vec<f32>> {
    let audio = Decoder::open(path)?.resampled(RATE)?.read_to_end()?;
    Ok(if audio.channels() == 2 {
        audio.into_samples()
    } else {
        audio.to_mono().into_iter().flat_map(|x| [x, x]).collect()
    })
}

pub fn print_edits(runs: &[Run]) -> Result<()> {
    type Edit = fn(&Song, &Song) -> Result<Edited>;
    let edits: [(&str, Edit); 3] = [
        ("A sixth of the lines missing", |song, _| Edited::missing_verse(song)),
        ("One line of another song added", |song, other| Edited::extra_lines(song, other, 1)),
        ("Five lines added", |song, other| Edited::extra_lines(song, other, 5)),
    ];
    println!(
        "\n| Lyrics | Within 0.3 s | Mean (s) | Median (s) | Called a mismatch |\n|---|--:|--:|--:|--:|"
    );
    for (name, edit) in edits {
        let measure = |(index, run): (usize, &Run)| {
            let edited = edit(&run.song, &runs[(index + 3) % runs.len()].song)?;
            let timed = run.aligner.place(&run.heard, &edited.lyrics, Options::default())?;
            Ok((edited.errors(&timed)?, usize::from(timed.mismatch)))
        };
        let (errors, flags): (Vec<_>, Vec<_>) =
            runs.par_iter().enumerate().map(measure).collect::<Result<_>>()?;
        println!("| {name} | {} | {} |", cells(&errors), flags.iter().sum::<usize>());
    }
    Ok(())
}

fn print_flags(name: &str, flags: impl ParallelIterator<Item = Result<bool>>) -> Result<()> {
    let flags: Vec<bool> = flags.collect::<Result<_>>()?;
    println!("| {name} | {} of {} |", flags.iter().filter(|&&flag| flag).count(), flags.len());
    Ok(())
}

pub fn print_mismatches(runs: &[Run], data: &Path, model: &Arc<AcousticModel>) -> Result<()> {
    println!("\n| Pair | Called a mismatch |\n|---|--:|");
    print_flags("Songs with their own lyrics", runs.par_iter().map(|run| Ok(run.timed.mismatch)))?;

    #[derive(Deserialize)]
    struct Phrase {
        path: PathBuf,
        language: String,
        text: String,
    }
    let solo = |phrase: Phrase| {
        let aligner = Aligner::with_model(model.clone(), phrase.language.parse()?)?;
        Ok(aligner
            .align(
                &cantus::audio::read(data.join("sung-gtsinger").join(phrase.path))?,
                &Lyrics::parse(&phrase.text)?,
            )?
            .mismatch)
    };
    print_flags(
        "Solo phrases in four languages with their own words",
        table(&data.join("sung-gtsinger/index.tsv"))?.into_par_iter().map(solo),
    )?;

    let pairs = runs.iter().flat_map(|audio| runs.iter().map(move |words| (audio, words)));
    let pairs: Vec<_> = pairs
        .filter(|(audio, words)| {
            audio.song.name != words.song.name && audio.song.language == words.song.language
        })
        .collect();
    let wrong = |(audio, words): (&Run, &Run)| {
        Ok(audio.aligner.place(&audio.heard, &words.song.lyrics, Options::default())?.mismatch)
    };
    print_flags("Songs with other lyrics in their language", pairs.into_par_iter().map(wrong))?;

    #[derive(Deserialize)]
    struct Clip {
        stem: String,
    }
    let clips: Vec<Clip> = table(&data.join("mir-1k/index.tsv"))?;
    let instrumental = |(run, clips): (&Run, &[Clip])| {
        let parts =
            clips.iter().map(|clip| stereo(&data.join("mir-1k").join(format!("{}.backing.opus", clip.stem))));
        Ok(run
            .aligner
            .align(&Audio::new(parts.collect::<Result<Vec<_>>>()?.concat(), 2, RATE)?, &run.song.lyrics)?
            .mismatch)
    };
    print_flags(
        "Karaoke backings with a song's lyrics",
        runs.par_iter().zip(clips.par_chunks(clips.len() / runs.len())).map(instrumental),
    )
}

/// Joins the English songs, again and again, into an hour.
pub fn print_hour(runs: &[Run]) -> Result<()> {
    let (mut samples, mut lines, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    let mut english = runs.iter().filter(|run| run.song.language == Language::English).cycle();
    while let Some(run) = english.next().filter(|_| samples.len() < 2 * 3600 * RATE as usize) {
        parts.push((run, samples.len() as f64 / f64::from(2 * RATE)));
        samples.extend(stereo(&run.song.path)?);
        lines.extend_from_slice(run.song.lyrics.lines());
    }
    let Some((first, _)) = parts.first() else { return Ok(()) };
    let timed = first.aligner.align(&Audio::new(samples, 2, RATE)?, &lines.try_into()?)?;
    let mut words = timed.words();
    let measure = |(run, offset): &(&Run, f64)| {
        let (reference, estimate): (Vec<f64>, Vec<f64>) = run
            .song
            .words
            .iter()
            .zip(&mut words)
            .map(|(truth, word)| (truth.start + offset, word.start))
            .unzip();
        onset_errors(&reference, &estimate)
    };
    let joined = parts.iter().map(measure).collect::<Result<Vec<_>, _>>()?;
    println!("\n| {} English songs | Within 0.3 s | Mean (s) | Median (s) |\n|---|--:|--:|--:|", parts.len());
    println!("| One by one | {} |", cells(&parts.iter().map(|(run, _)| run.errors).collect::<Vec<_>>()));
    println!("| Joined into {:.0} minutes | {} |", timed.duration / 60.0, cells(&joined));
    Ok(())
}
