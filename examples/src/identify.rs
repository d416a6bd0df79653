//! What `cantus-singer` and `cantus-language` share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cantus::{Input, Ranking, Recording};
use cantus_collection::ListRow;
use rayon::prelude::*;

use crate::{cell, deliver, note, path_cell, protect_inputs};

/// The files to identify.
#[derive(Debug, clap::Args)]
pub struct Queries {
    /// Audio files
    #[arg(required = true)]
    audio: Vec<PathBuf>,
    /// Add the runners-up to each row, up to this many labels and scores in all
    #[arg(long, default_value_t = 1, value_name = "N")]
    top: usize,
}

impl Queries {
    /// Delivers a row for each file, in order, and carries on past those that fail. A best score below `least` is unknown.
    pub fn answer(
        &self,
        model: Option<&Path>,
        output: Option<&Path>,
        least: f64,
        identify: impl Fn(Input) -> Result<Ranking, cantus::Error> + Sync,
    ) -> Result<()> {
        protect_inputs(&[output], &self.audio.iter().map(PathBuf::as_path).chain(model).collect::<Vec<_>>())?;
        let row = |path: &PathBuf| {
            let ranking = Recording::from(path.clone()).read(&identify)?;
            let best = (ranking.label_above(least), ranking.0.first().map_or(0.0, |best| best.score));
            let others = ranking.0.iter().take(self.top).skip(1).map(|other| (&*other.label, other.score));
            let cells: String = [best]
                .into_iter()
                .chain(others)
                .map(|(label, score)| format!("\t{}\t{score:.4}", cell(label)))
                .collect();
            Ok(format!("{}{cells}\n", path_cell(&path.to_string_lossy())))
        };
        let rows: Vec<Result<String, cantus::Error>> = self.audio.par_iter().map(row).collect();
        let mut errors: Vec<_> = rows.iter().filter_map(|row| row.as_ref().err()).collect();
        // A file is written whole or not at all.
        if errors.is_empty() || output.is_none() {
            deliver(output, rows.iter().flatten().map(String::as_str).collect::<String>().as_bytes())?;
        }
        let Some(last) = errors.pop() else { return Ok(()) };
        errors.into_iter().for_each(|error| note(format_args!("error: {error}")));
        bail!("{last}")
    }
}

/// The output file of a command that cannot write to standard output.
pub fn required(output: Option<&Path>) -> Result<&Path> {
    output.context("there is no file to save to; name one with -o")
}

/// Reads a training list, and refuses an output that is the list or in it.
pub fn training_list(list: &Path, extra: Option<&str>, output: &Path) -> Result<Vec<ListRow>> {
    let rows = cantus_collection::read_list(list, extra)?;
    protect_inputs(&[Some(output)], &rows.iter().map(|row| &*row.path).chain([list]).collect::<Vec<_>>())?;
    Ok(rows)
}
