//! What adapting the shipped mixtures to some songs does to the alignment of the others.

use std::path::Path;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::adapt::{AdaptationParams, Sung};
use cantus::{Aligner, Audio};
use cantus_benches::{Song, decode, header, mean, percent, row, share};
use rayon::prelude::*;

/// A word counts as right if it begins within this many seconds of its reference.
const TOLERANCE_SECONDS: f64 = 0.3;

/// The share of each song's words that a model aligns right.
fn accuracies(model: &AcousticModel, songs: &[(Song, Audio)]) -> Result<Vec<f64>> {
    let accuracy = |(song, audio): &(Song, Audio)| {
        let timed = Aligner::with_model(model.clone(), song.language)?.align(audio, &song.lyrics)?;
        let pairs = timed.words().zip(&song.words);
        Ok(share(pairs.map(|(word, truth)| (word.start - truth.start).abs() <= TOLERANCE_SECONDS)))
    };
    songs.par_iter().map(accuracy).collect()
}

/// Prints a row for each list of songs to adapt to. A list is their names with `+` between.
pub fn print(data: &Path, lists: &[String], params: &AdaptationParams) -> Result<()> {
    let with_audio = |song: Song| decode(&song.path).map(|audio| (song, audio));
    let songs: Vec<_> =
        cantus_benches::songs(data)?.into_par_iter().map(with_audio).collect::<Result<_>>()?;
    let original = AcousticModel::gmm()?;
    let before = accuracies(&original, &songs)?;
    header([
        "Adapted to",
        "Outcome",
        "Those, before",
        "after",
        "The others, before",
        "after",
        "Largest loss",
    ]);
    for list in lists {
        let is_listed = |&index: &usize| list.split('+').any(|name| name == songs[index].0.name);
        let (own, others): (Vec<usize>, Vec<usize>) = (0..songs.len()).partition(is_listed);
        let mut singing = Vec::new();
        for (song, audio) in own.iter().map(|&index| &songs[index]) {
            singing.push(Sung::with_lyrics(audio, &song.lyrics, &Aligner::new(song.language)?)?);
        }
        let adapted = params.adapt(&original, &Vec::from_iter(&singing), None)?;
        let after = accuracies(&adapted.model, &songs)?;

        let mut cells = vec![format!("{:?}", adapted.outcome)];
        for group in [&own, &others] {
            cells.extend([&before, &after].map(|all| percent(mean(group.iter().map(|&index| all[index])))));
        }
        cells.push(percent(others.iter().map(|&index| before[index] - after[index]).fold(0.0, f64::max)));
        row(list, cells);
    }
    Ok(())
}
