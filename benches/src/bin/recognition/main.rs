//! Measures transcription, adaptation and search, and prints Markdown tables.

mod adaptation;
mod paper;
mod retrieval;
mod sets;
mod thesis_aligner;

use std::path::PathBuf;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::{Language, Listener, Transcriber, phone_model, pronouncer, word_model};
use cantus_benches::{header, row};
use clap::Parser;

use crate::sets::{Sets, cells, edits};

/// Measures transcription, adaptation and search. Needs tar and xz.
#[derive(Parser)]
struct Arguments {
    /// The folder of data sets
    data: PathBuf,
    /// Reproduce the paper's tables, with a model trained on ARCTIC, instead of measuring the defaults
    #[arg(long)]
    papers: bool,
    /// recogniser, neural, gmm, or a model file
    #[arg(long, default_value = "recogniser")]
    model: PathBuf,
}

fn main() -> Result<()> {
    let Arguments { data, papers, model } = Arguments::parse();
    let sets = Sets::read(&data)?;
    if papers {
        return paper::print(&data, &sets);
    }
    let (listener, pronouncer) =
        (Listener::for_recognition(AcousticModel::named(model)?)?, pronouncer(Language::English)?);
    let (solo, songs) = (sets.phrases.heard(&listener)?, sets.songs.heard(&listener)?);
    let phones = Transcriber::of_phones(listener.clone(), phone_model(Language::English)?)?;
    let words = Transcriber::of_words(listener.clone(), word_model()?, &pronouncer)?;
    header(["Recognition", "Correct", "Accuracy"]);
    row("Phones, solo", cells(edits(&phones, &sets.labelled.heard(&listener)?, &sets.labelled.phones)?));
    row("Phones, songs", cells(edits(&phones, &songs, &sets.songs.phones)?));
    row("Words, solo", cells(edits(&words, &solo, &sets.phrases.words)?));
    row("Words, songs", cells(edits(&words, &songs, &sets.songs.words)?));
    let with_own = |(heard, truth): (_, &String)| {
        let transcriber =
            Transcriber::of_lyrics(listener.clone(), &cantus::Lyrics::parse(truth)?, &pronouncer)?;
        edits(&transcriber, std::slice::from_ref(heard), std::slice::from_ref(truth))
    };
    row(
        "Words, songs, given their own lyrics",
        cells(songs.iter().zip(&sets.songs.words).map(with_own).sum::<Result<_>>()?),
    );
    sets::print_confidence(&words, &songs, &sets.songs.words)?;
    retrieval::print_default(&data, &sets, &listener, &words)
}
