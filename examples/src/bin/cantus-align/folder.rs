//! Aligns every song of a folder.

use std::path::Path;

use anyhow::{Result, ensure};
use cantus_collection::Album;
use cantus_examples::note;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use crate::Job;

/// Returns what the user should be told.
fn align_one(job: &Job, album: &Album, recording: &Path, results: &Path) -> Result<Vec<String>> {
    let song = album.song(recording, results, job.format.extension())?;
    ensure!(
        job.arguments.overwrite || !song.result.exists(),
        "{}: it exists already; pass --overwrite, or another folder with -o",
        song.result.display()
    );
    let mut notes = Vec::new();
    if song.is_guess {
        notes.push(format!("{}: its lyrics were taken from {}", recording.display(), song.lyrics.display()));
    }
    notes.extend(job.song(recording, &song.lyrics, Some(&song.result))?);
    Ok(notes)
}

fn make_folder(results: &Path) -> Result<()> {
    ensure!(
        !cantus::store::is_standard_stream(results) && (results.is_dir() || !results.exists()),
        "{}: each song gets a file of its own; name a folder with -o",
        results.display()
    );
    Ok(std::fs::create_dir_all(results)
        .map_err(|error| cantus::store::Error::from(error).in_file(results))?)
}

/// Aligns the songs in parallel, and carries on past those that fail.
pub fn align_all(job: &Job) -> Result<()> {
    let arguments = job.arguments;
    ensure!(
        arguments.pins.is_empty() && arguments.pin_file.is_none() && arguments.media.is_none(),
        "--pin, --pins and --media are for a single song; leave them out for a folder"
    );
    let folder = arguments.audio.as_path();
    let album = Album::open(folder, arguments.lyrics.as_deref().unwrap_or(folder))?;
    let results = arguments.common.output.as_deref().unwrap_or(folder);
    make_folder(results)?;

    let total = album.recordings().len();
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} songs, {eta} left")?;
    let bar = ProgressBar::new(total as u64).with_style(style);
    let outcomes = album.recordings().iter().par_bridge().map(|recording| {
        let outcome = align_one(job, &album, recording, results);
        bar.suspend(|| match &outcome {
            Ok(notes) => notes.iter().for_each(note),
            Err(error) => note(format_args!("error: {error}")),
        });
        bar.inc(1);
        outcome
    });
    let failed = outcomes.filter(Result::is_err).count();
    bar.finish_and_clear();
    ensure!(
        failed == 0,
        "{failed} of {total} songs were not aligned; the others are in {}",
        results.display()
    );
    Ok(())
}
