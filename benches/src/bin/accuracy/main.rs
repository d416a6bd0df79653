//! Measures the aligner on real songs, and prints Markdown tables.

mod confidence;
mod edited;
mod joined;
mod mismatches;
mod run;
mod timing;

use std::path::PathBuf;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::{Listener, Method, Separator};
use cantus_benches::songs;
use clap::Parser;
use rayon::prelude::*;

use self::run::Run;

/// Measures the aligner on real songs. Settings are chosen on the odd-numbered songs, so the even ones are the test.
#[derive(Parser)]
struct Arguments {
    /// The folder of data sets, or the root of JamendoLyrics as published
    data: PathBuf,
    /// neural, gmm, or a model file
    #[arg(long, default_value = "neural")]
    model: PathBuf,
    /// Listen to the voice as this method separates it
    #[arg(long)]
    separate: Option<Method>,
    /// Also measure lyrics with lines missing, added, repeated or moved, pasted pages, and stamps
    #[arg(long)]
    edits: bool,
    /// As --edits, and also wrong lyrics, instrumentals and joined songs
    #[arg(long)]
    stress: bool,
    /// Keep each song's scores in this folder and use them again; give each model and set its own
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut listener = Listener::from(AcousticModel::named(&arguments.model)?);
    if let Some(method) = arguments.separate {
        listener = listener.with_separator(Separator::new(method)?);
    }
    let run = |(index, song)| Run::new(index + 1, song, &listener, arguments.cache.as_deref());
    let runs: Vec<Run> =
        songs(&arguments.data)?.into_par_iter().enumerate().map(run).collect::<Result<_>>()?;
    timing::print(&runs)?;
    confidence::print(&runs);
    if arguments.edits || arguments.stress {
        edited::print(&runs)?;
    }
    if arguments.stress {
        mismatches::print(&runs, &arguments.data, &listener)?;
        joined::print(&runs)?;
    }
    Ok(())
}
