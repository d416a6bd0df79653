//! Search with cuts of songs as queries.

use std::path::Path;

use anyhow::Result;
use cantus::eval::top_n;
use cantus::search::{Index, Match, Searcher};
use cantus::{Heard, Input, Language, Listener, Transcriber};
use cantus_benches::{header, other_lyrics, percent, row, share, texts};
use rayon::prelude::*;

use crate::sets::Sets;

const CUT_SECONDS: usize = 20;
/// A cut with fewer words is no query.
const MIN_WORDS: usize = 5;

/// A query, and the name of the song that it should find.
pub struct Cut<'a> {
    song: &'a str,
    heard: Heard,
}

pub fn with_songs(mut index: Index, sets: &Sets) -> Result<Index> {
    let pronouncer = cantus::pronouncer(Language::English)?;
    for song in &sets.timed {
        index.add(&song.name, &song.lyrics, &pronouncer)?;
    }
    Ok(index)
}

/// The consecutive cuts of every song.
pub fn cuts<'a>(sets: &'a Sets, listener: &Listener) -> Result<Vec<Cut<'a>>> {
    let mut cuts = Vec::new();
    for (song, clip) in sets.timed.iter().zip(&sets.songs) {
        let audio = &clip.audio;
        let length = CUT_SECONDS * audio.channels() * audio.rate() as usize;
        for (number, samples) in audio.samples().chunks_exact(length).enumerate() {
            let words = song.words.iter().filter(|word| word.start as usize / CUT_SECONDS == number).count();
            if words >= MIN_WORDS {
                cuts.push((&*song.name, Input::from_f32(samples, audio.channels(), audio.rate())));
            }
        }
    }
    cuts.into_par_iter().map(|(song, input)| Ok(Cut { song, heard: listener.listen(input)? })).collect()
}

pub fn print_row(name: &str, cuts: &[Cut], find: impl Fn(&Heard) -> Result<Vec<Match>> + Sync) -> Result<()> {
    let rank = |cut: &Cut| Ok(find(&cut.heard)?.iter().position(|found| found.name == cut.song));
    let ranks: Vec<_> = cuts.par_iter().map(rank).collect::<Result<_>>()?;
    row(name, [top_n(&ranks, 1)?, top_n(&ranks, 5)?, top_n(&ranks, 10)?].map(percent));
    Ok(())
}

pub fn bag_of_words(index: &Index, transcriber: &Transcriber, heard: &Heard) -> Result<Vec<Match>> {
    Ok(index.query_words(transcriber.transcribe_heard(heard)?.tokens().map(|token| &*token.text)))
}

pub fn print_default(data: &Path, sets: &Sets, listener: &Listener, words: &Transcriber) -> Result<()> {
    let others = other_lyrics(texts(data)?.path())?;
    let index = with_songs(others.clone(), sets)?;
    let cuts = cuts(sets, listener)?;
    let searcher = Searcher::from_parts(listener.clone(), cantus::phone_model(Language::English)?)?;
    let search = |index: &Index, heard: &Heard| -> Result<_> {
        Ok(searcher.query_heard(index, heard)?.unwrap_or_default())
    };

    let title = format!("Search, {} cuts among {} lyrics", cuts.len(), index.names().len());
    header([&title, "Top 1", "Top 5", "Top 10"]);
    print_row("Default", &cuts, |heard| search(&index, heard))?;
    print_row("Bag of words", &cuts, |heard| bag_of_words(&index, words, heard))?;
    let refusals: Vec<bool> =
        cuts.par_iter().map(|cut| Ok(search(&others, &cut.heard)?.is_empty())).collect::<Result<_>>()?;
    println!("\nWithout the song in the index, {} of the cuts match nothing.", percent(share(refusals)));
    Ok(())
}
