//! What the commands that learn and identify share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cantus::audio::Damage;
use cantus::{Input, Ranking, Recording};
use cantus_collection::{ListRow, read_list};
use rayon::prelude::*;

use crate::audio_file::{AudioFile, warn_of_damage};
use crate::cells::{cell, path_cell};
use crate::common::note;
use crate::extension::{Content, check_extension};
use crate::input::read_text_with;
use crate::output::{deliver, protect_inputs};

/// The files to identify, and when to answer `unknown`.
#[derive(Debug, clap::Args)]
pub struct Queries {
    /// Audio files, or - for standard input
    #[arg(required = true)]
    audio: Vec<PathBuf>,
    /// Add the runners-up to each row, up to this many labels and scores in all
    #[arg(long, default_value_t = 1, value_name = "N")]
    top: usize,
    /// Never answer unknown: every recording is known to belong to one of the labels
    #[arg(long, conflicts_with_all = ["unknown", "threshold"])]
    closed_set: bool,
    /// Answer unknown also in doubt, which refuses more strangers and more known voices
    #[arg(long, visible_alias = "strict")]
    unknown: bool,
    /// Answer unknown below this score, and only then
    #[arg(long, value_name = "SCORE", allow_negative_numbers = true, value_parser = parse_score)]
    threshold: Option<f64>,
}

fn parse_score(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|score: &f64| !score.is_nan()).ok_or("it is not a number")
}

impl Queries {
    /// Delivers a row for each file, in order, and carries on past those that fail.
    pub fn answer(
        &self,
        model: Option<&Path>,
        output: Option<&Path>,
        identify: impl Fn(Input) -> Result<Ranking, cantus::Error> + Sync,
    ) -> Result<()> {
        check_extension(output, Content::Tsv)?;
        let inputs: Vec<&Path> = self.audio.iter().map(PathBuf::as_path).chain(model).collect();
        protect_inputs(&[output], &inputs)?;
        let answer = |path: &PathBuf| {
            let ranking = AudioFile::open(path)?.read(&identify)?;
            Ok(row(path, self.label(&ranking), &ranking, self.top))
        };

        let mut rows = String::new();
        let mut errors = Vec::new();
        for answer in self.audio.par_iter().map(answer).collect::<Vec<Result<String>>>() {
            match answer {
                Ok(row) => rows.push_str(&row),
                Err(error) => errors.push(error),
            }
        }
        // A file is written whole or not at all.
        if errors.is_empty() || output.is_none_or(cantus::store::is_standard_stream) {
            deliver(output, rows.as_bytes())?;
        }
        // The caller prints the last error, and sets the status.
        let Some(last) = errors.pop() else { return Ok(()) };
        for error in errors {
            note(format_args!("error: {error}"));
        }
        Err(last)
    }

    fn label<'a>(&self, ranking: &'a Ranking) -> &'a str {
        match self.threshold {
            Some(least) => ranking.label_above(least),
            None if self.closed_set => ranking.closed_set_label(),
            None if self.unknown => ranking.strict_label(),
            None => ranking.label(),
        }
    }
}

/// A tab-separated line: the path, the default answer, the best score, and the runners-up until there are `top`.
pub fn ranking_row(path: &Path, ranking: &Ranking, top: usize) -> String {
    row(path, ranking.label(), ranking, top)
}

fn row(path: &Path, answer: &str, ranking: &Ranking, top: usize) -> String {
    let cells = |label: &str, score: f64| format!("\t{}\t{score:.4}", cell(label));
    let mut row = path_cell(&path.to_string_lossy());
    row += &cells(answer, ranking.best().map_or(0.0, |best| best.score));
    for runner_up in ranking.0.iter().take(top).skip(1) {
        row += &cells(&runner_up.label, runner_up.score);
    }
    row + "\n"
}

/// The file that a trainer saves its model to, which must be named.
pub fn required(output: Option<&Path>) -> Result<&Path> {
    check_extension(output, Content::Model)?;
    output.context("there is no file to save to; name one with -o")
}

/// Reads a training list, and refuses an output that is the list or in it.
pub fn training_list(list: &Path, extra: Option<&str>, output: &Path) -> Result<Vec<ListRow>> {
    let rows = read_text_with(list, |list| read_list(list, extra))?;
    let inputs: Vec<&Path> = rows.iter().map(|row| row.path.as_path()).chain([list]).collect();
    protect_inputs(&[Some(output)], &inputs)?;
    Ok(rows)
}

/// Prints the one warning for a damaged recording that is trained on.
pub fn warn_of_damaged_recording(recording: &Recording, damage: &[Damage]) {
    if let Some(path) = recording.path() {
        warn_of_damage(path, damage);
    }
}
