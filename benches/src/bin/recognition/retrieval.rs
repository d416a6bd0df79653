use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use cantus::eval::top_n;
use cantus::search::{Index, Match, Searcher};
use cantus::{Audio, Heard, Language, Listener, Transcriber};
use cantus_benches::{header, mean, percent, row};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::sets::Sets;

const CUT_SECONDS: usize = 20;
/// A cut with fewer words is no query.
const LEAST_WORDS: usize = 5;

/// The data's texts, unpacked.
pub fn texts(data: &Path) -> Result<TempDir> {
    let folder = TempDir::new()?;
    for name in ["text/public-domain-lyrics.tar.xz", "text/jamendo-lyrics.tar.xz"] {
        ensure!(
            Command::new("tar")
                .arg("-xf")
                .arg(data.join(name))
                .arg("-C")
                .arg(folder.path())
                .status()?
                .success(),
            "tar failed"
        );
    }
    Ok(folder)
}

/// The hymns and the English Jamendo lyrics.
pub fn other_lyrics(texts: &Path) -> Result<Index> {
    let mut index = Index::default();
    ["hymns", "en"].into_iter().try_for_each(|name| index.add_folder(&texts.join(name)).map(drop))?;
    Ok(index)
}

pub fn with_songs(mut index: Index, sets: &Sets) -> Result<Index> {
    let pronouncer = cantus::pronouncer(Language::English)?;
    sets.timed.iter().try_for_each(|song| index.add(&song.name, &song.lyrics, &pronouncer))?;
    Ok(index)
}

/// Each song's name with the scores of its consecutive cuts.
pub fn cuts<'a>(sets: &'a Sets, listener: &Listener) -> Result<Vec<(&'a str, Heard)>> {
    let mut cuts = Vec::new();
    for (song, audio) in sets.timed.iter().zip(&sets.songs.audio) {
        for (index, samples) in
            audio.samples().chunks_exact(CUT_SECONDS * audio.channels() * audio.rate() as usize).enumerate()
        {
            if song.words.iter().filter(|word| word.start as usize / CUT_SECONDS == index).count()
                >= LEAST_WORDS
            {
                cuts.push((&*song.name, Audio::new(samples.to_vec(), audio.channels(), audio.rate())?));
            }
        }
    }
    cuts.into_par_iter().map(|(name, audio)| Ok((name, listener.listen(&audio)?))).collect()
}

pub fn print_row(
    name: &str,
    queries: &[(&str, Heard)],
    find: impl Fn(&Heard) -> Result<Vec<Match>> + Sync,
) -> Result<()> {
    let place = |(name, heard): &(&str, Heard)| Ok(find(heard)?.iter().position(|found| found.name == *name));
    let places: Vec<_> = queries.par_iter().map(place).collect::<Result<_>>()?;
    row(name, [1, 5, 10].into_iter().map(|n| Ok(percent(top_n(&places, n)?))).collect::<Result<Vec<_>>>()?);
    Ok(())
}

pub fn bag_of_words(index: &Index, transcriber: &Transcriber, heard: &Heard) -> Result<Vec<Match>> {
    Ok(index.query_words(transcriber.transcribe_heard(heard)?.tokens().map(|token| &*token.text)))
}

pub fn print_default(data: &Path, sets: &Sets, listener: &Listener, words: &Transcriber) -> Result<()> {
    let others = other_lyrics(texts(data)?.path())?;
    let (index, cuts) = (with_songs(others.clone(), sets)?, cuts(sets, listener)?);
    let searcher = Searcher::from_parts(listener.clone(), cantus::phone_model(Language::English)?)?;
    header([
        &*format!("Search, {} cuts among {} lyrics", cuts.len(), index.names().len()),
        "Top 1",
        "Top 5",
        "Top 10",
    ]);
    print_row("Default", &cuts, |heard| Ok(searcher.query_heard(&index, heard)?.unwrap_or_default()))?;
    print_row("Bag of words", &cuts, |heard| bag_of_words(&index, words, heard))?;
    let finds_nothing = |(_, heard): &(_, Heard)| {
        Ok(f64::from(searcher.query_heard(&others, heard)?.unwrap_or_default().is_empty()))
    };
    let refused: Vec<f64> = cuts.par_iter().map(finds_nothing).collect::<Result<_>>()?;
    println!("\nWithout the song in the index, {} of the cuts match nothing.", percent(mean(refused)));
    Ok(())
}
