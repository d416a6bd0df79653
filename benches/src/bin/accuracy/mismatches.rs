//! Lyrics and audio that do or do not belong together.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cantus::acoustic::RATE;
use cantus::{Aligner, Audio, Listener, Lyrics};
use cantus_benches::{Edited, header, row, table};
use rayon::prelude::*;
use serde::Deserialize;

use crate::run::{Run, stereo};

fn solo_phrases(data: &Path, listener: &Listener) -> Result<Vec<bool>> {
    #[derive(Deserialize)]
    struct Phrase {
        path: PathBuf,
        language: String,
        text: String,
    }
    let folder = data.join("sung-gtsinger");
    let is_mismatch = |phrase: Phrase| {
        let aligner = Aligner::with_model(listener.clone(), phrase.language.parse()?)?;
        let audio = cantus::audio::read(folder.join(phrase.path))?;
        Ok(aligner.align(&audio, &Lyrics::parse(&phrase.text)?)?.mismatch)
    };
    table(&folder.join("index.tsv"))?.into_par_iter().map(is_mismatch).collect()
}

fn other_lyrics(runs: &[Run]) -> Result<Vec<bool>> {
    let mut pairs = Vec::new();
    for audio in runs {
        let others =
            runs.iter().filter(|run| run.number != audio.number && run.song.language == audio.song.language);
        pairs.extend(others.map(|words| (audio, words)));
    }
    pairs
        .into_par_iter()
        .map(|(audio, words)| Ok(audio.place(&Edited::unchanged(&words.song))?.mismatch))
        .collect()
}

fn backings(runs: &[Run], data: &Path) -> Result<Vec<bool>> {
    #[derive(Deserialize)]
    struct Clip {
        stem: String,
    }
    let folder = data.join("mir-1k");
    let clips: Vec<Clip> = table(&folder.join("index.tsv"))?;
    let is_mismatch = |(run, clips): (&Run, &[Clip])| {
        let mut samples = Vec::new();
        for clip in clips {
            samples.extend(stereo(&folder.join(format!("{}.backing.opus", clip.stem)))?);
        }
        Ok(run.aligner.align(&Audio::new(samples, 2, RATE)?, &run.song.lyrics)?.mismatch)
    };
    runs.par_iter().zip(clips.par_chunks(clips.len() / runs.len())).map(is_mismatch).collect()
}

fn print_flags(name: &str, flags: Vec<bool>) {
    row(name, [format!("{} of {}", flags.iter().filter(|&&flag| flag).count(), flags.len())]);
}

pub fn print(runs: &[Run], data: &Path, listener: &Listener) -> Result<()> {
    header(["Pair", "Called a mismatch"]);
    print_flags("Songs with their own lyrics", runs.iter().map(|run| run.timed.mismatch).collect());
    print_flags("Solo phrases in four languages with their own words", solo_phrases(data, listener)?);
    print_flags("Songs with other lyrics in their language", other_lyrics(runs)?);
    print_flags("Karaoke backings with a song's lyrics", backings(runs, data)?);
    Ok(())
}
