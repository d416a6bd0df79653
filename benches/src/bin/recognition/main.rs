//! Measures transcription, adaptation and search, and prints Markdown tables.

mod adaptation;
mod defaults;
mod other_songs;
mod paper;
mod retrieval;
mod sets;
mod thesis_aligner;

use std::path::PathBuf;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::adapt::AdaptationParams;
use clap::Parser;

use crate::sets::Sets;

/// Measures transcription, adaptation and search. Needs tar and xz.
#[derive(Parser)]
struct Arguments {
    /// The folder of data sets
    data: PathBuf,
    /// Reproduce the paper's tables, with a model trained on ARCTIC, instead of measuring the defaults
    #[arg(long)]
    papers: bool,
    /// Instead, adapt the shipped mixtures to these songs and align the others, as in fantasma,better+code-monkey
    #[arg(long, value_name = "SONGS", value_delimiter = ',', conflicts_with = "papers")]
    adapt_to: Vec<String>,
    /// Adapt without the check on held-back singing and without a fallback
    #[arg(long, requires = "adapt_to")]
    unguarded: bool,
    /// recogniser, neural, gmm, or a model file
    #[arg(long, default_value = "recogniser")]
    model: PathBuf,
}

fn main() -> Result<()> {
    let Arguments { data, papers, adapt_to, unguarded, model } = Arguments::parse();
    if !adapt_to.is_empty() {
        let mut params = AdaptationParams::default();
        params.guarded = !unguarded;
        return other_songs::print(&data, &adapt_to, &params);
    }
    let sets = Sets::read(&data)?;
    if papers {
        paper::print(&data, &sets)
    } else {
        defaults::print(&data, &sets, AcousticModel::named(model)?)
    }
}
