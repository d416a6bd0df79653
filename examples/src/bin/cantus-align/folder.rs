use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use cantus_collection::{AUDIO_EXTENSIONS, files_in};
use cantus_examples::note;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use crate::Job;

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Aligns every song of the folder in parallel, and carries on past those that fail.
pub fn align_all(job: &Job) -> Result<()> {
    let arguments = job.arguments;
    let folder = arguments.audio.as_path();
    ensure!(
        arguments.pins.is_empty() && arguments.media.is_none(),
        "--pin and --media are for a single song; leave them out for a folder"
    );
    let songs = files_in(folder, &AUDIO_EXTENSIONS)?;
    ensure!(
        !songs.is_empty(),
        "{}: there are no audio files in it; name a folder of songs and their lyrics",
        folder.display()
    );
    let lyrics_folder = arguments.lyrics.as_deref().unwrap_or(folder);
    // Later entries win, so a text file goes before an old LRC file.
    let texts = [files_in(lyrics_folder, &["lrc"])?, files_in(lyrics_folder, &["txt"])?].concat();
    let lyrics: HashMap<String, PathBuf> = texts.into_iter().map(|path| (stem(&path), path)).collect();
    let first_of_name: HashMap<String, &PathBuf> =
        songs.iter().rev().map(|song| (stem(song), song)).collect();
    let results = arguments.common.output.as_deref().unwrap_or(folder);
    std::fs::create_dir_all(results).map_err(|error| cantus::Error::Io(error).in_file(results))?;

    let align = |song: &PathBuf| {
        let output =
            results.join(song.with_extension(job.format.extension()).file_name().unwrap_or_default());
        let first = first_of_name[&stem(song)];
        ensure!(
            first == song,
            "{}: its result would replace that of {}; rename one",
            song.display(),
            first.display()
        );
        ensure!(
            arguments.overwrite || !output.exists(),
            "{}: it exists already; pass --overwrite, or another folder with -o",
            output.display()
        );
        let missing =
            || anyhow!("{}: there are no lyrics for it; add a .txt file of the same name", song.display());
        job.song(song, lyrics.get(&stem(song)).ok_or_else(missing)?, Some(&output))
    };
    let bar = ProgressBar::new(songs.len() as u64)
        .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} songs, {eta} left")?);
    let has_failed = |song: &&PathBuf| {
        let outcome = align(song);
        bar.suspend(|| match &outcome {
            Ok(warning) => warning.iter().for_each(note),
            Err(error) => note(format_args!("error: {error}")),
        });
        bar.inc(1);
        outcome.is_err()
    };
    let failed = songs.iter().par_bridge().filter(has_failed).count();
    bar.finish_and_clear();
    if failed > 0 {
        bail!("{failed} of {} songs were not aligned; the others are in {}", songs.len(), results.display());
    }
    Ok(())
}
