//! Finds the estimate that belongs to each reference.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use cantus_store::{files_in, has_extension};

use super::task::Task;
use crate::names::{Namesakes, folded_stem};
use crate::{AUDIO_EXTENSIONS, Error};

/// What JamendoLyrics and its baseline put after a song's name, in files with one word to a row.
const WORD_SUFFIXES: [&str; 2] = [".words", "_align"];

/// The two files of one recording.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pair {
    /// The right answer.
    pub reference: PathBuf,
    /// The prediction.
    pub estimate: PathBuf,
}

/// Groups of extensions. The first group that a folder has is used, so that times may lie beside their lyrics.
fn kinds_of_file(task: Task) -> &'static [&'static [&'static str]] {
    match task {
        Task::Separate => &[&AUDIO_EXTENSIONS],
        Task::Transcribe | Task::Phones => {
            &[&["txt"], &["lrc", "elrc"], &["srt"], &["vtt"], &["ttml"], &["ass"], &["json"]]
        }
        Task::Align => &[
            &["json"],
            &["csv", "tsv"],
            &["textgrid"],
            &["ttml"],
            &["ass"],
            &["vtt"],
            &["elrc"],
            &["txt", "lab"],
            &["lrc"],
        ],
        _ => &[&["csv", "tsv"], &["txt", "lab"]],
    }
}

/// The path without a suffix such as `.words`, if it has one.
fn without_suffix(path: &Path) -> Option<PathBuf> {
    let stem = path.file_stem()?.to_str()?;
    let song = WORD_SUFFIXES.iter().find_map(|suffix| {
        let (song, end) = stem.split_at_checked(stem.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then_some(song)
    })?;
    Some(path.with_file_name(song).with_added_extension(path.extension()?))
}

/// The path that a file would have if it bore only its song's name.
fn song_path(path: &Path) -> PathBuf {
    without_suffix(path).unwrap_or_else(|| path.into())
}

/// Where a song has `NAME.txt` and `NAME.words.txt`, times are in the second, and a transcript is the first.
fn one_for_each_song(task: Task, files: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_preferred = |path: &PathBuf| without_suffix(path).is_some() == (task == Task::Align);
    let (mut chosen, others): (Vec<_>, Vec<_>) = files.into_iter().partition(is_preferred);
    let songs: HashSet<_> = chosen.iter().map(|path| folded_stem(&song_path(path))).collect();
    chosen.extend(others.into_iter().filter(|path| !songs.contains(&folded_stem(&song_path(path)))));
    chosen.sort();
    chosen
}

fn files_of(task: Task, folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let kinds = kinds_of_file(task);
    let mut files = files_in(folder, &kinds.concat())?;
    // A data set's table of contents.
    files.retain(|path| folded_stem(path) != "index");
    let kind = kinds.iter().find(|kind| files.iter().any(|path| has_extension(path, kind)));
    let kind = kind.ok_or_else(|| Error::NothingToScore.in_file(folder))?;
    files.retain(|path| has_extension(path, kind));
    Ok(one_for_each_song(task, files))
}

/// Pairs two files with each other, or the files of two folders by their names. [`Scorer`](super::Scorer) has an
/// example.
///
/// # Errors
/// A folder cannot be read or has no files for the task, or a reference has no estimate.
pub fn pairs(task: Task, reference: &Path, estimate: &Path) -> Result<Vec<Pair>, Error> {
    if !reference.is_dir() {
        return Ok(vec![Pair { reference: reference.into(), estimate: estimate.into() }]);
    }
    let references = files_of(task, reference)?;
    let estimates = Namesakes::by_alias(files_of(task, estimate)?, song_path);
    let mut pairs = Vec::new();
    for reference in references {
        match estimates.closest(&song_path(&reference)) {
            Some(found) => pairs.push(Pair { reference, estimate: found.clone() }),
            None => return Err(Error::NoEstimate(estimate.into()).in_file(reference)),
        }
    }
    Ok(pairs)
}
