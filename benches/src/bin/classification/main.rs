//! Measures singing detection and singer and language identification, and prints Markdown tables.

mod detection;
mod language;
mod open_set;
mod singer;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

/// Measures singing detection and singer and language identification.
#[derive(Parser)]
struct Arguments {
    /// The folder of data sets, or for detect and singer the root of MIR-1K as published
    data: PathBuf,
    /// What to measure [default: all]
    #[arg(value_enum)]
    tasks: Vec<Task>,
    /// Reproduce the papers' comparisons instead of measuring the defaults
    #[arg(long)]
    papers: bool,
    /// A detector, or for languages an acoustic model, instead of the shipped one
    #[arg(long)]
    model: Option<PathBuf>,
    /// Use only every Nth clip of MIR-1K
    #[arg(long, default_value = "1")]
    every: std::num::NonZeroUsize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Task {
    Detect,
    Singer,
    Language,
}

fn main() -> Result<()> {
    let Arguments { data, tasks, papers, model, every } = Arguments::parse();
    let clips = || cantus_benches::mir_1k(&data, every.get());
    for task in if tasks.is_empty() { Task::value_variants() } else { &tasks } {
        match (task, papers) {
            (Task::Detect, false) => detection::print_default(&data, &clips()?, model.as_deref())?,
            (Task::Detect, true) => detection::print_paper(&data, &clips()?)?,
            (Task::Singer, false) => singer::print_default(&data, &clips()?)?,
            (Task::Singer, true) => singer::print_thesis(&clips()?)?,
            (Task::Language, false) => language::print_default(&data, &clips()?, model.as_deref())?,
            (Task::Language, true) => language::print_paper(&data)?,
        }
    }
    Ok(())
}
