//! Measures the aligner on real songs, and prints Markdown tables.

mod stress;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::eval::{OnsetErrors, TOLERANCE};
use cantus::{Aligner, Heard, Language, Method, Options, Separator, TimedLyrics};
use cantus_benches::{Song, errors, line_error, mean, songs};
use clap::Parser;
use rayon::prelude::*;

/// Measures the aligner on real songs.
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
    /// Also measure edited lyrics, wrong lyrics, instrumentals and an hour of songs
    #[arg(long)]
    stress: bool,
}

/// A song after alignment.
struct Run {
    song: Song,
    aligner: Aligner,
    heard: Heard,
    timed: TimedLyrics,
    errors: OnsetErrors,
}

impl Run {
    fn new(song: Song, model: &Arc<AcousticModel>, separate: Option<Method>) -> Result<Self> {
        let mut listener = cantus::Listener::from(model.clone());
        if let Some(method) = separate {
            listener = listener.with_separator(Separator::new(method)?);
        }
        let aligner = Aligner::with_model(listener, song.language)?;
        let heard = aligner.listen(cantus::audio::Decoder::open(&song.path)?, Options::default())?;
        let timed = aligner.place(&heard, &song.lyrics, Options::default())?;
        Ok(Self { errors: errors(&song.words, &timed)?, song, aligner, heard, timed })
    }
}

/// Three cells: the share within the tolerance, the mean and the median, each averaged over songs.
fn cells(all: &[OnsetErrors]) -> String {
    let average = |figure: fn(&OnsetErrors) -> f64| mean(all.iter().map(figure));
    format!(
        "{:.1}% | {:.3} | {:.3}",
        100.0 * average(|e| e.within_tolerance),
        average(|e| e.mean),
        average(|e| e.median)
    )
}

fn print_songs(runs: &[Run]) -> Result<()> {
    println!("| Song | Within 0.3 s | Mean (s) | Median (s) | Line edges (s) |\n|---|--:|--:|--:|--:|");
    let each =
        runs.iter().map(|run| (format!("{} ({})", run.song.name, run.song.language.code()), vec![run]));
    let english = runs.iter().filter(|run| run.song.language == Language::English).collect();
    for (name, group) in
        each.chain([("**English**".into(), english), ("**All**".into(), runs.iter().collect())])
    {
        let lines =
            group.iter().map(|run| line_error(&run.song.words, &run.timed)).collect::<Result<Vec<_>>>()?;
        println!(
            "| {name} | {} | {:.2} |",
            cells(&group.iter().map(|run| run.errors).collect::<Vec<_>>()),
            mean(lines)
        );
    }
    Ok(())
}

fn print_confidence(runs: &[Run]) {
    println!("\n| Confidence | Words | Within 0.3 s |\n|---|--:|--:|");
    for [low, high] in [[0.0, 0.5], [0.5, 0.8], [0.8, 0.95], [0.95, 1.0]] {
        let words = runs.iter().flat_map(|run| run.timed.words().zip(&run.song.words));
        let chosen = words.filter(|(word, _)| (low..high).contains(&word.confidence));
        let right: Vec<f64> =
            chosen.map(|(word, truth)| f64::from((word.start - truth.start).abs() <= TOLERANCE)).collect();
        println!("| {low} to {high} | {} | {:.0}% |", right.len(), 100.0 * mean(right.iter().copied()));
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let model = Arc::new(AcousticModel::named(&arguments.model)?);
    let runs: Vec<Run> = songs(&arguments.data)?
        .into_par_iter()
        .map(|song| Run::new(song, &model, arguments.separate))
        .collect::<Result<_>>()?;
    print_songs(&runs)?;
    print_confidence(&runs);
    if arguments.stress {
        stress::print_edits(&runs)?;
        stress::print_mismatches(&runs, &arguments.data, &model)?;
        stress::print_hour(&runs)?;
    }
    Ok(())
}
