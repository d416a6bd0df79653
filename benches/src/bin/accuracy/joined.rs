//! Many songs in one recording.

use anyhow::Result;
use cantus::acoustic::RATE;
use cantus::eval::OnsetErrors;
use cantus::{Audio, Language};
use cantus_benches::{Edited, Song, header, row, sung_errors};

use crate::run::{ERROR_COLUMNS, Run, error_cells, stereo};

const HOUR: f64 = 3600.0;
/// The songs in the recording whose lyrics have others' in their middle.
const SHORT_SET: usize = 5;

/// Joins the songs of `runs`, aligns them with the lyrics of `unsung` in the middle, and gives each song's errors.
fn measure(runs: &[&Run], unsung: &[&Run]) -> Result<Vec<OnsetErrors>> {
    let mut samples = Vec::new();
    let mut songs: Vec<(&Song, Option<f64>)> = Vec::new();
    for run in runs {
        songs.push((&run.song, Some(samples.len() as f64 / f64::from(2 * RATE))));
        samples.extend(stereo(&run.song.path)?);
    }
    let middle = runs.len() / 2;
    songs.splice(middle..middle, unsung.iter().map(|run| (&run.song, None)));
    let lyrics = Edited::joined(songs.iter().copied());
    let timed = runs[0].aligner.align(&Audio::new(samples, 2, RATE)?, &lyrics.lyrics()?)?;

    let words = lyrics.judge(&timed);
    let mut later = &words[..];
    let mut errors = Vec::new();
    for (song, offset) in songs {
        let own;
        (own, later) = later.split_at(song.words.len().min(later.len()));
        if offset.is_some() {
            errors.push(sung_errors(own)?);
        }
    }
    Ok(errors)
}

fn print_one_by_one(runs: &[&Run]) -> Result<()> {
    let errors = runs.iter().map(|run| sung_errors(&run.words)).collect::<Result<Vec<_>>>()?;
    row(&format!("{} songs, one by one", runs.len()), error_cells(&errors));
    Ok(())
}

pub fn print(runs: &[Run]) -> Result<()> {
    let english: Vec<&Run> = runs.iter().filter(|run| run.song.language == Language::English).collect();
    if english.len() <= SHORT_SET {
        return Ok(());
    }
    header(["English songs"].into_iter().chain(ERROR_COLUMNS));
    let (sung, others) = english.split_at(SHORT_SET);
    print_one_by_one(sung)?;
    for unsung in [&others[..1], &others[..others.len().min(4)]] {
        let name = format!("Joined, with the lyrics of {} more in the middle", unsung.len());
        row(&name, error_cells(&measure(sung, unsung)?));
    }

    let mut hour = Vec::new();
    let mut seconds = 0.0;
    for &run in english.iter().cycle() {
        if seconds >= HOUR {
            break;
        }
        hour.push(run);
        seconds += run.timed.duration;
    }
    print_one_by_one(&hour)?;
    row(&format!("Joined into {:.0} minutes", seconds / 60.0), error_cells(&measure(&hour, &[])?));
    Ok(())
}
