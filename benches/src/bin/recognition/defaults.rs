//! Transcription and search with the default settings.

use std::path::Path;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::{Language, Listener, Lyrics, Transcriber, phone_model, pronouncer, word_model};
use cantus_benches::{header, percent, row, share};
use rayon::prelude::*;

use crate::retrieval;
use crate::sets::{Scored, Sets, Tokens, cells, edits, listen};

pub fn print(data: &Path, sets: &Sets, model: AcousticModel) -> Result<()> {
    let listener = Listener::for_recognition(model)?;
    let pronouncer = pronouncer(Language::English)?;
    let phones = Transcriber::of_phones(listener.clone(), phone_model(Language::English)?)?;
    let words = Transcriber::of_words(listener.clone(), word_model()?, &pronouncer)?;
    let songs = listen(&listener, &sets.songs)?;

    header(["Recognition", "Correct", "Accuracy"]);
    row("Phones, solo", cells(edits(&phones, Tokens::Phones, &listen(&listener, &sets.labelled)?)?));
    row("Phones, songs", cells(edits(&phones, Tokens::Phones, &songs)?));
    row("Words, solo", cells(edits(&words, Tokens::Words, &listen(&listener, &sets.phrases)?)?));
    let by_song =
        songs.par_chunks(1).map(|song| edits(&words, Tokens::Words, song)).collect::<Result<Vec<_>>>()?;
    row("Words, songs", cells(by_song.iter().copied().sum()));
    row("Words, odd-numbered songs", cells(by_song.iter().copied().step_by(2).sum()));
    row("Words, even-numbered songs", cells(by_song.iter().copied().skip(1).step_by(2).sum()));
    let with_own_lyrics = |song: &[Scored]| {
        let transcriber =
            Transcriber::of_lyrics(listener.clone(), &Lyrics::parse(&song[0].clip.words)?, &pronouncer)?;
        edits(&transcriber, Tokens::Words, song)
    };
    row(
        "Words, songs, given their own lyrics",
        cells(songs.chunks(1).map(with_own_lyrics).sum::<Result<_>>()?),
    );

    print_confidence(&words, &songs)?;
    retrieval::print_default(data, sets, &listener, &words)
}

/// A recognised word's confidence, and whether the lyrics have it beside one of its neighbours.
struct Judged {
    confidence: f64,
    is_right: bool,
}

fn judge(transcriber: &Transcriber, song: &Scored) -> Result<Vec<Judged>> {
    let transcript = transcriber.transcribe_heard(&song.heard)?;
    let tokens: Vec<_> = transcript.tokens().collect();
    let truth: Vec<&str> = song.clip.words.split_whitespace().collect();
    let is_pair = |a: &str, b: &str| truth.array_windows().any(|pair| *pair == [a, b]);
    let judged = tokens.array_windows().map(|[before, word, after]| Judged {
        confidence: word.confidence,
        is_right: is_pair(&before.text, &word.text) || is_pair(&word.text, &after.text),
    });
    Ok(judged.collect())
}

fn print_confidence(transcriber: &Transcriber, songs: &[Scored]) -> Result<()> {
    let judged = songs.par_iter().map(|song| judge(transcriber, song)).collect::<Result<Vec<_>>>()?;
    header(["Confidence, songs", "Words", "In a pair that the lyrics have"]);
    for &[low, high] in [0.0, 0.5, 0.9, 1.0].array_windows() {
        let in_band = judged.iter().flatten().filter(|word| word.confidence > low && word.confidence <= high);
        let outcomes: Vec<bool> = in_band.map(|word| word.is_right).collect();
        row(&format!("{low} to {high}"), [outcomes.len().to_string(), percent(share(outcomes))]);
    }
    Ok(())
}
